#include <algorithm>
#include <cmath>
#include <optional>

#include "orchestrator/compare/history_parts.hpp"

namespace shakedown::compare {
namespace {

/// So many runs give a figure's usual level and its noise.
constexpr std::size_t level_runs = 15;

double level_of(std::span<const double> losses) {
    return median({losses.begin(), losses.end()});
}

/// From the steps between runs, so that a steady slope is no noise.
double noise_of(std::span<const double> losses) {
    if (losses.size() < 5) return 0;  // too few to tell it from one real step
    std::vector<double> steps;
    for (std::size_t i = 1; i < losses.size(); ++i) steps.push_back(losses[i] - losses[i - 1]);
    return mad_to_sigma * median_absolute_deviation(std::move(steps)) / std::sqrt(2.0);
}

/// Goes back from the end through all that is beyond the tolerance, and on through each value that
/// stands out from the first runs' noise and either is large or lies on the slope to the next.
std::size_t onset_of(std::span<const double> losses, double tolerance) {
    std::size_t onset = losses.size() - 1;
    while (onset > 1 && losses[onset - 1] >= tolerance) --onset;
    for (; onset > 1; --onset) {
        const auto first_runs = losses.first(std::min(onset - 1, level_runs));
        const double level = level_of(first_runs);
        const double excess = losses[onset - 1] - level;
        const bool stands_out = excess > std::max(2 * noise_of(first_runs), tolerance / 50);
        if (!stands_out || (excess < tolerance / 4 && excess < (losses[onset] - level) / 3)) break;
    }
    return onset;
}

double latest_level(std::span<const double> usual) {
    return level_of(usual.last(std::min(usual.size(), level_runs)));
}

/// The dip that has its first full tolerance at `deep`, if the figure comes back: to within the
/// tolerance of `level`, and by at least half of one.
std::optional<Dip> dip_from(std::span<const double> losses, std::size_t deep, double level,
                            double tolerance) {
    double worst = losses[deep];
    for (std::size_t i = deep + 1; i < losses.size(); ++i) {
        if (losses[i] < std::min(level + tolerance, worst - (tolerance / 2)))
            return Dip{.began = deep, .recovered = i, .worse_by = worst - level};
        worst = std::max(worst, losses[i]);
    }
    return std::nullopt;
}

/// Each goes a tolerance below the level of the runs before it. They are given by their places in
/// `losses`.
std::vector<Dip> dips_in(std::span<const double> losses, double tolerance) {
    std::vector<Dip> dips;
    const auto [least, most] = std::ranges::minmax(losses);
    if (most - least < tolerance) return dips;

    std::vector<double> usual = {losses[0]};
    for (std::size_t i = 1; i < losses.size(); ++i) {
        const double level = latest_level(usual);
        if (auto dip = losses[i] < level + tolerance ? std::nullopt
                                                     : dip_from(losses, i, level, tolerance)) {
            // The steps of a slow decline are part of the dip, and not of the level.
            const std::size_t earliest = dips.empty() ? 1 : dips.back().recovered + 1;
            for (; dip->began > earliest; --dip->began, usual.pop_back())
                if (usual.back() <= latest_level({usual.begin(), usual.end() - 1}) + tolerance / 2)
                    break;
            dip->worse_by += level - latest_level(usual);
            i = dips.emplace_back(*dip).recovered;
        }
        usual.push_back(losses[i]);
    }
    return dips;
}

void add_dip(std::vector<Dip>& dips, const Dip& dip) {
    const auto place = std::ranges::lower_bound(dips, dip.began, {}, &Dip::began);
    if (place == dips.end() || place->began != dip.began)
        dips.insert(place, dip);
    else if (dip.worse_by > place->worse_by)
        *place = dip;
}

}  // namespace

void add_trends(DeviceHistory& device, const fleet::Figure& figure, std::span<const double> values,
                Better better, double tolerance) {
    Drift drift{.figure = &figure};
    std::vector<std::size_t> rows;
    std::vector<double> losses;
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (!has_value(values[row])) continue;
        if (rows.empty()) drift.first = values[row];
        rows.push_back(row);
        losses.push_back(loss_since(drift.first, values[row], better));
    }
    if (losses.size() < 2 || !has_value(losses.back())) return;

    drift.worse_by = losses.back();
    drift.notable = drift.worse_by > 0 && drift.worse_by >= tolerance;
    if (drift.notable) {
        const std::size_t onset = onset_of(losses, tolerance);
        drift.last_good = rows[onset - 1];
        drift.began = rows[onset];
    }
    for (const Dip& dip : dips_in(losses, tolerance)) {
        drift.dipped_by = std::max(drift.dipped_by, dip.worse_by);
        add_dip(device.dips, {&figure, rows[dip.began], rows[dip.recovered], dip.worse_by});
    }
    device.drifts.push_back(drift);
}

}  // namespace shakedown::compare
