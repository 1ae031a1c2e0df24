#pragma once

#include <functional>
#include <list>

#include "orchestrator/campaign/device_run.hpp"
#include "orchestrator/cluster/cluster.hpp"

namespace shakedown::campaign {

/// Lends this rank's devices to teams: starts and ends their workers, and passes their words on
/// unread. Every rank of the node calls it. Once all have, the leader runs `coordinate` on a second
/// thread. They return when that has, or when the leader is lost.
void host_teams(cluster::Cluster& cluster, std::list<DeviceRun>& devices,
                const std::function<void()>& coordinate);

}  // namespace shakedown::campaign
