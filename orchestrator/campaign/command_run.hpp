#pragma once

#include <string>
#include <vector>

#include "orchestrator/campaign/archive.hpp"
#include "orchestrator/campaign/device_assignment.hpp"
#include "orchestrator/campaign/device_log.hpp"
#include "orchestrator/campaign/plan.hpp"
#include "orchestrator/cluster/cluster.hpp"
#include "orchestrator/supervisor/stop.hpp"

namespace shakedown::campaign {

/// The suite's commands on one node, in their order and one at a time. Every rank of the node makes
/// the same calls: Slurm may let only its own rank open a GPU.
class CommandRun {
public:
    CommandRun(cluster::Cluster& cluster, const Orders& orders, const supervisor::Stop& stop,
               Recorder& recorder);

    /// Journals what is owed, the cluster's commands too if their results belong on this node.
    /// Without this call, the leader takes the devices that the node's report has.
    void announce(const DeviceAssignment& assignment);

    /// Runs those of the devices and of the node, if the orders allow it.
    void run();

private:
    struct Place {
        std::string device;
        int rank;
    };

    std::vector<Result> rows_owed(const SiteCommand& command) const;
    void meet();
    void learn_devices();
    void run_on_devices(const SiteCommand& command);
    void run_on_device(const SiteCommand& command, Result row);
    void run_on_node(const SiteCommand& command, Result row);

    cluster::Cluster& cluster_;
    const Orders& orders_;
    const supervisor::Stop& stop_;
    Recorder& recorder_;
    std::vector<Place> places_;
    std::vector<DeviceRecord> devices_;
};

/// Runs the cluster's commands that are not yet done, from this process, once the nodes are idle.
/// Their results go into the report of the run's first node.
void run_cluster_commands(const Plan& plan, Archive& archive, const supervisor::Stop& stop);

}  // namespace shakedown::campaign
