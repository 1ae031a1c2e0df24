#include "orchestrator/campaign/pair_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/backends.hpp"
#include "orchestrator/campaign/event_now.hpp"

namespace shakedown::campaign {
namespace {

bool measures_pairs(const std::string& backend) {
    return backend_can(backend, &BackendInfo::measures_pairs);
}

std::string backend_for_pairs(const Suite& suite) {
    const auto able = std::ranges::find_if(suite.backends, measures_pairs);
    return able == suite.backends.end() ? suite.backends.at(0) : *able;
}

}  // namespace

PairRun::PairRun(const Orders& orders, config::Catalog catalog, std::vector<Team::Place> devices,
                 Recorder& recorder)
    : orders_(orders),
      catalog_(catalog),
      recorder_(recorder),
      log_(recorder, orders.node.name),
      devices_(std::move(devices)),
      backend_(backend_for_pairs(orders.run.suite)) {
    // Slices share their board's links, and are so many that their pairs would take hours.
    std::erase_if(devices_, [](const Team::Place& each) { return is_mig_slice(each.device); });
    for (const Pair& pair : all_pairs(devices_.size())) {
        const Subject receiver{.peer_node = orders.node.name,
                               .peer = devices_[pair.receiver].device};
        TaskQueue queue(
            orders, catalog, Scope::device_pair,
            {.device = devices_[pair.sender].device, .backend = backend_, .subject = receiver},
            recorder);
        if (queue.tasks().empty()) continue;
        owed_.push_back(pair);
        queues_.emplace(pair, std::move(queue));
    }
}

bool PairRun::needs_workers() const {
    return !owed_.empty() && measures_pairs(backend_);
}

void PairRun::announce() {
    for (auto& [pair, queue] : queues_) {
        queue.announce();
        if (!measures_pairs(backend_))
            queue.waive_all(backend_ + " does not measure pairs of devices");
    }
    if (devices_.size() >= 2) return;
    const std::vector<Task>& tasks = orders_.run.suite.tasks;
    const auto is_for_pairs = [&](const Task& task) {
        return info_of(task, catalog_).scope == Scope::device_pair;
    };
    // A node on which nothing at all was measured must not pass.
    const auto kind = std::ranges::all_of(tasks, is_for_pairs) ? EventKind::gap : EventKind::note;
    for (const Task& task : tasks)
        if (is_for_pairs(task))
            recorder_.add(
                event_now(kind, task.benchmark + " is left out: it takes two whole devices"));
}

void PairRun::run(cluster::Cluster& cluster, const ChildTerms& terms, bool profile) {
    try {
        measure_pairs(cluster, terms, profile);
    } catch (const std::exception& error) {
        recorder_.add(event_now(EventKind::gap, error.what()));
    }
}

void PairRun::measure_pairs(cluster::Cluster& cluster, const ChildTerms& terms, bool profile) {
    const supervisor::Stop& stop = terms.stop;
    std::vector<PairOutcome> outcomes;
    for (auto pair = next_pair(owed_, outcomes); pair && !stop.requested();
         pair = next_pair(owed_, outcomes)) {
        Team team(cluster, terms, backend_, {devices_[pair->sender], devices_[pair->receiver]});
        outcomes.push_back(measure(*pair, team));
        team.close(profile ? orders_.run.suite.timeout_s : 0);
    }
    const Halt rest =
        stop.requested()
            ? Halt{.reason = stop.reason(), .why = WhyNotRun::interrupted}
            : Halt{.reason = fmt::format("one of its devices was in {} pairs that timed out",
                                         FailureCounts::most),
                   .why = WhyNotRun::repeated_failures};
    for (auto& [pair, queue] : queues_) queue.abandon_all(rest);
}

PairOutcome PairRun::measure(const Pair& pair, Team& team) {
    FailureCounts failures;
    TaskQueue& queue = queues_.at(pair);
    const auto halt = queue.run_each([&](const PlannedTask& planned) -> TaskOutcome {
        // Nothing is settled: a resume repeats the task whole.
        TaskRun task(team, failures, orders_.run.suite, planned, {},
                     [&](const Result& result) { log_.add(result); });
        if (!task.prepare()) return {.halt = task.halt()};
        return task.measure();
    });
    if (halt && excuses(halt->state))
        queue.waive_all(halt->reason);
    else if (halt)
        queue.abandon_all(*halt);
    return {pair, failures.hangs > 0};
}

/// Whether a run is none the worse without the pairs of a device that is refused so.
bool PairRun::excuses(DeviceState state) const {
    return state == DeviceState::not_compiled ||
           (is_idle_only(orders_.run) && may_be_in_use(state));
}

}  // namespace shakedown::campaign
