#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/fabric_round.hpp"
#include "model/statistics.hpp"

/// Which ports to measure against which, and what their figures say. It does no input or output.
namespace shakedown::fabric {

struct Port {
    std::string node;
    std::string name;      // ports of one name are a rail
    std::string switches;  // the node's, from the top down: spine.leaf1; empty without a topology
    std::string kind;      // equal on ports that should be equally fast: CPU and adapter
    bool has_rdma = false;
    bool is_usable = true;  // false once it is down, or its worker or its node is lost for good
};

/// One direction of a pair. A figure that was not taken has no value.
struct Outcome {
    bool broke_off = false;  // a timeout, an error or a crash
    double bandwidth = no_value;
    double device_bandwidth = no_value;  // from GPU memory
    double latency = no_value;
};

struct Pair {
    std::uint32_t a = 0;  // this and `b`: among the ports
    std::uint32_t b = 0;
    std::uint16_t flows = 1;  // see FabricRound
    Outcome from_a;
    Outcome from_b;
};

/// Pairs that are measured at the same time.
struct Round {
    Purpose purpose = Purpose::cables;
    std::vector<Pair> pairs;
    std::size_t turn = 0;  // among those of all pairs
};

}  // namespace shakedown::fabric
