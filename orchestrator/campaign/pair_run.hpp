#pragma once

#include <map>
#include <string>
#include <vector>

#include "orchestrator/campaign/device_log.hpp"
#include "orchestrator/campaign/pair_order.hpp"
#include "orchestrator/campaign/task_queue.hpp"
#include "orchestrator/campaign/team.hpp"

namespace shakedown::campaign {

/// The suite's tasks for the ordered pairs of a node's devices, one pair at a time. Every rank may
/// ask what is owed; the other calls are for the node's leader.
class PairRun {
public:
    PairRun(const Orders& orders, config::Catalog catalog, std::vector<Team::Place> devices,
            std::string backend, Recorder& recorder);

    /// Whether any pair is to be measured, and so the ranks must host its workers.
    bool needs_workers() const { return !owed_.empty(); }

    /// Journals what each pair owes.
    void announce();

    /// For `host_teams`. No worker is shown an `unfit` device, which might take it down too.
    /// Whatever goes wrong ends up in the records.
    void run(cluster::Cluster& cluster, const ChildTerms& terms,
             const std::vector<DeviceRecord>& unfit);

private:
    void pass_over(const DeviceRecord& unfit);
    std::vector<std::string> start_workers(cluster::Cluster& cluster,
                                           const ChildTerms& terms) const;
    void measure_pairs(cluster::Cluster& cluster, const ChildTerms& terms);
    PairOutcome measure(const Pair& pair, Team& team);
    void give_up(TaskQueue& queue, const Halt& halt) const;

    const Orders& orders_;
    Suite suite_;
    config::Catalog catalog_;
    Recorder& recorder_;
    ResultLog log_;
    std::vector<Team::Place> devices_;
    std::string backend_;
    std::vector<Pair> owed_;  // in order
    std::map<Pair, TaskQueue> queues_;
};

}  // namespace shakedown::campaign
