#include "orchestrator/campaign/pair_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "orchestrator/campaign/event_now.hpp"

namespace shakedown::campaign {
namespace {

/// Eight GPUs are 56 pairs, so each gets a part of what a device would.
Suite for_many_pairs(Suite suite) {
    suite.technique.sample_time_s /= 5;
    return suite;
}

}  // namespace

PairRun::PairRun(const Orders& orders, config::Catalog catalog, std::vector<Team::Place> devices,
                 std::string backend, Recorder& recorder)
    : orders_(orders),
      suite_(for_many_pairs(orders.run.suite)),
      catalog_(catalog),
      recorder_(recorder),
      log_(recorder, orders.node.name),
      devices_(std::move(devices)),
      backend_(std::move(backend)) {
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

void PairRun::announce() {
    for (auto& [pair, queue] : queues_) queue.announce();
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

void PairRun::run(cluster::Cluster& cluster, const ChildTerms& terms,
                  const std::vector<DeviceRecord>& unfit) {
    try {
        for (const DeviceRecord& device : unfit) pass_over(device);
        measure_pairs(cluster, terms);
    } catch (const std::exception& error) {
        recorder_.add(event_now(EventKind::gap, error.what()));
    }
}

void PairRun::pass_over(const DeviceRecord& unfit) {
    std::erase_if(owed_, [&](const Pair& pair) {
        if (devices_[pair.sender].device != unfit.id && devices_[pair.receiver].device != unfit.id)
            return false;
        give_up(queues_.at(pair),
                {.reason = fmt::format("{}: {}", unfit.id, unfit.reason), .state = unfit.state});
        return true;
    });
}

/// A driver takes a second or more to start, so all start at once, and each worker serves all its
/// pairs. Gives the devices that they are shown: none if that fails, and then each pair starts two
/// workers that see only each other.
std::vector<std::string> PairRun::start_workers(cluster::Cluster& cluster,
                                                const ChildTerms& terms) const {
    std::set<std::size_t> needed;
    for (const Pair& pair : owed_) needed.insert({pair.sender, pair.receiver});
    if (needed.size() <= 2) return {};
    std::vector<Team::Place> places;
    std::vector<std::string> shown;
    shown.reserve(needed.size());
    for (const std::size_t device : needed)
        shown.push_back(places.emplace_back(devices_[device]).device);
    Team all(cluster, terms, backend_, places);
    try {
        all.open();
    } catch (const std::runtime_error&) {
        shown.clear();  // the pairs that it costs will say why
    }
    all.release();
    return shown;
}

void PairRun::measure_pairs(cluster::Cluster& cluster, const ChildTerms& terms) {
    const supervisor::Stop& stop = terms.stop;
    const std::vector<std::string> shown = start_workers(cluster, terms);
    std::vector<PairOutcome> outcomes;
    for (auto pair = next_pair(owed_, outcomes); pair && !stop.requested();
         pair = next_pair(owed_, outcomes)) {
        Team team(cluster, terms, backend_, {devices_[pair->sender], devices_[pair->receiver]},
                  shown);
        outcomes.push_back(measure(*pair, team));
        team.release();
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
        TaskRun task(team, failures, suite_, planned, {},
                     [&](const Result& result) { log_.add(result); });
        if (!task.prepare()) return {.halt = task.halt()};
        return task.measure();
    });
    if (halt) give_up(queue, *halt);
    return {pair, failures.hangs > 0};
}

void PairRun::give_up(TaskQueue& queue, const Halt& halt) const {
    if (halt.state == DeviceState::not_compiled ||
        (is_idle_only(orders_.run) && may_be_in_use(halt.state)))
        queue.waive_all(halt.reason);
    else
        queue.abandon_all(halt);
}

}  // namespace shakedown::campaign
