#include "orchestrator/verdict/scale.hpp"

#include <algorithm>

namespace shakedown::verdict {
namespace {

/// Among fewer values than this, two that happen to agree make the MAD nearly 0.
constexpr std::size_t enough_for_spread = 5;

/// The MAD of n values often comes out too small by chance. As with Student's t, the distance must
/// then grow by a share c / n. tests/verdict/verdict_benchmark.cpp shows what this c gains and
/// costs.
constexpr double small_sample = 8;

/// In tolerances. Healthy devices rarely lie further out, so more would only excuse sick ones.
constexpr double widest_doubt = 1.5;

/// So that 95 is 5% below 100, whatever the last bit says.
constexpr double rounding = 1e-12;

/// A baseline's spread is the larger of two estimates, and so less often too small.
constexpr double small_baseline = 4;

constexpr std::size_t enough_hosts = 100;
constexpr double beyond_slowest = 3;

/// A rate cannot lose more than all. So from half on, its distance only comes near to that.
double reachable(double distance, Better better) {
    return better == Better::higher && distance > 0.5 ? 1 - (0.25 / distance) : distance;
}

double widened(double distance, double doubt, std::size_t size, double tolerance) {
    const double wide = distance * (1 + (doubt / static_cast<double>(size)));
    return std::max(distance, std::min(wide, widest_doubt * tolerance));
}

/// As a share of the centre.
double clear_distance(const Scale& peers, Better better, double tolerance, const Rules& rules,
                      bool is_retried) {
    const double plain = reachable(
        peers.spread == 0 ? 0 : rules.distance * peers.spread / std::abs(peers.centre), better);
    if (is_retried) return plain;
    if (peers.size < enough_for_spread) return std::max(plain, reachable(2 * tolerance, better));
    return widened(plain, small_sample, peers.size, tolerance);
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

Grade Margins::grade(double worse, bool supported) const {
    if (worse + rounding >= (supported ? fail : fails_at())) return Grade::fail;
    return worse + rounding >= warn ? Grade::warn : Grade::pass;
}

Margins margins_among_peers(const Scale& peers, Better better, double tolerance, const Rules& rules,
                            bool is_retried) {
    if (peers.size < 2) return {};
    if (peers.size < rules.min_group) return {.warn = tolerance};
    const double clear = clear_distance(peers, better, tolerance, rules, is_retried);
    return {.warn = std::clamp(clear, tolerance / 2, tolerance),
            .fail = std::max(clear, tolerance)};
}

Margins binding_margins(double spread, double tolerance, const Rules& rules) {
    if (!has_value(spread)) return {.fail = tolerance};
    return {.warn = std::max(rules.distance * spread, tolerance / 2), .fail = tolerance};
}

Margins margins_from_baseline(double spread, std::size_t devices, Better better, double tolerance,
                              const Rules& rules) {
    if (!has_value(spread)) return {.fail = tolerance};
    const double plain = reachable(rules.distance * spread, better);
    return {.warn = std::clamp(plain, tolerance / 2, tolerance),
            .fail = std::max(widened(plain, small_baseline, devices, tolerance), tolerance)};
}

double slowest_of(std::vector<double> values, std::size_t hosts, double centre, Better better) {
    if (hosts < enough_hosts || centre == 0) return no_value;
    for (double& value : values) value = worse_by(value, centre, better);
    std::ranges::sort(values);
    return std::max(quantile_of_sorted(values, 0.99), 0.0);
}

double beyond_any_host(double slowest, Better better, const Rules& rules) {
    // A time grows by as much as its rate falls.
    const double gross =
        better == Better::lower ? rules.gross_loss / (1 - rules.gross_loss) : rules.gross_loss;
    return std::fmin(gross, beyond_slowest * slowest);
}

}  // namespace shakedown::verdict
