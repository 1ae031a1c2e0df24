#include "orchestrator/compare/answer.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "orchestrator/compare/cell.hpp"
#include "orchestrator/compare/variability.hpp"

namespace shakedown::compare {
namespace {

/// The rows of one metric at one set of parameters: on like hosts first, and last on all.
using Variant = std::vector<const Row*>;
using Variants = std::vector<Variant>;

std::size_t groups_compared(const Row* row) {
    return std::ranges::count_if(row->cells, &Cell::is_compared);
}

std::size_t groups_present(const Row* row) {
    return row->cells.size() - std::ranges::count(row->cells, Outcome::absent, &Cell::outcome);
}

std::string most_shared_backend(const Section& section) {
    std::map<std::string, std::pair<std::size_t, std::size_t>> votes;
    for (const Row& row : section.rows) {
        auto& [groups, headlines] = votes[row.backend];
        groups = std::max(groups, groups_present(&row));
        headlines += row.headline ? 1 : 0;
    }
    if (votes.empty()) return {};
    return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

/// Each metric's variants, in reading order.
std::vector<Variants> metrics_through(const Section& section, const std::string& backend) {
    std::vector<const Row*> rows;
    for (const Row& row : section.rows)
        if (row.backend == backend) rows.push_back(&row);
    std::ranges::sort(rows, {}, &Row::place);
    std::vector<Variants> metrics;
    const Row* before = nullptr;
    for (const Row* row : rows) {
        const bool is_new = before == nullptr || before->metric.name != row->metric.name;
        if (is_new) metrics.emplace_back();
        if (is_new || before->host.empty()) metrics.back().emplace_back();
        metrics.back().back().push_back(row);
        before = row;
    }
    return metrics;
}

/// Leaves the variants of which it is true, unless that is none.
void prefer(Variants& variants, const auto& is_preferred) {
    const auto is_other = [&](const Variant& variant) { return !is_preferred(*variant.back()); };
    if (!std::ranges::all_of(variants, is_other)) std::erase_if(variants, is_other);
}

const Row& first_row(const Variants& variants) {
    return *variants.front().back();
}

/// Without what only restates another metric in other units, or is 0 everywhere.
std::vector<Variants> telling_metrics(std::vector<Variants> metrics, Breadth breadth) {
    std::map<std::string, std::string> headline_units;
    for (Variants& variants : metrics) {
        prefer(variants, [](const Row& row) { return row.headline; });
        if (const Row& row = first_row(variants); row.headline)
            headline_units[row.metric.name] = row.metric.unit;
    }
    const std::vector<Variants> all = metrics;
    std::erase_if(metrics, [&](const Variants& variants) {
        const Row& row = first_row(variants);
        const auto parent =
            headline_units.find(row.metric.name.substr(0, row.metric.name.rfind('.')));
        const bool is_twin = parent != headline_units.end() && parent->second != row.metric.unit;
        const bool is_zero =
            variants.size() == 1 && std::ranges::all_of(row.cells, [](const Cell& cell) {
                return cell.quantity == nullptr || cell.median == 0;
            });
        return is_twin || is_zero || (breadth == Breadth::headlines && !row.headline);
    });
    return metrics.empty() ? all : metrics;
}

/// A further row is told if it differs so much more than those that are told anyway.
constexpr double notably_more = 1.1;

/// Unknown where a median is not above 0, which is then the greatest difference of all.
double size_of_difference(const Cell& cell) {
    return has_value(cell.ratio) ? factor_of(cell) : HUGE_VAL;
}

/// The best founded row that sets a group against the first, on like hosts if there is one. It is
/// followed by each kind of host on which they differ in another way, or notably more.
Variant rows_against_first(const Variant& variant, std::size_t group) {
    Variant rows;
    for (const Row* row : variant) {
        const Cell& cell = row->cells[group];
        // Among many kinds, one with a single device would nearly always differ by chance.
        const bool is_slight = cell.outcome == Outcome::no_clear_difference ||
                               (std::min(cell.devices, row->cells[0].devices) < 2 &&
                                size_of_difference(cell) < notably_more);
        const auto says_as_much = [&](const Row* earlier) {
            const Cell& said = earlier->cells[group];
            return row->host.empty() || is_slight ||
                   (cell.outcome == said.outcome &&
                    size_of_difference(cell) <= notably_more * size_of_difference(said));
        };
        if (row->reference == 0 && cell.is_compared() && std::ranges::none_of(rows, says_as_much))
            rows.push_back(row);
    }
    return rows;
}

/// The best founded row, and those that any group needs.
Variant telling_rows(Variant variant) {
    std::set<const Row*> chosen{variant.front()};
    for (std::size_t group = 1; group < variant.front()->cells.size(); ++group)
        for (const Row* row : rows_against_first(variant, group)) chosen.insert(row);
    std::erase_if(variant, [&](const Row* row) { return !chosen.contains(row); });
    return variant;
}

/// The greatest factor among the cells with this outcome; 0 if there is none.
double factor_in(const Variant& variant, Outcome outcome) {
    double factor = 0;
    for (const Row* row : telling_rows(variant))
        for (const Cell& cell : row->cells)
            if (cell.outcome == outcome) factor = std::max(factor, size_of_difference(cell));
    return factor;
}

bool is_judged(const Variant& variant) {
    return variant.back()->cells[variant.back()->reference].quantity->judged;
}

/// Those that are not judged mostly repeat a judged one through another API. They stay only where
/// they show a difference that no judged one does, or a notably greater one.
void drop_repeats(Variants& variants) {
    if (std::ranges::none_of(variants, is_judged)) return;
    const auto differences_in = [](const Variant& variant) {
        std::vector<std::pair<std::pair<std::size_t, Outcome>, double>> found;
        for (std::size_t group = 1; group < variant.front()->cells.size(); ++group)
            for (const Row* row : rows_against_first(variant, group))
                if (const Cell& cell = row->cells[group];
                    cell.outcome != Outcome::no_clear_difference)
                    found.push_back({{group, cell.outcome}, size_of_difference(cell)});
        return found;
    };
    std::map<std::pair<std::size_t, Outcome>, double> told;
    for (const Variant& variant : variants)
        if (is_judged(variant))
            for (const auto& [way, size] : differences_in(variant))
                told[way] = std::max(told[way], size);
    std::erase_if(variants, [&](const Variant& variant) {
        return !is_judged(variant) &&
               std::ranges::all_of(differences_in(variant), [&](const auto& each) {
                   return each.second <= notably_more * told[each.first];
               });
    });
}

Variants most_telling(Variants variants) {
    prefer(variants, [](const Row& row) { return groups_compared(&row) == row.cells.size(); });
    prefer(variants, [](const Row& row) { return groups_compared(&row) > 1; });
    drop_repeats(variants);
    std::set<std::size_t> chosen;
    for (const Outcome outcome : {Outcome::better, Outcome::worse, Outcome::different}) {
        const auto most = std::ranges::max_element(
            variants, {}, [&](const Variant& each) { return factor_in(each, outcome); });
        if (factor_in(*most, outcome) > 0) chosen.insert(most - variants.begin());
    }
    Variants telling;
    for (const std::size_t i : chosen) telling.push_back(variants[i]);
    if (const auto usual = std::ranges::find_if(variants, is_judged);
        usual != variants.end() && std::ranges::none_of(telling, is_judged))
        telling.push_back(*usual);
    if (telling.empty()) telling.push_back(variants.front());
    return telling;
}

/// A judged variant comes first, with its tails under it, and then those that are not judged.
std::vector<const Row*> rows_in_short(const std::vector<Variants>& metrics) {
    std::vector<const Row*> rows;
    std::ptrdiff_t unjudged_at_end = 0;
    std::map<std::string, std::string, std::less<>> params_shown;
    for (Variants variants : metrics) {
        const auto whole = params_shown.find(derived_from(first_row(variants).metric.name));
        if (whole == params_shown.end())
            unjudged_at_end = 0;
        else
            prefer(variants, [&](const Row& row) { return row.params == whole->second; });
        const Variants telling = most_telling(std::move(variants));
        for (const Variant& variant : telling) {
            const Variant own = telling_rows(variant);
            rows.insert(rows.end() - unjudged_at_end, own.begin(), own.end());
            if (is_judged(variant) || std::ranges::none_of(telling, is_judged))
                params_shown[variant.front()->metric.name] = variant.front()->params;
            else
                unjudged_at_end += std::ssize(own);
        }
    }
    return rows;
}

void count_in(Standing& standing, const Row& row, const Cell& cell) {
    standing.family = family_of(row.metric.name);
    standing.outcome = cell.outcome;
    standing.least = std::fmin(standing.least, factor_of(cell));
    standing.most = std::fmax(standing.most, factor_of(cell));
    standing.hosts = std::max(standing.hosts, cell.hosts);
    standing.mixes_techniques |= !same_technique(*cell.quantity, *row.cells[0].quantity);
}

std::vector<Standing> standings_of(const std::vector<Variants>& metrics, std::size_t group) {
    std::map<std::string_view, std::size_t> places;
    std::map<std::size_t, std::map<Outcome, Standing>> by_family;
    for (Variants variants : metrics) {
        prefer(variants, [group](const Row& row) { return row.cells[group].is_compared(); });
        drop_repeats(variants);
        const Metric& metric = first_row(variants).metric;
        if (metric.better == Better::neither || !derived_from(metric.name).empty()) continue;
        const std::size_t family =
            places.try_emplace(family_of(metric.name), places.size()).first->second;
        for (const Variant& variant : variants)
            for (const Row* row : rows_against_first(variant, group))
                count_in(by_family[family][row->cells[group].outcome], *row, row->cells[group]);
    }
    std::vector<Standing> standings;
    for (auto& [family, own] : by_family)
        for (auto& [outcome, standing] : own) {
            standing.throughout = own.size() == 1;
            if (standing.throughout || outcome != Outcome::no_clear_difference)
                standings.push_back(std::move(standing));
        }
    return standings;
}

}  // namespace

Answer answer_of(const Section& section, Breadth breadth) {
    constexpr std::size_t most_rows = 26;
    Answer answer{&section, most_shared_backend(section)};
    const auto metrics = telling_metrics(metrics_through(section, answer.backend), breadth);
    answer.rows = rows_in_short(metrics);
    answer.left_out = answer.rows.size() - std::min(answer.rows.size(), most_rows);
    answer.rows.resize(answer.rows.size() - answer.left_out);
    answer.standings.resize(section.groups.size());
    if (section.groups.size() > most_groups_side_by_side) return answer;
    for (std::size_t group = 1; group < section.groups.size(); ++group)
        answer.standings[group] = standings_of(metrics, group);
    return answer;
}

std::vector<const Row*> rows_to_draw(const Section& section, const std::string& backend) {
    std::vector<const Row*> rows;
    for (const Variants& variants : metrics_through(section, backend))
        for (const Variant& variant : variants)
            rows.push_back(*std::ranges::max_element(variant, {}, groups_compared));
    return rows;
}

}  // namespace shakedown::compare
