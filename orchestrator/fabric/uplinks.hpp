#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/statistics.hpp"
#include "orchestrator/fabric/diagnosis.hpp"

/// What the loaded rounds say of each leaf's uplink. Flows share an uplink unfairly, so only their
/// sum is judged.
namespace shakedown::fabric {

/// A leaf's way to the others, on one rail.
struct Uplink {
    std::uint32_t rail = 0;  // equal for ports of one name and kind
    std::string switches;    // equal on all rails
};

/// One pair of ports in a loaded round.
struct Flow {
    std::uint32_t from = 0;  // this and `to`: among the uplinks
    std::uint32_t to = 0;
    std::size_t round = 0;
    std::size_t flows = 1;     // see FabricRound
    double rate = no_value;    // none if it broke off
    double cables = no_value;  // what the slower of its two ports reaches alone
};

/// All that one leaf sent to another in one round.
struct Load {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    std::size_t round = 0;
    std::vector<std::size_t> members;  // among the flows
    std::size_t flows = 0;             // those that got through
    double carried = no_value;         // none if no flow did
    double offered = no_value;         // by their cables
    double expected = no_value;        // by what other leaves carry
    bool by_other_rails = false;       // those are its own leaves, on rails that are as fast
};

/// In the order of their rounds.
std::vector<Load> loads_of(std::span<const Flow> flows);

/// How far short of what is expected a load may fall.
struct Leeway {
    double tolerance = 0;  // as a share
    double distance = 0;   // in standard deviations among the leaves, where that is more
};

/// Sets what is expected of each load, and gives a try for each. Where all leaves fall short of
/// their cables alike, that is the fabric's design.
std::vector<Try> tries_of_rate(std::span<Load> loads, std::span<const Uplink> uplinks,
                               Leeway leeway);

std::vector<Try> tries_of_contact(std::span<const Load> loads);

/// By rail, the share of its cables' rate that the usual leaf carries at its best.
std::map<std::uint32_t, double> usual_shares(std::span<const Load> loads,
                                             std::span<const Uplink> uplinks);

}  // namespace shakedown::fabric
