#include "orchestrator/compare/cell.hpp"

#include <algorithm>
#include <cmath>

#include "orchestrator/compare/variability.hpp"

namespace shakedown::compare {
namespace {

/// Half the width of the middle two thirds: a normal's sigma, and blind to a few sick devices. The
/// MAD would be that too, but in a small group it is often nearly 0 by chance.
double spread_between(const std::vector<double>& sorted) {
    const double trimmed = sorted.size() < 5 ? 0 : 1.0 / 6;
    return (quantile_of_sorted(sorted, 1 - trimmed) - quantile_of_sorted(sorted, trimmed)) / 2;
}

/// A smaller difference would be printed as a ratio of 1.00.
constexpr double least_clear_difference = 0.005;

template <class Field>
std::vector<double> known_values(const std::vector<Source>& sources, Field field) {
    std::vector<double> values;
    for (const Source& source : sources)
        if (has_value(source.figure->*field)) values.push_back(source.figure->*field);
    return values;
}

double margin_of(const Cell& cell) {
    return has_value(cell.spread) ? cell.spread * std::abs(cell.median) : 0;
}

}  // namespace

Cell cell_of(const fleet::Quantity& quantity, const std::vector<Source>& sources) {
    std::vector<double> values = known_values(sources, &fleet::Figure::value);
    std::ranges::sort(values);
    Cell cell = {.quantity = &quantity,
                 .devices = values.size(),
                 .median = quantile_of_sorted(values, 0.5),
                 .min = values.front(),
                 .max = values.back(),
                 .spread = median(known_values(sources, &fleet::Figure::precision))};
    if (values.size() > 1 && cell.median != 0)
        cell.spread = std::fmax(cell.spread, spread_between(values) / std::abs(cell.median));
    cell.typical = std::ranges::min(sources, {}, [&](const Source& source) {
        return std::abs(source.figure->value - cell.median);
    });
    return cell;
}

void weigh(Cell& cell, const Cell& reference) {
    cell.ratio =
        cell.median > 0 && reference.median > 0 ? cell.median / reference.median : no_value;
    const double difference = cell.median - reference.median;
    const std::string& metric = cell.quantity->metric;
    const double least =
        is_variability(metric)
            ? least_clear_variability(metric, has_value(cell.spread + reference.spread)) *
                  std::min(cell.median, reference.median)
            : least_clear_difference * std::abs(reference.median);
    const double unclear = std::max(margin_of(cell) + margin_of(reference), least);
    const Better better = cell.quantity->better;
    if (std::abs(difference) <= unclear)
        cell.outcome = Outcome::no_clear_difference;
    else if (better == Better::neither)
        cell.outcome = Outcome::different;
    else
        cell.outcome =
            (difference > 0) == (better == Better::higher) ? Outcome::better : Outcome::worse;
}

double factor_of(const Cell& cell) {
    return std::max(cell.ratio, 1 / cell.ratio);
}

Extremes extremes_of(const Row& row) {
    std::vector<std::size_t> groups;
    std::vector<double> medians;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
        const Cell& cell = row.cells[i];
        if (!cell.is_compared()) continue;
        groups.push_back(i);
        medians.push_back(cell.median);
    }
    const auto [worst, best] = std::ranges::minmax(groups, {}, [&row](std::size_t i) {
        return row.metric.better == Better::lower ? -row.cells[i].median : row.cells[i].median;
    });
    Extremes ends = {groups.size(), median(medians), best,
                     worst,         row.cells[best], row.cells[worst]};
    weigh(ends.worst, ends.best);
    return ends;
}

}  // namespace shakedown::compare
