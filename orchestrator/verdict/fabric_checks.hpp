#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>

#include "orchestrator/verdict/checks.hpp"
#include "orchestrator/verdict/fabric_record.hpp"

/// The parts of check_fabric, but for those in cables.hpp.
namespace shakedown::verdict {

/// Uplinks with a finding join `verdict.subjects`. Gives the leaves that any phase found at fault.
std::set<std::uint32_t> check_uplinks(const FabricRecord& record, const Context& context,
                                      Verdict& verdict);

/// What each port's state, rate, PCIe link and counters say against it, and which ports are absent.
void check_port_health(const Context& context, Verdict& verdict);

/// A port that is up owes a figure where most of its peers have one.
void check_ports_are_measured(const Context& context, Verdict& verdict);

/// What an RDMA port's line and its PCIe link allow a plain rate. Nothing over TCP.
std::optional<HardwareLimit> limit_of_port(const Device& port, const Fleet& fleet);

/// The node's ports, and its other subjects but the devices.
std::span<const Device> others_of_node(std::size_t node, const Fleet& fleet);

}  // namespace shakedown::verdict
