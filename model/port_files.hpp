#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Where /sys has each network port, for the rank that lists them and the worker that uses one.
/// Tests give another `root`.
namespace shakedown {

struct PortFiles {
    std::string name;       // see PortRecord
    std::string full_name;  // as UCX has it: mlx5_0:1, or the interface
    bool has_rdma = false;
    std::filesystem::path adapter;  // class/infiniband/mlx5_0, or class/net/eth0
    std::filesystem::path folder;   // its ports/1; of an interface, the same as `adapter`
};

/// The ports of InfiniBand and RoCE, then every network interface.
std::vector<PortFiles> list_port_files(const std::filesystem::path& root = "/");

std::optional<PortFiles> find_port_files(std::string_view name,
                                         const std::filesystem::path& root = "/");

/// In bytes.
struct Traffic {
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
};

/// Nothing where the port does not count.
std::optional<Traffic> traffic_of(const PortFiles& port);

}  // namespace shakedown
