#pragma once

#include "orchestrator/verdict/causes.hpp"

namespace shakedown::verdict {

/// Why a figure of a host's own memory is off.
Explanation cause_in_host(const Device& node, const Figure& figure, const Context& context);

/// Whether a healthy host can be slower than its peers or a baseline for this cause.
bool may_be_no_fault(Cause cause);

}  // namespace shakedown::verdict
