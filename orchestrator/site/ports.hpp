#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "model/device.hpp"
#include "model/port.hpp"

/// This node's network ports, from /sys. Tests give another `root`.
namespace shakedown::site {

/// Those with an address that is not link-local.
std::set<std::string> interfaces_with_address();

/// The ports to test, by name: those `named`; if none is, every RDMA port with a cable of its own;
/// and if there is none, `or_ethernet`, the Ethernet ports that have an address. A name that the
/// node lacks gives a port that is down. `mlx4_0` names each port of that adapter, and `mlx5_0:1`
/// is `mlx5_0`.
std::vector<PortRecord> choose_ports(
    const std::vector<std::string>& named, bool or_ethernet,
    const std::filesystem::path& root = "/",
    const std::set<std::string>& addressed = interfaces_with_address());

/// Gives the counters their `after`. The state and the rate become the worse of the two readings.
void read_again(PortRecord& port, const std::filesystem::path& root = "/");

/// For each port the id of the nearest GPU, by the PCI tree and then by NUMA node; empty where
/// there is none. GPUs that are equally near take turns.
std::vector<std::string> nearest_gpus(const std::vector<PortRecord>& ports,
                                      const std::vector<DeviceRecord>& gpus,
                                      const std::filesystem::path& root = "/");

}  // namespace shakedown::site
