#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "model/facts.hpp"
#include "model/telemetry.hpp"

namespace shakedown {

/// A node's network port. Ports of one name make a rail.
struct PortRecord {
    std::string name;  // mlx5_0; mlx4_0:2 on an adapter with several; or an interface
    Facts facts;
    std::vector<Counter> counters;

    static auto fields(auto& p) { return std::tie(p.name, p.facts, p.counters); }
};

enum class LinkLayer { infiniband, roce, ethernet };  // the last has no RDMA
constexpr auto names_of(LinkLayer) {
    return words("infiniband", "roce", "ethernet");
}

/// The facts of its PCIe link, its address there and its NUMA node go by a device's names.
namespace port_fact {
inline constexpr const char* link_layer = "link_layer";  // see LinkLayer
inline constexpr const char* state = "state";            // up, down
inline constexpr const char* link_state = "link_state";  // the kernel's words: INIT, LinkUp
inline constexpr const char* rate_gbit_s = "rate_gbit_s";
inline constexpr const char* adapter = "adapter";  // its model: MT4129
inline constexpr const char* firmware = "firmware";
inline constexpr const char* interface = "interface";  // the kernel's network interface, if any
}  // namespace port_fact

/// Any rise of the first three is a fault.
namespace port_counter {
inline constexpr const char* link_downed = "link_downed";
inline constexpr const char* buffer_overruns = "excessive_buffer_overrun_errors";
inline constexpr const char* link_integrity = "local_link_integrity_errors";
inline constexpr const char* symbol_errors = "symbol_error";
}  // namespace port_counter

inline bool is_up(const PortRecord& port) {
    return fact(port.facts, port_fact::state) == "up";
}

inline bool has_rdma(const PortRecord& port) {
    const std::string_view layer = fact(port.facts, port_fact::link_layer);
    return layer == name_of(LinkLayer::infiniband) || layer == name_of(LinkLayer::roce);
}

/// The `backend` of every result between two ports.
inline constexpr const char* port_backend = "ucx";

}  // namespace shakedown
