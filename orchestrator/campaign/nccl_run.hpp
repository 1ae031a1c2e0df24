#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/campaign/device_log.hpp"
#include "orchestrator/campaign/group_task.hpp"
#include "orchestrator/campaign/nccl_rounds.hpp"
#include "orchestrator/campaign/plan.hpp"

namespace shakedown::campaign {

/// One node's part in the all-reduces through NCCL. Its leader coordinates the groups of which it
/// is the first, as rank 0 hands them out (nccl_rounds.hpp). Every rank may ask whether workers are
/// needed; the other calls are for the leader.
class NcclRun {
public:
    /// `model` is that of the devices.
    NcclRun(cluster::Cluster& cluster, const Orders& orders, config::Catalog catalog,
            std::vector<Team::Place> devices, std::string model, Recorder& recorder);

    /// Rank 0 hears from every node, be it one without GPUs.
    bool takes_part() const { return owes_own_ || has_other_nodes_; }
    bool needs_workers() const { return takes_part() && !gpus_.empty(); }

    /// Journals what the node owes, and on the first node what the job does.
    void announce();

    /// For `host_teams`. Whatever goes wrong ends up in the records.
    void run(const ChildTerms& terms);

private:
    void serve(const ChildTerms& terms);
    nccl::Outcome measure(const nccl::Assignment& group, const ChildTerms& terms);
    void record_halt(Result row, const Halt& halt, bool is_owed);
    void conclude(const nccl::Conclusion& conclusion);

    cluster::Cluster& cluster_;
    const Orders& orders_;
    Recorder& recorder_;
    ResultLog log_;
    std::optional<GroupTask> task_;
    std::vector<Team::Place> gpus_;
    std::string model_;
    bool has_other_nodes_ = false;
    bool owes_own_ = false;
    std::optional<Result> whole_;  // the row of the whole job, where this node's report owes it
};

}  // namespace shakedown::campaign
