#pragma once

#include "model/suite.hpp"
#include "orchestrator/cluster/cluster.hpp"
#include "orchestrator/config/suite.hpp"
#include "orchestrator/supervisor/stop.hpp"

namespace shakedown::campaign {

/// Rank 0's part in measuring the fabric: it waits for every node's ports, hands out the planner's
/// rounds, and relays addresses. A node that falls silent is left out from then on. Whatever goes
/// wrong, the nodes are told when it is over.
void coordinate_fabric(cluster::Cluster& cluster, const Suite& suite, config::Catalog catalog,
                       const supervisor::Stop& stop);

}  // namespace shakedown::campaign
