#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "model/text.hpp"
#include "orchestrator/exchange/encoding.hpp"
#include "orchestrator/exchange/import.hpp"
#include "orchestrator/exchange/tool_log.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/text/words.hpp"
#include "orchestrator/unicode/unicode.hpp"

namespace shakedown::exchange {
namespace {

/// What `--set` says, where a log does not.
struct Given {
    std::vector<std::string> nodes;
    std::string model;
    std::string name;
};

Given read_given(ImportFormat format, const ImportOptions& options) {
    if (!options.maps.empty() || options.decimal)
        throw InputError("--map and --decimal are for tables, and not for a tool's log");
    Given given{.name = std::string(name_of(format))};
    for (const std::string& constant : options.constants) {
        const std::size_t equals = std::min(constant.find('='), constant.size());
        const std::string key = lower_case(trim(constant.substr(0, equals)));
        const std::string value(trim(constant.substr(std::min(equals + 1, constant.size()))));
        if (key == "node" && !value.empty())
            given.nodes = hostlist::expand(value);
        else if (key == "model" && !value.empty())
            given.model = value;
        else if (key == "name" && text::consists_of(value, "-_"))
            given.name = lower_case(value);
        else
            throw InputError(
                fmt::format("--set {}: a log takes node=NAME, model=NAME and name=WORD",
                            quoted_briefly(constant)));
    }
    return given;
}

/// A stray byte in a log spoils no figure.
std::string decode_log(std::string_view bytes, const std::string& encoding) {
    refuse_containers(bytes);
    try {
        return unicode::decode(bytes, encoding);
    } catch (const unicode::InvalidText&) {
        return unicode::as_valid_utf8(bytes);
    }
}

class LogReport {
public:
    void add(ToolLog log, const Given& given, const std::vector<std::string>& nodes) {
        if (log.has_no_end_mark)
            log.fail(Status::error,
                     "this version prints no last line, so the log may be cut short");
        Result whose{.task = site_task(given.name), .metric = site_task(given.name)};
        if (nodes.size() > 1) whose.subject.members = hostlist::compress(nodes);

        std::map<std::size_t, std::string> ids;
        for (const std::size_t gpu : log.tested_gpus()) {
            if (nodes.size() > 1) throw InputError("--set node: this log is of one node's GPUs");
            ids[gpu] = add_device(gpu, log.gpus[gpu], given.model);
        }
        results_.add(log, whose, nodes.front(), ids);

        whose.unit = "count";
        whose.status = log.status;
        whose.reason = log.reason;
        whose.samples = {1};
        results_.add({.name = whose.task, .title = given.name + ": finished", .unit = whose.unit},
                     whose);
        for (const std::string& note : log.notes)
            report_.events.push_back({.kind = EventKind::note, .message = note});
    }

    NodeReport finish(const RunInfo& run, const std::string& node) {
        report_.run = run;
        report_.run.origin = Origin::imported;
        report_.node.name = node;
        report_.metrics = results_.metrics();
        report_.results = results_.results();
        for (Event& event : report_.events) event.time = run.started;
        return std::move(report_);
    }

private:
    std::string add_device(std::size_t index, const LogGpu& gpu, const std::string& model) {
        DeviceRecord device{.id = gpu.uuid.empty() ? fmt::format("gpu{}", index) : gpu.uuid,
                            .model = model.empty() ? gpu.model : model,
                            .facts = {{device_fact::pci_address, gpu.pci_address},
                                      {device_fact::serial, gpu.serial}}};
        if (device.model.empty()) device.model = "GPU";
        std::erase_if(device.facts, [](const auto& each) { return each.second.empty(); });
        const auto known = std::ranges::find(report_.devices, device.id, &DeviceRecord::id);
        if (known == report_.devices.end())
            report_.devices.push_back(device);
        else if (known->facts != device.facts)
            throw InputError(
                fmt::format("its runs differ in what GPU {} is; import each by itself", index));
        return device.id;
    }

    NodeReport report_;
    LogResults results_;
};

}  // namespace

ImportedTable import_log(ImportFormat format, std::string_view bytes,
                         const ImportOptions& options) {
    const Given given = read_given(format, options);
    const std::vector<ToolLog> logs = read_logs(format, decode_log(bytes, options.encoding));

    std::map<std::string, LogReport> reports;
    for (const ToolLog& log : logs) {
        std::vector<std::string> nodes = given.nodes;
        if (nodes.empty()) nodes.assign(log.nodes.begin(), log.nodes.end());
        if (nodes.empty())
            throw InputError("the log names no node; give it with --set node=NAME, or a host list");
        if (!given.nodes.empty() && !log.nodes.empty() && !logs[0].nodes.empty() &&
            log.nodes != logs[0].nodes)
            throw InputError("--set node would make one of runs on different nodes");
        for (const std::string& node : nodes)
            if (!text::consists_of(node, "-_.") || node.size() > hostlist::max_name_length)
                throw InputError(quoted_briefly(node) +
                                 " is no name for a node; use --set node=NAME");
        std::ranges::sort(nodes, hostlist::natural_less);
        reports[nodes.front()].add(log, given, nodes);
    }

    ImportedTable table{.runs = {{}}};
    for (auto& [node, report] : reports) table.runs[0].push_back(report.finish(options.run, node));
    for (const ToolLog& log : logs)
        if (log.status != Status::ok && table.notes.empty()) table.notes.push_back(log.reason);
    return table;
}

}  // namespace shakedown::exchange
