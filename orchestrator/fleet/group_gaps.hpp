#pragma once

#include "orchestrator/fleet/fleet.hpp"

namespace shakedown::fleet {

/// A retest seldom forms the same groups. So a collective that a group lacks is also made up for
/// where one group of that run or a later one holds its nodes, but for any that have since done it
/// in other groups.
void make_up_for_groups(Fleet& fleet);

}  // namespace shakedown::fleet
