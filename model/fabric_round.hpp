#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "model/names.hpp"

namespace shakedown {

/// What a round of measurements between ports is for.
enum class Purpose : std::uint8_t {
    none,     // the result is of no round
    cables,   // few pairs leave a leaf, so each has its path to itself
    uplinks,  // whole leaves send to each other at once
    pairs,    // every pair, on request
};
constexpr auto names_of(Purpose) {
    return words("none", "cables", "uplinks", "pairs");
}

/// When and how a pair of ports was measured. It is part of the result's `details`, and a pair has
/// a result for each round in which it was measured.
struct FabricRound {
    std::uint32_t began =
        0;  // when the first round did; a resume's rounds have a time of their own
    std::uint16_t number = 0;  // from 1
    std::uint16_t flows = 1;   // the pairs that shared an uplink with this one, itself included
    Purpose purpose = Purpose::none;

    explicit operator bool() const { return purpose != Purpose::none; }
    /// Whether the pair had its path to itself, so that only its own ports can have slowed it.
    bool is_alone() const { return purpose == Purpose::cables && flows == 1; }
    auto operator<=>(const FabricRound&) const = default;
};

/// The details with `began=1798544695 flows=4 purpose=uplinks round=3` among them.
std::string with_round(std::string_view details, const FabricRound& round);

/// Of no purpose if the details tell of none.
FabricRound round_in(std::string_view details);

namespace host_fact {
/// `yes` if the job holds every node under this node's leaf, so that no other job loads its uplink.
inline constexpr const char* holds_leaf = "holds_leaf";
}  // namespace host_fact

}  // namespace shakedown
