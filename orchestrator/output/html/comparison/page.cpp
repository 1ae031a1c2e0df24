#include "orchestrator/output/html/comparison/page.hpp"

#include <algorithm>
#include <map>

#include "orchestrator/output/html/charts/drawing.hpp"
#include "orchestrator/output/html/comparison/parts.hpp"
#include "orchestrator/output/html/components.hpp"
#include "orchestrator/output/html/document.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::html {
namespace {

using compare::Answer;

std::string who_is_compared(const compare::Section& section) {
    const std::vector<std::string> labels = text::each_of(section.groups, &compare::Group::label);
    std::string who =
        labels.size() == 2 ? labels[1] + " against " + labels[0] : text::in_words(labels);
    if (labels.size() > 2 && who.size() > 60) who = text::counted(labels.size(), "group");
    return section.model.empty() ? who : who + ": " + section.model;
}

Markup key_to_groups(const compare::Section& section) {
    if (section.groups.size() > compare::most_groups_side_by_side) return {};
    Element key("ul.legend.groups");
    for (std::size_t i = 0; i < section.groups.size(); ++i)
        key.add(tag(
            "li", swatch({.colour = i}), tag("b", section.groups[i].label),
            tag("span.muted",
                shortened(output::group_in_words(section.groups[i], output::Medium::page), 130))));
    return key;
}

Markup answer_in_words(const Answer& answer) {
    const compare::Section& section = *answer.section;
    Markup words;
    for (const std::string& sentence :
         output::ComparisonWords(section.groups, output::Medium::page).sentences(answer))
        words += tag("p", sentence);
    if (section.groups.size() == 1) return tag("p", "There is nothing to compare it with.");
    if (section.groups.size() > compare::most_groups_side_by_side)
        return tag("p", "Each figure gives its best and its worst group.");
    return words.empty() ? Markup(tag("p", "No figure says that one group is better.")) : words;
}

Markup warnings_in_short(const output::Reservations& reservations) {
    Element all("p.caveats");
    if (!reservations.origin.empty()) all.add(tag("span.caveat", reservations.origin));
    if (!reservations.not_ok.empty())
        all.add(tag("a.caveat", reservations.status == ExitStatus::failed
                                    ? "A device returned incorrect results"
                                    : "Some results are missing")
                    .set("href", "#reservations"));
    return all;
}

Markup in_grid(const std::vector<Markup>& cards) {
    Element grid("div.cards");
    for (const Markup& each : cards) grid.add(each);
    return grid;
}

/// Fills one sheet of paper at most. `opening` is what only the first such sheet says.
Markup summary_sheet(const Answer& answer, const std::vector<Markup>& charts,
                     const Markup& opening) {
    const compare::Section& section = *answer.section;
    const std::string left_out =
        answer.left_out == 0
            ? ""
            : " There is no room here for " + text::counted(answer.left_out, "more figure") + ".";
    const Markup method =
        tag("p.footnote", "Medians over each group's devices",
            answer.backend.empty() ? "" : ", through " + backend_name(answer.backend),
            ". Of each benchmark, the variant that differs most. A difference is clear where it "
            "exceeds both groups' spreads together. ",
            output::differences_in_short(section), left_out);
    return tag("article.summary",
               tag("div", tag("h2", who_is_compared(section)), key_to_groups(section),
                   tag("div.answer", answer_in_words(answer)), opening,
                   comparison_table(section.groups, answer.rows), in_grid(charts), method));
}

Markup tables_of_figures(const compare::Section& section, compare::Breadth breadth) {
    constexpr std::size_t most_rows = 1000;
    const bool all = breadth == compare::Breadth::every_metric ||
                     std::ranges::none_of(section.rows, &compare::Row::headline);
    std::map<std::string, ComparedRows> by_backend;
    for (const compare::Row& row : section.rows)
        if (all || row.headline) by_backend[row.backend].push_back(&row);
    Markup tables;
    for (auto& [backend, rows] : by_backend) {
        std::ranges::sort(rows, {}, &compare::Row::place);
        const std::string part =
            rows.size() > most_rows ? "the first " + whole(most_rows) + "; CSV has all" : "";
        rows.resize(std::min(rows.size(), most_rows));
        tables +=
            fold(tag("span", dotted({all ? "Figures" : "Headline figures", backend_name(backend)}),
                     tag("small", part)),
                 comparison_table(section.groups, rows), true);
    }
    return tables;
}

Markup table_of_differences(const compare::Section& section) {
    if (section.differences.empty() || section.groups.size() > compare::most_groups_side_by_side)
        return {};
    std::vector<Table::Column> columns(1);
    for (const compare::Group& group : section.groups) columns.push_back({group.label});
    Table table(std::move(columns));
    for (const compare::Difference& difference : section.differences) {
        std::vector<Markup> cells{(difference.topic == "host" ? "Host: " : "") +
                                  fact_title(difference.name)};
        const auto with_unit = [&](const std::string& value) {
            return fact_value({{difference.name, value}}, difference.name);
        };
        for (const auto& values : difference.values)
            cells.emplace_back(text::in_words(text::each_of(values, with_unit), 3));
        table.add_row(std::move(cells));
    }
    return fold(tag("span", "Host, driver, toolkit and settings"), tag("div.card", table.plain()),
                true);
}

Markup section_in_full(const Answer& answer, compare::Breadth breadth, const Markup& opening) {
    const compare::Section& section = *answer.section;
    const ComparisonCharts charts = comparison_charts(answer);
    Element details = tag("section.details", tag("h2", "In detail"), table_of_differences(section),
                          tables_of_figures(section, breadth));
    if (!charts.others.empty())
        details.add(fold(tag("span", "More charts", tag("small", whole(charts.others.size()))),
                         in_grid(charts.others)));
    return summary_sheet(answer, charts.leading, opening) += details;
}

/// It goes to the commonest model that can be compared.
auto claim_to_first_sheet(const Answer& answer) {
    const std::vector<compare::Group>& groups = answer.section->groups;
    const compare::Row& row = answer.section->rows.front();
    std::size_t devices = 0;
    if (!row.cells[row.reference].typical.device->id.empty())
        for (const compare::Group& group : groups) devices += group.devices;
    return std::pair(groups.size() > 1, devices);
}

Markup reservations_in_full(const output::Reservations& reservations) {
    std::vector<std::string> lines = text::each_of(
        reservations.not_ok, [](const auto& line) { return line.kind + ": " + line.message; });
    lines.insert(lines.end(), reservations.notes.begin(), reservations.notes.end());
    if (lines.empty()) return {};
    return tag("section", tag("h2", "What the figures leave out"), bullet_list(lines, 200))
        .set("id", "reservations");
}

}  // namespace

std::string comparison_page(const compare::Comparison& comparison, compare::Breadth breadth,
                            const output::Reservations& reservations) {
    std::vector<Answer> answers;
    for (const compare::Section& section : comparison.sections)
        if (!section.rows.empty()) answers.push_back(answer_of(section, breadth));
    std::ranges::stable_sort(answers, std::greater{}, claim_to_first_sheet);

    // The first sheet answers for the other sections too.
    Markup opening;
    for (std::size_t i = 1; i < answers.size(); ++i)
        opening += tag("div.answer.other", tag("b", who_is_compared(*answers[i].section)),
                       answer_in_words(answers[i]));
    opening += warnings_in_short(reservations);

    Element main("main.comparison");
    if (answers.empty()) main.add(tag("h2", "There are no figures to compare.")).add(opening);
    for (const Answer& answer : answers)
        main.add(
            section_in_full(answer, breadth,
                            &answer == answers.data() ? opening : warnings_in_short(reservations)));
    Markup body = tag("header.masthead", tag("h1", "Shakedown", tag("small", "comparison")));
    body += main.add(reservations_in_full(reservations));
    return whole_document(PageKind::comparison,
                          answers.empty() ? "" : who_is_compared(*answers.front().section), body);
}

}  // namespace shakedown::html
