#pragma once

#include <optional>
#include <span>

#include "orchestrator/fabric/round.hpp"

namespace shakedown::fabric {

/// The pairs to measure next, or nothing once all is known. `done` holds each round that this gave
/// before, with its outcomes. A port is in at most one pair of a round.
///
/// Cables come first, within each leaf, and then uplinks, leaf against leaf. Whatever looks slow or
/// silent is measured again with partners that did well. However many the ports, that takes at most
/// `most_rounds`; `all_pairs` adds a round for each port of the longest rail.
std::optional<Round> next_round(std::span<const Port> ports, std::span<const Round> done,
                                bool all_pairs = false);

inline constexpr std::size_t most_rounds = 20;

}  // namespace shakedown::fabric
