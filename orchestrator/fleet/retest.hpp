#pragma once

#include <vector>

#include "orchestrator/fleet/node_summary.hpp"
#include "orchestrator/fleet/suite_settings.hpp"

/// What stands when a device or a node was measured more than once.
namespace shakedown::fleet {

/// Makes one device of what its reports say, in any order; it is left without `id`, `subject` and
/// `node`. A figure replaces its like, and every wrong answer, counter and event stays. Needs the
/// fleet's runs and quantities.
Device merge_reports(std::vector<SubjectSummary> reports, const Fleet& fleet, RunWorks& works);

}  // namespace shakedown::fleet
