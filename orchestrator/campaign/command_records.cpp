#include "orchestrator/campaign/command_records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "model/units.hpp"
#include "orchestrator/campaign/event_now.hpp"
#include "orchestrator/exchange/tool_log.hpp"
#include "orchestrator/store/assembly.hpp"

namespace shakedown::campaign {
namespace {

using exchange::ToolLog;

void add_outputs(const Result& row, const CommandEnding& ending,
                 std::vector<store::Record>& records) {
    const auto add = [&](OutputStream stream, std::string text, std::uint64_t printed) {
        if (text.empty()) return;
        if (text.size() > most_kept_bytes)
            text.erase(most_kept_bytes / 2, text.size() - most_kept_bytes);
        records.emplace_back(CommandOutput{row.device, row.task, ending.started, stream, printed,
                                           std::move(text), row.subject});
    };
    add(OutputStream::output, ending.printed.output, ending.printed.output_bytes);
    add(OutputStream::errors, ending.printed.errors, ending.printed.error_bytes);
}

/// Throws InputError.
std::vector<ToolLog> logs_in(const SiteCommand& command, const supervisor::Outcome& printed) {
    if (!command.parser && command.figures.empty()) return {};
    if (std::max(printed.output_bytes, printed.error_bytes) > most_searched_bytes)
        throw InputError(fmt::format("it printed more than {}, which is too much to search",
                                     format_bytes(most_searched_bytes)));
    if (command.parser == ImportFormat::csv)
        return exchange::read_logs(*command.parser, printed.output);
    const std::string text = printed.output + '\n' + printed.errors;
    // A node's peers are then those with its kind of CPU.
    const Side side = command.scope == CommandScope::node ? Side::host : Side::device;
    if (!command.parser) return {exchange::read_figures(command.figures, text, side)};

    std::vector<ToolLog> logs = exchange::read_logs(*command.parser, text);
    for (const ToolLog& log : logs)
        if (command.scope == CommandScope::device && log.tested_gpus().size() > 1)
            throw InputError("it tested several GPUs, so it needs `scope: node`");
    return logs;
}

/// A command that did not end well can show whom to blame, but gives no figure to pass by. Where a
/// tool failed for one GPU's sake, its word on the others stands.
bool counts(const exchange::LogRow& row, Status ending) {
    return ending == Status::ok || exit_status_of(row.status) == ExitStatus::failed ||
           (ending == Status::failed && row.gpu);
}

/// By a UUID, an address or a serial number. A bare number tells only among GPUs that are alike and
/// were all tested, since CUDA and NVML then both count in the order of their addresses.
std::map<std::size_t, std::string> devices_in(const ToolLog& log,
                                              std::vector<DeviceRecord> devices) {
    const auto address_of = [](const DeviceRecord& each) {
        return fact(each.facts, device_fact::pci_address);
    };
    std::ranges::sort(devices, {}, [&](const DeviceRecord& each) {
        return std::pair(address_of(each), each.id);
    });
    const std::set<std::size_t> tested = log.tested_gpus();
    const bool numbers_tell =
        !devices.empty() && tested.size() == devices.size() && *tested.rbegin() < devices.size() &&
        std::ranges::count(devices, devices[0].model, &DeviceRecord::model) == std::ssize(devices);

    std::map<std::size_t, std::string> ids;
    for (const std::size_t number : tested) {
        const auto listed = log.gpus.find(number);
        const exchange::LogGpu gpu = listed == log.gpus.end() ? exchange::LogGpu{} : listed->second;
        const auto named = std::ranges::find_if(devices, [&](const DeviceRecord& device) {
            return device.id == gpu.uuid || address_of(device) == gpu.pci_address;
        });
        // The two GPUs of one board share its serial number.
        const auto has_serial = [&](const DeviceRecord& device) {
            return fact(device.facts, device_fact::serial) == gpu.serial;
        };
        if (named != devices.end())
            ids[number] = named->id;
        else if (std::ranges::count_if(devices, has_serial) == 1)
            ids[number] = std::ranges::find_if(devices, has_serial)->id;
        else if (numbers_tell)
            ids[number] = devices[number].id;
    }
    return ids;
}

}  // namespace

Result row_of(const SiteCommand& command, const Result& whose) {
    return {.device = whose.device,
            .task = command.task(),
            .metric = command.task(),
            .unit = "s",
            .reason = "the command has not ended; a resume runs it if it names the suite's file",
            .mode = whose.mode,
            .headline = !command.parser && command.figures.empty(),
            .subject = whose.subject};
}

std::vector<store::Record> records_of(const SiteCommand& command, Result row,
                                      const CommandEnding& ending, const std::string& node,
                                      const std::vector<DeviceRecord>& devices) {
    std::vector<store::Record> records;
    add_outputs(row, ending, records);

    ToolLog whole{.status = ending.status, .reason = ending.reason};
    exchange::LogResults found;
    try {
        for (ToolLog& log : logs_in(command, ending.printed)) {
            if (command.scope == CommandScope::device)
                for (exchange::LogRow& each : log.rows) each.gpu.reset();
            std::erase_if(log.rows, [&](const auto& each) { return !counts(each, ending.status); });
            whole.fail(log.status, log.reason);
            found.add(log, row, node, devices_in(log, devices));
            for (const std::string& note : log.notes)
                records.emplace_back(event_now(EventKind::note, note, row.device));
        }
    } catch (const InputError& error) {
        whole.fail(Status::error, error.what());
    }

    row.status = whole.status;
    row.reason = whole.reason;
    row.samples = {ending.seconds};
    found.add({.name = row.metric, .title = command.name + ": run time", .unit = row.unit}, row);
    std::ranges::move(found.metrics(), std::back_inserter(records));
    std::set<store::TaskKey> others;
    for (Result& result : found.results()) {
        if (store::task_of(result) != store::task_of(row)) others.insert(store::task_of(result));
        records.emplace_back(std::move(result));
    }
    // A Measurement marks its task as done, which one that was merely cut off is not.
    if (ending.status == Status::not_run) return records;
    const auto finish = [&](const store::TaskKey& task) {
        records.emplace_back(Measurement{.device = task.device,
                                         .task = task.task,
                                         .started = ending.started,
                                         .seconds = ending.seconds,
                                         .subject = task.subject});
    };
    std::ranges::for_each(others, finish);
    finish(store::task_of(row));
    return records;
}

}  // namespace shakedown::campaign
