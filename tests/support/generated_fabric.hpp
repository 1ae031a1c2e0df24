#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/report.hpp"
#include "orchestrator/fabric/round.hpp"

/// A model of a fabric, measured in the rounds that the real planner asks for. Its reports are
/// labelled `Origin::generated`, and none of their figures was measured.
namespace shakedown::support {

struct FabricFault {
    enum class Kind {
        slow_cable,
        slow_sending,  // the cable, in one direction
        high_latency,  // the cable's, by 1 / `share`
        cut_cable,     // its port stays up, and nothing gets through
        port_down,     // so it is not measured
        slow_pair,     // between the node and `other`
        cut_pair,
        slow_uplink,
        cut_uplink,
    };

    Kind kind = Kind::slow_cable;
    std::string where;   // n3, or leaf2
    std::string rail;    // empty: every rail
    double share = 0.8;  // of its rate, that is left
    std::size_t from_round = 1;
    std::string other;
};
constexpr auto names_of(FabricFault::Kind) {
    return words("slow_cable", "slow_sending", "high_latency", "cut_cable", "port_down",
                 "slow_pair", "cut_pair", "slow_uplink", "cut_uplink");
}

/// Nodes n1 and on, under leaf1 and on, with the ports rail0 and on.
struct FabricSpec {
    std::size_t nodes = 8;
    std::size_t rails = 2;
    std::size_t leaf_size = 4;
    bool has_topology = true;  // else the switches are there, and nobody knows of them
    bool holds_leaves = true;
    bool has_rdma = true;
    double gbit_s = 400;          // of a port; a healthy one carries 96% of it
    std::size_t older_nodes = 0;  // the last so many have another adapter, of half that rate
    double oversubscription = 1;  // a full leaf's cables over its uplink
    double noise = 0.01;          // the standard deviation of a figure, as a share
    double busy = 0;              // the chance that a busy host lowers a try, by up to a quarter
    std::uint64_t seed = 1;
    std::uint64_t run = 0;  // runs are a day apart
    bool all_pairs = false;
    std::vector<FabricFault> faults;
    std::vector<std::string> only;  // the nodes that take part, if not all do
};

struct GeneratedFabric {
    Manifest manifest;
    std::vector<NodeReport> reports;
    std::vector<fabric::Port> ports;
    std::vector<fabric::Round> rounds;
    double planning_s = 0;  // spent in the planner
};

GeneratedFabric generate_fabric(const FabricSpec& spec);

}  // namespace shakedown::support
