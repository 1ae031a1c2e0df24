#pragma once

#include <vector>

#include "orchestrator/analysis/fleet.hpp"

/// What stands when a device or a node was measured more than once.
namespace shakedown::analysis {

/// Makes one device of its appearances, which come oldest first and have one visit each. The later
/// figure stands, and every wrong answer, counter and event stays. Needs the fleet's runs and
/// quantities.
Device merge_appearances(std::vector<Device> appearances, const Fleet& fleet);

}  // namespace shakedown::analysis
