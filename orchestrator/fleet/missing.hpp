#pragma once

#include "orchestrator/fleet/node_summary.hpp"

namespace shakedown::fleet {

/// All that the runs should hold and do not, after later runs have made up for earlier ones. It is
/// decided here alone, as a fleet is built, and every command reads it from `Fleet::missing`. It
/// does not depend on which figures were selected. `of_no_node` is what concerns a whole run.
Missing what_is_missing(const Fleet& fleet, const NodeSummaries& nodes, Missing of_no_node);

/// Whether its run only expected the node. `all` are the node's summaries, with this one.
bool is_unreported(const NodeSummary& summary, std::span<const NodeSummary> all);

}  // namespace shakedown::fleet
