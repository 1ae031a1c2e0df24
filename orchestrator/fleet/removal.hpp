#pragma once

#include <set>
#include <string>
#include <vector>

#include "orchestrator/fleet/fleet.hpp"

/// Making a fleet smaller. What stays keeps its order, and is numbered anew.
namespace shakedown::fleet {

/// With their links, and what they lack. `removed` is under the index of Fleet::subject.
void remove_subjects(Fleet& fleet, const std::vector<bool>& removed);

/// The others must have no subject left.
void keep_nodes(Fleet& fleet, const std::set<std::string>& names);

}  // namespace shakedown::fleet
