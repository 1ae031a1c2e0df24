#pragma once

#include <vector>

#include "orchestrator/verdict/rules.hpp"
#include "orchestrator/verdict/verdict.hpp"

namespace shakedown::verdict {

struct UplinkInRun {
    std::size_t run = 0;  // in Fleet::runs
    SubjectVerdict verdict;
};

/// The uplinks that fail or warn when each run is judged alone, by run. In a fleet of several
/// clusters a switch reads `ours/leaf2`.
std::vector<UplinkInRun> faulty_uplinks_by_run(const Fleet& fleet, const Rules& rules);

}  // namespace shakedown::verdict
