#include <algorithm>
#include <cmath>
#include <set>

#include "orchestrator/compare/history_parts.hpp"

namespace shakedown::compare {
namespace {

/// What many devices agree on counts well below the tolerance of one. But the GPUs of one node
/// share their host's noise.
double least_shift(const Metric& metric, std::size_t nodes, const verdict::Rules& rules) {
    const double tolerance = rules.tolerance_of(metric);
    if (nodes >= 4) return tolerance / 4;
    return nodes == 1 && metric.side == Side::host ? tolerance : tolerance / 2;
}

bool has_like_step(const std::vector<Shift::Step>& steps, const Shift::Step& step) {
    return std::ranges::any_of(steps, [&](const Shift::Step& other) {
        return other.quantity == step.quantity && other.worse_by / step.worse_by > 0.5;
    });
}

}  // namespace

void ShiftFinder::add_device(const DeviceHistory& device) {
    by_row_.assign(1, nullptr);
    for (std::size_t row = 1; row < device.rows.size(); ++row) {
        std::vector<Change> changes;
        for (const Change& change : device.changes_in(row, row))
            if (!change.is_move()) changes.push_back({0, change.what, change.from, change.to});
        by_row_.push_back(&cohorts_[{device.run_at(row), device.model, std::move(changes)}]);
        by_row_.back()->of = device.kind();
        by_row_.back()->nodes.push_back(device.rows[row].visit->node);
    }
}

void ShiftFinder::add_figure(const fleet::Figure& figure, std::span<const double> values,
                             Better better) {
    double before = values[0];
    for (std::size_t row = 1; row < values.size(); ++row) {
        if (const double loss = loss_since(before, values[row], better); has_value(loss))
            by_row_[row]->losses[figure.quantity].push_back(static_cast<float>(loss));
        if (has_value(values[row])) before = values[row];
    }
}

std::vector<Shift::Step> ShiftFinder::steps_of(const Cohort& cohort, const fleet::Fleet& fleet,
                                               const verdict::Rules& rules) {
    const std::size_t nodes = std::set(cohort.nodes.begin(), cohort.nodes.end()).size();
    std::vector<Shift::Step> steps;
    for (const auto& [quantity, losses] : cohort.losses) {
        if (losses.size() < 2 || 2 * losses.size() < cohort.nodes.size()) continue;
        const double least = least_shift(fleet.metric_of(quantity), nodes, rules);
        const double middle = median({losses.begin(), losses.end()});
        if (std::abs(middle) <= least) continue;
        const auto along = std::ranges::count_if(
            losses, [&](double loss) { return (middle > 0 ? loss : -loss) >= least / 2; });
        if (5 * along >= 4 * std::ssize(losses)) steps.push_back({quantity, middle});
    }
    std::ranges::stable_sort(steps, std::greater{}, [](const Shift::Step& step) {
        return std::pair(step.worse_by > 0, std::abs(step.worse_by));
    });
    return steps;
}

std::vector<Shift> ShiftFinder::shifts(const fleet::Fleet& fleet,
                                       const verdict::Rules& rules) const {
    std::map<std::string_view, std::size_t> largest;
    for (const auto& [key, cohort] : cohorts_) {
        std::size_t& size = largest[std::get<std::string>(key)];
        size = std::max(size, cohort.nodes.size());
    }
    std::vector<Shift> found;
    for (const auto& [key, cohort] : cohorts_) {
        const auto& [run, model, changes] = key;
        // A retest of a few slow GPUs is not the fleet.
        if (changes.empty() && 2 * cohort.nodes.size() < largest[model]) continue;
        std::vector<Shift::Step> steps = steps_of(cohort, fleet, rules);
        // A change does not explain what the devices without it did too.
        if (const auto rest = cohorts_.find({run, model, {}});
            !changes.empty() && rest != cohorts_.end() &&
            2 * rest->second.nodes.size() >= largest[model]) {
            const std::vector<Shift::Step> theirs = steps_of(rest->second, fleet, rules);
            std::erase_if(steps, [&](const auto& step) { return has_like_step(theirs, step); });
        }
        if (!steps.empty())
            found.push_back({run, cohort.of, model, changes, cohort.nodes, std::move(steps)});
    }
    return found;
}

}  // namespace shakedown::compare
