#pragma once

#include <string>
#include <vector>

#include "orchestrator/verdict/assess.hpp"

namespace shakedown::output {

/// The nodes, and for each whose ports or groups have not all passed, the nearest that are healthy.
/// A link cannot be measured alone, nor judged without healthy ones beside it.
std::vector<std::string> with_partners(const verdict::Assessment& assessment,
                                       const std::vector<std::string>& nodes);

}  // namespace shakedown::output
