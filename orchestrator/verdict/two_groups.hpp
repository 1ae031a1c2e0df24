#pragma once

#include <optional>
#include <vector>

#include "orchestrator/verdict/scale.hpp"

namespace shakedown::verdict {

/// Figures that lie around two values, so that their median and their MAD describe no device.
struct TwoGroups {
    Scale faster;
    Scale slower;

    /// Half-way between them.
    double border() const { return (faster.centre + slower.centre) / 2; }
};

/// The fastest group that holds five figures and a tenth of all, and the next one, if both are
/// tight and they lie the tolerance and the outlier threshold apart.
std::optional<TwoGroups> two_groups_in(std::vector<double> values, Better better, double tolerance,
                                       const Rules& rules);

/// Against the faster group's centre: all of the slower one fails.
Margins margins_between(const TwoGroups& groups, double tolerance, const Rules& rules);

}  // namespace shakedown::verdict
