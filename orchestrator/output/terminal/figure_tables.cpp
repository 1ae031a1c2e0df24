#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "model/params.hpp"
#include "model/units.hpp"
#include "orchestrator/compare/cell.hpp"
#include "orchestrator/compare/variability.hpp"
#include "orchestrator/output/comparison_words.hpp"
#include "orchestrator/output/terminal/comparison_tables.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/outline.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::output {
namespace {

std::string times(double factor) {
    return has_value(factor) ? text::figure(factor) + "x " : "";
}

Text median_text(const compare::Cell& cell) {
    if (cell.quantity != nullptr) return text::figure_in(cell.median, cell.quantity->unit);
    if (!cell.failure || cell.failure == Status::unsupported) return {"-", Style::faint};
    return {name_of(*cell.failure), Style::warning};
}

Text spread_text(const compare::Cell& cell) {
    return {has_value(cell.spread) ? "±" + text::percent(cell.spread) : "", Style::faint};
}

Style style_of(const compare::Row& row, const compare::Cell& cell) {
    using enum compare::Outcome;
    if (cell.hosts > compare::Hosts::like ||
        std::ranges::count(row.cells, not_comparable, &compare::Cell::outcome) > 0)
        return Style::warning;
    return cell.outcome == better || cell.outcome == worse || cell.outcome == different
               ? Style::plain
               : Style::faint;
}

/// Marks share a cell with the outcome or the label, since a wide table is cut between columns.
std::string with_marks(const std::string& words, const std::string& marks) {
    return marks.empty() ? words : words + ", " + marks;
}

/// The full tables are wide, so they mark only hosts that are not alike throughout.
std::string unless_like(const compare::Row& row) {
    return row.host.empty() && row.hosts() == compare::Hosts::like ? "" : hosts_of(row);
}

/// A ratio across two methods is marked wherever it is printed.
Text marked(const std::string& outcome, const compare::Row& row, const compare::Cell& cell) {
    const bool is_mixed = row.cells.size() == 2
                              ? mixes_techniques(row)
                              : cell.outcome == compare::Outcome::not_comparable ||
                                    !unlike_reference(row, cell).empty();
    return {outcome + (is_mixed ? " *" : ""), style_of(row, cell)};
}

/// Adds each row under its metric's heading; `cells_of` gives what follows the label.
template <class CellsOf>
void add_outlined(Table& table, const Rows& rows, CellsOf cells_of) {
    std::vector<text::OutlineEntry> entries;
    entries.reserve(rows.size());
    for (const compare::Row* row : rows) entries.push_back({&row->metric, row->params});
    const std::vector<text::OutlineLabel> labels = text::outline(entries);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (!labels[i].heading.empty()) table.add_span({labels[i].heading, Style::strong});
        cells_of(*rows[i], std::vector<Text>{"  " + labels[i].label});
        // Beside more than two groups the line has no room for it.
        if (const std::string hosts = unless_like(*rows[i]);
            !hosts.empty() && rows[i]->cells.size() > 2)
            table.add_row({Text("    " + hosts, Style::faint)});
    }
}

/// One group, or two.
Table pair_table(const std::vector<compare::Group>& groups, const Rows& rows) {
    std::vector<Column> columns = {{}};
    for (const compare::Group& group : groups)
        columns.insert(
            columns.end(),
            {{group.label, Align::right}, {"spread", Align::right}, {"n", Align::right}});
    columns.emplace_back();
    Table table(std::move(columns));
    add_outlined(table, rows, [&](const compare::Row& row, std::vector<Text> cells) {
        for (const compare::Cell& cell : row.cells)
            cells.insert(cells.end(), {median_text(cell),
                                       spread_text(cell),
                                       {std::to_string(cell.devices), Style::faint}});
        if (groups.size() == 2)
            cells.push_back(
                marked(with_marks(ComparisonWords(groups).outcome_of_two(row), unless_like(row)),
                       row, row.cells[1]));
        table.add_row(std::move(cells));
    });
    return table;
}

/// The first group beside those from `from` up to `to`.
Table wide_table(const std::vector<compare::Group>& groups, const Rows& rows, std::size_t from,
                 std::size_t to) {
    std::vector<std::size_t> shown = {0};
    for (std::size_t i = from; i < to; ++i) shown.push_back(i);
    std::vector<Column> columns = {{}};
    for (const std::size_t i : shown) {
        columns.push_back({groups[i].label, Align::right});
        if (i > 0) columns.push_back({"vs " + groups[0].label});
    }
    Table table(std::move(columns));
    add_outlined(table, rows, [&](const compare::Row& row, std::vector<Text> cells) {
        for (const std::size_t i : shown) {
            const compare::Cell& cell = row.cells[i];
            Text& text = cells.emplace_back(median_text(cell));
            if (cell.devices > 0 && cell.devices < groups[i].devices)
                text.words.insert(0, fmt::format("(n={}) ", cell.devices));
            text.words += fmt::format(" {:>6}", spread_text(cell).words);
            if (i > 0)
                cells.push_back(marked(ComparisonWords(groups).outcome_of(row, cell), row, cell));
        }
        table.add_row(std::move(cells));
    });
    return table;
}

Table extremes_table(const std::vector<compare::Group>& groups, const Rows& rows) {
    Table table({{},
                 {"n", Align::right},
                 {"median", Align::right},
                 {"best", Align::right},
                 {},
                 {"worst", Align::right},
                 {},
                 {"worst vs best"}});
    add_outlined(table, rows, [&](const compare::Row& row, std::vector<Text> cells) {
        const compare::Extremes ends = extremes_of(row);
        const bool clear = ends.worst.outcome != compare::Outcome::no_clear_difference;
        const char* way = row.metric.better == Better::neither ? "lower" : "worse";
        cells.insert(cells.end(), {{std::to_string(ends.groups), Style::faint},
                                   text::figure_in(ends.median, row.metric.unit),
                                   median_text(ends.best),
                                   groups[ends.best_group].label,
                                   median_text(ends.worst),
                                   groups[ends.worst_group].label,
                                   clear ? Text(times(factor_of(ends.worst)) + way)
                                         : Text("no clear difference", Style::faint)});
        table.add_row(std::move(cells));
    });
    return table;
}

/// `1.20x to 5.03x better in 40; no clear difference in 16`.
std::string digest_of(const std::vector<compare::Group>& groups, const Rows& rows,
                      std::size_t group) {
    struct Tally {
        std::size_t rows = 0;
        double least = no_value;
        double most = no_value;
    };
    std::map<std::string_view, Tally> tallies;
    for (const compare::Row* row : rows) {
        const compare::Cell& cell = row->cells[group];
        if (cell.quantity == nullptr || row->cells[0].quantity == nullptr) continue;
        Tally& tally = tallies[row->reference == 0 ? direction_in(*row, cell) : "not compared"];
        ++tally.rows;
        if (row->reference != 0 || cell.outcome == compare::Outcome::no_clear_difference) continue;
        tally.least = std::fmin(tally.least, factor_of(cell));
        tally.most = std::fmax(tally.most, factor_of(cell));
    }
    std::vector<std::string> parts;
    for (const auto& [standing, tally] : tallies) {
        const std::string least = times(tally.least);
        const std::string most = times(tally.most);
        parts.push_back(
            fmt::format("{}{}{}{}", least == most ? "" : least + "to ", most, standing,
                        tally.rows < rows.size() ? fmt::format(" in {}", tally.rows) : ""));
    }
    if (!parts.empty()) return text::join(parts, "; ");
    for (const std::size_t side : {std::size_t{0}, group})
        if (std::ranges::all_of(
                rows, [side](const compare::Row* row) { return row->cells[side].devices == 0; }))
            return "none for " + groups[side].label;
    return "no point in common";
}

/// `latency.level l2`: the metric, and what tells the row from the others that could stand here.
std::string short_name(const compare::Section& section, const compare::Row& row) {
    const auto rank = [](const compare::Row& each) {
        return std::tie(each.metric.name, each.backend, each.headline);
    };
    const auto is_judged = [](const compare::Row& each) {
        return each.cells[each.reference].quantity->judged;
    };
    std::vector<std::string> lists;
    for (const compare::Row& other : section.rows)
        if (rank(other) == rank(row) && (is_judged(other) || !is_judged(row)))
            lists.push_back(other.params);
    std::string name = row.metric.name;
    for (const auto& [key, value] :
         split_params(text::other_params(row.params, text::shared_params(lists))))
        name +=
            " " + (to_number(value) ? text::readable_params(join_params({{key, value}})) : value);
    return name;
}

/// `shown` are the places of its groups, and start with the first.
std::vector<Text> line_in_short(const std::vector<compare::Group>& groups,
                                const std::vector<std::size_t>& shown, const compare::Row& row,
                                const std::string& name) {
    const ComparisonWords words(groups);
    const std::string& unit = row.metric.unit;
    std::vector<Text> cells = {groups.size() == 2 ? name : with_marks(name, marks_of(row)),
                               {unit, Style::faint}};
    for (const std::size_t group : shown) {
        const compare::Cell& cell = row.cells[group];
        const bool has_own_unit = cell.quantity != nullptr && cell.quantity->unit != unit;
        cells.push_back(has_own_unit ? Text(text::quantity(cell.median, cell.quantity->unit))
                                     : median_text(cell));
        if (group == 0) continue;
        cells.emplace_back(groups.size() == 2 ? with_marks(words.outcome_of_two(row), marks_of(row))
                                              : words.outcome_of(row, cell),
                           style_of(row, cell));
    }
    return cells;
}

Table table_in_short(const compare::Section& section, const std::vector<std::size_t>& shown,
                     const Rows& rows) {
    const std::vector<compare::Group>& groups = section.groups;
    const std::string& backend = rows.front()->backend;
    std::vector<Column> columns = {{backend.empty() ? "" : "through " + backend},
                                   {"", Align::right}};
    for (const std::size_t group : shown) {
        columns.push_back({groups[group].label, Align::right});
        if (group > 0) columns.push_back({groups.size() > 2 ? "vs " + groups[0].label : ""});
    }
    Table table(std::move(columns));
    const compare::Row* whole = nullptr;
    for (const compare::Row* row : rows) {
        const std::string_view parent = compare::derived_from(row->metric.name);
        const bool is_its_tail =
            whole != nullptr && parent == whole->metric.name && row->params == whole->params;
        if (!is_its_tail) whole = row;
        table.add_row(line_in_short(groups, shown, *row,
                                    is_its_tail ? "  " + row->metric.name.substr(parent.size() + 1)
                                                : short_name(section, *row)));
    }
    return table;
}

}  // namespace

void print_in_short(Sheet& sheet, const compare::Section& section, const Rows& rows) {
    const std::size_t groups = section.groups.size();
    if (groups > compare::most_groups_side_by_side)
        return sheet.table(extremes_table(section.groups, rows));
    // Two at a time beside the first, so that no figure is parted from its ratio.
    for (std::size_t from = 1; from == 1 || from < groups; from += 2) {
        std::vector<std::size_t> shown{0, from, from + 1};
        std::erase_if(shown, [&](std::size_t group) { return group >= groups; });
        if (from > 1) sheet.gap();
        sheet.table(table_in_short(section, shown, rows));
    }
}

void print_figures(Sheet& sheet, const std::vector<compare::Group>& groups, const Rows& rows) {
    if (groups.size() <= 2) return sheet.table(pair_table(groups, rows));
    if (groups.size() > compare::most_groups_side_by_side)
        return sheet.table(extremes_table(groups, rows));
    for (std::size_t from = 1; from < groups.size(); from += 2) {
        if (from > 1) sheet.gap();
        sheet.table(wide_table(groups, rows, from, std::min(from + 2, groups.size())));
    }
}

void print_digest(Sheet& sheet, const std::vector<compare::Group>& groups, const Rows& rows) {
    std::vector<std::string> metrics;
    std::map<std::string, Rows> by_metric;
    for (const compare::Row* row : rows) {
        const std::string name = with_marks(row->metric.name, hosts_of(*row));
        if (!by_metric.contains(name)) metrics.push_back(name);
        by_metric[name].push_back(row);
    }
    std::vector<Column> columns = {{"metric"}, {"figures", Align::right}};
    for (std::size_t i = 1; i < groups.size(); ++i)
        columns.push_back({fmt::format("{} vs {}", groups[i].label, groups[0].label)});
    Table table(std::move(columns));
    for (const std::string& metric : metrics) {
        const Rows& own = by_metric[metric];
        const bool is_mixed = std::ranges::any_of(
            own, [](const compare::Row* row) { return mixes_techniques(*row); });
        std::vector<Text> cells = {metric + (is_mixed ? " *" : ""), std::to_string(own.size())};
        for (std::size_t i = 1; i < groups.size(); ++i)
            cells.emplace_back(digest_of(groups, own, i));
        table.add_row(std::move(cells));
    }
    sheet.table(table);
}

}  // namespace shakedown::output
