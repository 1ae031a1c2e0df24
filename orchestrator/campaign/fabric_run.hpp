#pragma once

#include <list>
#include <optional>
#include <vector>

#include "orchestrator/campaign/device_run.hpp"
#include "orchestrator/campaign/port_log.hpp"
#include "orchestrator/cluster/cluster.hpp"

namespace shakedown::campaign {

/// One rank's part in measuring its node's ports. Every rank of the node makes the same calls. The
/// leader keeps the account and speaks with rank 0; a port's worker belongs to the rank that has
/// the nearest GPU, since Slurm's cgroup may keep all others from it.
class FabricRun {
public:
    /// The leader journals the ports, and what they owe.
    FabricRun(cluster::Cluster& cluster, const Orders& orders, config::Catalog catalog,
              const ChildTerms& terms, Recorder& recorder);

    /// Whether the run has rounds between nodes. All its ranks give the same answer.
    bool has_rounds() const;

    /// Takes part in them, once every rank of the node has stored its results so far. Rank 0
    /// coordinates them too.
    void measure(std::list<DeviceRun>& runs, const std::optional<std::filesystem::path>& program);

    /// After the last traffic of the run.
    void finish();

private:
    void open_ports(const std::vector<DeviceRecord>& devices,
                    const std::optional<std::filesystem::path>& program);
    void lead();
    void follow();
    void take_turn(const port::Turn& turn);
    std::vector<PortNews> pool_news();

    cluster::Cluster& cluster_;
    const Orders& orders_;
    config::Catalog catalog_;
    const ChildTerms& terms_;
    Recorder& recorder_;
    std::optional<PortLog> log_;  // the leader's
    std::list<PortLink> links_;
};

}  // namespace shakedown::campaign
