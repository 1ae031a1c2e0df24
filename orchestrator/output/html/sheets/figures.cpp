#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/output/by_turns.hpp"
#include "orchestrator/output/html/limits.hpp"
#include "orchestrator/output/html/sheets/parts.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/format.hpp"

namespace shakedown::html {
namespace {

constexpr std::size_t most_figure_rows = 8;

Markup name_of_figure(const Key& key, const Fleet& fleet) {
    return tag("span", shortened(title_of(key.metric, fleet), 40),
               tag("small", shortened(variant_of(key), 48)));
}

std::string source_of(const Deviation& deviation, const PeerGroup& group) {
    if (!has_value(deviation.reference)) return "";
    if (deviation.against == verdict::Against::hardware) return "minimum for this hardware";
    if (deviation.against == verdict::Against::baseline)
        return deviation.reference == group.baseline ? "baseline" : "its own baseline";
    return has_value(group.border) ? "median of one group" : "median of " + whole(group.size);
}

std::vector<Markup> cells_of_figure(const PageData& page, const Deviation& deviation) {
    const Key& key = page.fleet.quantities[deviation.quantity];
    const PeerGroup& group = page.verdict.groups[deviation.group];
    const bool is_its_own =
        deviation.reference != group.centre && deviation.reference != group.baseline;
    const PeerGroup own{.fail_at = deviation.fail_at, .min = group.min, .max = group.max};
    return {name_of_figure(key, page.fleet),
            amount(deviation.value, shortened(key.unit, 12)),
            tag("span", text::figure_in(deviation.reference, key.unit),
                tag("small", source_of(deviation, group))),
            worse_or_better(deviation.worse_by),
            Limits(is_its_own ? own : group, key.better).in_words(key.unit),
            badge(deviation.grade)};
}

/// Results that were incorrect have no figure, and are the worst news of all.
std::vector<Key> incorrect_results(const SubjectVerdict& own, const Fleet& fleet) {
    std::vector<Key> keys;
    for (const Finding& finding : own.findings) {
        if (finding.rule != verdict::rule::wrong_answer) continue;
        keys.push_back(finding.figure);
        for (const QuantityId also : finding.also) keys.push_back(fleet.quantities[also]);
    }
    return keys;
}

std::string tally_of_figures(const std::vector<const Deviation*>& all) {
    if (all.empty()) return {};
    const auto failed = std::ranges::count(all, Grade::fail, &Deviation::grade);
    const std::string figures = text::counted(all.size(), "measured figure");
    if (failed == 0) return figures + ", none beyond its limit";
    return fmt::format("{} of {} {}", whole(failed), figures, failed == 1 ? "fails" : "fail");
}

}  // namespace

Markup sheet_figures(const PageData& page, std::size_t subject) {
    const std::vector<Key> incorrect = incorrect_results(page.verdict.of(subject), page.fleet);
    const std::vector<const Deviation*> all = page.worst_first(subject);
    if (all.empty() && incorrect.empty()) return {};
    Table table({{"Figure"},
                 {"Measured", Holds::figures},
                 {"Reference", Holds::figures},
                 {"Deviation", Holds::figures},
                 {"Limit", Holds::figures},
                 {"Verdict"}});
    for (const Key& key : output::chief_of(incorrect, most_figure_rows / 2,
                                           [](const Key& each) { return each.metric; }))
        if (table.size() < most_figure_rows / 2)
            table.add_row({name_of_figure(key, page.fleet),
                           tag("b.fail", "incorrect results"),
                           {},
                           {},
                           {},
                           badge(Grade::fail)});

    // Where some results are bad, those that pass would only crowd them out.
    std::vector<const Deviation*> wanted = all;
    const auto passes = [](const Deviation* each) { return each->grade == Grade::pass; };
    if (!incorrect.empty() || !passes(all.front())) std::erase_if(wanted, passes);
    for (const Deviation* deviation : output::chief_of(
             wanted, most_figure_rows - table.size(),
             [&](const Deviation* each) { return page.fleet.quantities[each->quantity].metric; }))
        table.add_row(cells_of_figure(page, *deviation));

    const bool is_cut = table.size() < wanted.size() + incorrect.size();
    return sheet_part(
        "Results", table.plain(),
        dotted({incorrect.empty() ? "" : whole(incorrect.size()) + " incorrect",
                tally_of_figures(all), is_cut ? fmt::format("{} are shown", table.size()) : ""}));
}

}  // namespace shakedown::html
