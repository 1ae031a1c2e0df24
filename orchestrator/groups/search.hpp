#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/names.hpp"
#include "orchestrator/groups/diagnosis.hpp"

namespace shakedown::groups {

/// In the order in which they come.
enum class Purpose {
    leaves,  // the like nodes of each leaf
    split,   // the nodes that no good group has cleared, in pairs, and then with cleared partners
    again,   // groups that were slow, and whose nodes are not
    whole,   // all nodes but those that are known to break a group
};
constexpr auto names_of(Purpose) {
    return words("leaves", "split", "again", "whole");
}

/// Groups that share no node, and are measured at once.
struct Round {
    Purpose purpose = Purpose::leaves;
    std::vector<Trial> trials;
};

/// However many the nodes. Where three like leaves are healthy, it takes two.
inline constexpr std::size_t most_rounds = 8;

/// What to measure after the rounds that are `done`, whose rates are filled in. `tolerance` is the
/// share by which a rate must be low to be looked into.
std::optional<Round> next_round(std::span<const Node> nodes, std::span<const Round> done,
                                double tolerance);

/// The last trial of each group, as a report keeps them.
std::vector<Trial> standing_trials(std::span<const Round> done);

}  // namespace shakedown::groups
