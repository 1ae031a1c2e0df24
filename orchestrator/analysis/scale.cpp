#include "orchestrator/analysis/scale.hpp"

#include <algorithm>

namespace shakedown::analysis {
namespace {

/// Among fewer values than this, two that happen to agree make the MAD nearly 0.
constexpr std::size_t enough_for_spread = 5;

/// The MAD of n values often comes out too small by chance. As with Student's t, the distance must
/// then grow by a share c / n. With this c, fleets of 8 or more that are 1.5% apart lose under 0.1%
/// of their healthy GPUs: see tests/analysis/verdict_benchmark.cpp.
constexpr double small_sample = 8;

/// So that 95 is 5% below 100, whatever the last bit says.
constexpr double rounding = 1e-12;

/// As a share of the centre. Doubt about the spread widens it to twice the practical size at most,
/// so it never excuses a figure that is as bad as that.
double clear_distance(const Scale& peers, double tolerance, const Rules& rules) {
    const double plain =
        peers.spread == 0 ? 0 : rules.distance * peers.spread / std::abs(peers.centre);
    const double widest = std::max(plain, 2 * tolerance);
    if (peers.size < enough_for_spread) return widest;
    return std::min(plain * (1 + (small_sample / static_cast<double>(peers.size))), widest);
}

}  // namespace

Scale scale_of(std::vector<double> values) {
    std::erase_if(values, [](double value) { return !has_value(value); });
    return {.size = values.size(),
            .centre = median(values),
            .spread = mad_to_sigma * median_absolute_deviation(values)};
}

double worse_by(double value, double reference, Better better) {
    if (better == Better::neither) return no_value;
    if (value == reference) return 0;
    return (better == Better::lower ? value - reference : reference - value) / std::abs(reference);
}

double worsened(double reference, double share, Better better) {
    if (better == Better::neither) return no_value;
    return reference + (std::abs(reference) * (better == Better::lower ? share : -share));
}

Grade Margins::grade(double worse) const {
    if (worse + rounding >= fail) return Grade::fail;
    return worse + rounding >= warn ? Grade::warn : Grade::pass;
}

Margins margins_among_peers(const Scale& peers, double tolerance, const Rules& rules) {
    if (peers.size < 2) return {};
    if (peers.size < rules.min_group) return {.warn = tolerance};
    const double clear = clear_distance(peers, tolerance, rules);
    return {.warn = std::clamp(clear, tolerance / 2, tolerance),
            .fail = std::max(clear, tolerance)};
}

Margins margins_from_baseline(double spread, double tolerance, const Rules& rules) {
    if (!has_value(spread)) return {.fail = tolerance};
    return {.warn = std::max(rules.distance * spread, tolerance / 2), .fail = tolerance};
}

}  // namespace shakedown::analysis
