#include "orchestrator/campaign/command_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "model/codec.hpp"
#include "orchestrator/campaign/command_records.hpp"
#include "orchestrator/campaign/console.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/placement/launch.hpp"

namespace shakedown::campaign {
namespace {

/// A worker that was killed holds its GPU's memory until it is gone.
constexpr double workers_patience_s = 30;

/// The group's results are in this node's report.
std::string first_member(const std::string& members) {
    return std::ranges::min(hostlist::expand(members), hostlist::natural_less);
}

struct CommandSite {
    const std::string& node;
    const std::vector<DeviceRecord>& devices;
    const supervisor::Stop& stop;
    Recorder& recorder;

    /// Whatever goes wrong ends up in the records.
    void run(const SiteCommand& command, Result row, const supervisor::Variables& variables) const {
        if (stop.requested()) return;
        ResultLog log(recorder, node);
        try {
            recorder.flush();  // the command may take the node down
            const CommandEnding ending = execute(command, variables, stop);
            for (store::Record& record : records_of(command, row, ending, node, devices)) {
                if (const auto* result = std::get_if<Result>(&record))
                    log.add(*result);
                else
                    recorder.add(std::move(record));
            }
        } catch (const std::exception& error) {
            set_failure(row, Status::error, error.what());
            log.add(row);
        }
        recorder.flush();
    }
};

}  // namespace

CommandRun::CommandRun(cluster::Cluster& cluster, const Orders& orders,
                       const supervisor::Stop& stop, Recorder& recorder)
    : cluster_(cluster), orders_(orders), stop_(stop), recorder_(recorder) {
    for (const DeviceRecord& device : orders.resume.devices)
        places_.push_back({device.id, cluster.own_node().leader()});
}

void CommandRun::announce(const DeviceAssignment& assignment) {
    places_.clear();
    for (const placement::Binding& binding : assignment.bindings)
        places_.push_back({binding.device, cluster_.own_node().ranks.at(binding.rank)});
    if (!cluster_.is_leader()) return;
    for (const SiteCommand& command : orders_.run.suite.commands)
        for (Result& row : rows_owed(command)) recorder_.add(store::Planned{std::move(row)});
}

std::vector<Result> CommandRun::rows_owed(const SiteCommand& command) const {
    const Mode mode = orders_.run.suite.mode;
    std::vector<Result> rows;
    if (command.scope == CommandScope::device)
        for (const Place& place : places_)
            rows.push_back(row_of(command, {.device = place.device, .mode = mode}));
    else if (command.scope == CommandScope::node)
        rows.push_back(row_of(command, {.mode = mode}));
    else if (first_member(orders_.members) == orders_.node.name)
        rows.push_back(row_of(command, {.mode = mode, .subject = {.members = orders_.members}}));
    std::erase_if(rows, [&](const Result& row) { return orders_.resume.is_done(task_of(row)); });
    return rows;
}

void CommandRun::run() {
    const std::vector<SiteCommand>& commands = orders_.run.suite.commands;
    if (!orders_.runs_commands || commands.empty()) return;
    supervisor::reap_until(supervisor::deadline_in(stop_.requested() ? 0 : workers_patience_s));
    learn_devices();
    for (const SiteCommand& command : commands) {
        if (command.scope == CommandScope::device) run_on_devices(command);
        if (command.scope != CommandScope::node) continue;
        for (Result& row : rows_owed(command))
            if (cluster_.is_leader()) run_on_node(command, std::move(row));
        meet();
    }
}

void CommandRun::meet() {
    cluster_.gather_on_node({});
    cluster_.spread_on_node("");
}

/// Every rank learns the latest state of all the node's devices.
void CommandRun::learn_devices() {
    std::vector<store::Record> records;
    for (const auto& payload : cluster_.gather_on_node(encode(recorder_.devices())))
        if (payload)
            for (DeviceRecord& device : decode<std::vector<DeviceRecord>>(*payload))
                records.emplace_back(std::move(device));
    devices_ = store::assemble({.devices = orders_.resume.devices}, std::move(records)).devices;
    if (const auto all = cluster_.spread_on_node(encode(devices_)))
        devices_ = decode<std::vector<DeviceRecord>>(*all);
}

void CommandRun::run_on_devices(const SiteCommand& command) {
    std::vector<std::jthread> threads;
    for (const Result& row : rows_owed(command)) {
        if (std::ranges::find(places_, row.device, &Place::device)->rank == cluster_.rank())
            threads.emplace_back([this, &command, row] { run_on_device(command, row); });
        if (orders_.run.suite.mode == Mode::concurrent) continue;
        threads.clear();
        meet();
    }
    threads.clear();
    meet();
}

void CommandRun::run_on_device(const SiteCommand& command, Result row) {
    const auto device = std::ranges::find(devices_, row.device, &DeviceRecord::id);
    if (device == devices_.end()) return;
    if (device->state != DeviceState::ready) {
        row.reason = device->reason;
        row.why_not_run = WhyNotRun::device_unusable;
        return recorder_.add(store::Planned{row});
    }
    const bool is_nvidia = has_nvidia_prefix(device->id);
    // Each turn would test the same GPU, and the others would pass by it.
    if (!is_nvidia && device->type == DeviceType::gpu && devices_.size() > 1) {
        set_failure(row, Status::error,
                    "only an NVIDIA GPU can be made the one that a command sees");
        return recorder_.add(row);
    }
    supervisor::Variables variables{{"SHAKEDOWN_NODE", orders_.node.name},
                                    {"SHAKEDOWN_DEVICE", device->id}};
    if (is_nvidia || device->type == DeviceType::cpu)
        variables[placement::visibility_variable] = is_nvidia ? device->id : "";
    CommandSite{orders_.node.name, devices_, stop_, recorder_}.run(command, std::move(row),
                                                                   variables);
}

void CommandRun::run_on_node(const SiteCommand& command, Result row) {
    if (is_idle_only(orders_.run) &&
        std::ranges::any_of(devices_, may_be_in_use, &DeviceRecord::state)) {
        set_failure(row, Status::unsupported, "a GPU of the node may be in use");
        return recorder_.add(row);
    }
    CommandSite{orders_.node.name, devices_, stop_, recorder_}.run(
        command, std::move(row), {{"SHAKEDOWN_NODE", orders_.node.name}});
}

void run_cluster_commands(const Plan& plan, Archive& archive, const supervisor::Stop& stop) {
    const RunInfo& run = plan.manifest.run;
    const std::string node = first_member(plan.members);
    const ResumeState earlier =
        resume_state_of(archive.update(node, Journals::read).value_or(NodeReport{}));
    Recorder recorder(archive.folder().journal_folder(), {run.id, node, 0});

    std::vector<std::pair<const SiteCommand*, Result>> owed;
    for (const SiteCommand& command : run.suite.commands) {
        const Result row =
            row_of(command, {.mode = run.suite.mode, .subject = {.members = plan.members}});
        if (command.scope != CommandScope::cluster || earlier.is_done(task_of(row))) continue;
        recorder.add(store::Planned{row});
        owed.emplace_back(&command, row);
    }
    for (const auto& [command, row] : owed) {
        if (!stop.requested()) say(fmt::format("running `{}` for {}", command->name, plan.members));
        CommandSite{node, {}, stop, recorder}.run(*command, row,
                                                  {{"SHAKEDOWN_NODES", plan.members}});
    }

    std::vector<store::Record> records = recorder.take_records();
    archive.update(node, Journals::ignore, [&] { return records; });
    archive.seal();
    if (archive.has_kept(node)) recorder.remove_journal();
}

}  // namespace shakedown::campaign
