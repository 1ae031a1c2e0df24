#pragma once

#include <functional>
#include <list>
#include <optional>
#include <vector>

#include "orchestrator/campaign/device_assignment.hpp"
#include "orchestrator/campaign/device_run.hpp"
#include "orchestrator/campaign/pair_run.hpp"

namespace shakedown::campaign {

/// For the node's leader: the facts of the host, and the faults that a resume found.
void record_host(const Orders& orders, Recorder& recorder);

/// One rank's part in measuring its node. Every rank of the node makes the same calls. Make it on
/// a thread that lasts as long as the run: the children that it starts end with that thread.
class NodeRun {
public:
    /// Finds the devices, and agrees with the node's other ranks on who measures which.
    NodeRun(cluster::Cluster& cluster, const Orders& orders, const supervisor::Stop& stop);

    const DeviceAssignment& assignment() const { return assignment_; }

    /// Measures the host, this rank's devices, each on a thread of its own, and the node's pairs.
    void measure(Recorder& recorder, config::Catalog catalog, bool profile);

private:
    RankDiscovery discover(const protocol::Surveyed& survey);
    bool sees_enough(const Discovery& discovery) const;
    Expectation expectation(protocol::Surveyed survey) const;
    std::string lead_or_follow(std::optional<std::string> answer);
    std::string model_of_devices() const;
    void measure_devices(std::list<DeviceRun>& runs) const;
    std::vector<DeviceRecord> unfit_devices(const std::list<DeviceRun>& runs) const;
    void with_teams(std::list<DeviceRun>& runs, const std::function<void()>& coordinate) const;
    void record_node(Recorder& recorder, config::Catalog catalog) const;
    AssignedDevice equip_device(std::size_t binding, std::size_t on_rank);
    placement::CpuSet spare_cpus() const;

    cluster::Cluster& cluster_;
    const Orders& orders_;
    supervisor::Programs programs_;
    ChildTerms terms_;
    std::vector<Backend> backends_;
    std::optional<MonitorLink> monitor_;  // started early, for the first device
    DeviceAssignment assignment_;
};

}  // namespace shakedown::campaign
