#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

#include "model/text.hpp"
#include "orchestrator/output/comparison_words.hpp"
#include "orchestrator/output/html/charts/drawing.hpp"
#include "orchestrator/output/html/metric_charts.hpp"
#include "orchestrator/output/html/sections/sections.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/format.hpp"

namespace shakedown::html {
namespace {

using compare::Outcome;

/// On the first back end that has headline figures of the metric, the best of those that are
/// judged.
std::optional<QuantityId> showpiece_of(const PageData& page, const Kind& kind,
                                       const Metric& metric) {
    std::vector<QuantityId> ids = page.quantities_of(metric.name);
    std::erase_if(ids, [&](auto id) { return !kind.ranges.contains(id) || !page.is_headline(id); });
    if (ids.empty()) return std::nullopt;
    return std::ranges::min(ids, {}, [&](QuantityId id) {
        const double median = kind.ranges.at(id).median;
        const Quantity& quantity = page.fleet.quantities[id];
        return std::tuple(quantity.backend, !quantity.judged,
                          metric.better == Better::higher ? -median : median);
    });
}

/// The same figure in its twins' units: `32.0 cycles`.
std::string in_other_units(const PageData& page, const Kind& kind, const Key& key) {
    std::string figures;
    for (const auto& [id, range] : kind.ranges) {
        const Quantity& other = page.fleet.quantities[id];
        if (other.headline && other.metric.starts_with(key.metric + ".") &&
            other.params == key.params && other.backend == key.backend)
            figures = dotted({figures, amount(range.median, other.unit)});
    }
    return figures;
}

Markup headline_tile(const PageData& page, const Kind& kind, QuantityId id) {
    const Key& key = page.fleet.quantities[id];
    const std::string figure = amount(kind.ranges.at(id).median, key.unit);
    const std::size_t space = std::min(figure.find(' '), figure.size());
    const std::string unit = dotted({trim(figure.substr(space)), in_other_units(page, kind, key)});
    const std::string whose = page.about == SubjectKind::device ? "" : kind.name;
    return tag("div.card.tile", tag("p.value", figure.substr(0, space), tag("small", unit)),
               tag("h4", title_of(page.fleet.metric_of(id))),
               tag("p", dotted({variant_of(key), whose})));
}

/// Where several kinds have a figure, its chart sets them side by side. Of groups, the largest
/// speaks for the cluster.
Markup tiles_of(const PageData& page) {
    constexpr std::size_t most_tiles = 24;
    Markup tiles;
    std::size_t count = 0;
    for (const Metric* metric : page.metrics) {
        std::vector<Markup> each;
        for (const Kind& kind : page.kinds)
            if (const auto id = showpiece_of(page, kind, *metric))
                each.push_back(headline_tile(page, kind, *id));
        const bool has_one = page.about == SubjectKind::group ? !each.empty() : each.size() == 1;
        if (has_one && !is_twin(page, *metric) && ++count <= most_tiles) tiles += each.back();
    }
    return tiles;
}

std::string outcome_in_words(const compare::Cell& cell) {
    if (cell.outcome == Outcome::reference || cell.outcome == Outcome::absent) return "";
    if (cell.outcome == Outcome::no_clear_difference) return "no clear difference";
    if (cell.outcome == Outcome::not_comparable) return "measured differently";
    std::string outcome(name_of(cell.outcome));
    if (!has_value(cell.ratio)) return outcome;
    if (cell.outcome == Outcome::different) return text::figure(cell.ratio) + "×";
    return text::figure(std::max(cell.ratio, 1 / cell.ratio)) + "× " + outcome;
}

std::vector<Markup> cells_of_row(const compare::Row& row) {
    std::vector<Markup> cells{
        tag("span", title_of(row.metric),
            tag("small", dotted({variant_name(row.params, row.backend), output::hosts_of(row)})))};
    for (std::size_t group = 0; group < std::min(row.cells.size(), colour_count); ++group) {
        const compare::Cell& cell = row.cells[group];
        if (cell.outcome == Outcome::absent) {
            cells.insert(cells.end(),
                         {tag("span.muted", cell.failure ? name_of(*cell.failure) : "–",
                              tag("small.scatter")),
                          Markup()});
            continue;
        }
        const std::string spread =
            cell.devices > 1 && has_value(cell.spread) ? "± " + text::percent(cell.spread) : "";
        cells.emplace_back(
            tag("span", amount(cell.median, cell.quantity->unit), tag("small.scatter", spread)));
        const std::string outcome = outcome_in_words(cell);
        cells.push_back(outcome.empty() ? Markup()
                                        : tag("small", outcome).add_class(name_of(cell.outcome)));
    }
    return cells;
}

Markup models_table(const compare::Section& models, std::string_view backend) {
    constexpr std::size_t most_rows = 100;
    std::vector<Table::Column> columns{{"Figure"}};
    for (std::size_t i = 0; i < std::min(models.groups.size(), colour_count); ++i) {
        const compare::Group& group = models.groups[i];
        columns.push_back(
            {tag("span", whole(group.devices), " × ", tag("b", group.name)), Holds::figures});
        columns.emplace_back();
    }
    Table table(std::move(columns));
    for (const compare::Row& row : models.rows)
        if (row.backend == backend && table.size() < most_rows) table.add_row(cells_of_row(row));
    return tag("div.card.models", table.plain()).add_class(models.groups.size() == 2 ? "two" : "");
}

Section models_side_by_side(const PageData& page) {
    Markup body;
    for (compare::Section models : page.models.sections) {
        if (std::ranges::any_of(models.rows, &compare::Row::headline))
            std::erase_if(models.rows, [&](const compare::Row& row) {
                return !row.headline || is_twin(page, row.metric);
            });
        std::ranges::stable_sort(
            models.rows, {}, [&](const compare::Row& row) { return page.place_of(row.metric); });
        std::set<std::string> backends;
        for (const compare::Row& row : models.rows) backends.insert(row.backend);
        for (const std::string& backend : backends)
            body += fold(tag("span", dotted({"Headline figures", backend_name(backend)})),
                         models_table(models, backend), body.empty());
    }
    return {
        "headlines", "Models side by side",
        "The median and the spread of each model's devices, and how it stands against the first "
        "model that has the figure. One that the host sets, such as launch cost, comes first on "
        "like hosts, where the models share some.",
        body};
}

}  // namespace

Section headlines_section(const PageData& page) {
    Markup tiles = page.kinds.size() == 1 ? tiles_of(page) : Markup();
    for (const PageData& parts : page.other_parts()) tiles += tiles_of(parts);
    const std::size_t devices = page.fleet.devices.size();
    std::string lead =
        devices > 1 ? "The median of " + text::counted(devices, page.device_noun) + "." : "";
    if (!page.fleet.others.empty()) lead = "Each is the median of like parts.";
    Section section = page.kinds.size() > 1 ? models_side_by_side(page)
                                            : Section{"headlines", "Headline figures", lead};
    if (!tiles.empty()) section.body += tag("div.tiles", tiles);
    return section;
}

}  // namespace shakedown::html
