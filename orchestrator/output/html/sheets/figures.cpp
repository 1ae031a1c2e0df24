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

Markup name_of_figure(const Key& key, const Fleet& fleet, const std::string& port = {}) {
    return tag("span", shortened(title_of(key.metric, fleet), 40),
               tag("small", shortened(dotted({port, variant_of(key)}), 48)));
}

std::string source_of(const Deviation& deviation, const PeerGroup& group) {
    if (!has_value(deviation.reference)) return "";
    if (deviation.against == verdict::Against::hardware) return "minimum for this hardware";
    if (deviation.against == verdict::Against::baseline)
        return deviation.reference == group.baseline ? "baseline" : "its own baseline";
    return has_value(group.border) ? "median of one group" : "median of " + whole(group.size);
}

struct SheetFigure : Deviation {
    std::string port;  // on the sheet of its node
};

/// A port's own figure is the best that it sent, but its cable is blamed for the slower direction.
void add_figures(std::vector<SheetFigure>& figures, const PageData& page, std::size_t subject,
                 const std::string& port) {
    for (const Deviation* deviation : page.worst_first(subject)) {
        SheetFigure& figure = figures.emplace_back(SheetFigure{*deviation, port});
        const Key& key = page.fleet.quantities[figure.quantity];
        for (const Finding& finding : page.verdict.of(subject).findings) {
            if (!finding.link || finding.figure != key || !has_value(finding.value)) continue;
            figure.value = finding.value;
            figure.worse_by =
                ((figure.value / figure.reference) - 1) * (key.better == Better::lower ? 1 : -1);
            figure.grade = finding.level;
            break;
        }
    }
}

/// The worst first. A node that is blamed for its ports has their figures too.
std::vector<SheetFigure> figures_of(const PageData& page, std::size_t subject) {
    std::vector<SheetFigure> figures;
    add_figures(figures, page, subject, "");
    const SubjectVerdict& own = page.verdict.of(subject);
    const auto is_of_links = [](const Finding& finding) { return finding.link.has_value(); };
    if (own.kind() != SubjectKind::node || std::ranges::none_of(own.findings, is_of_links))
        return figures;
    for (std::size_t i = page.fleet.devices.size(); i < page.fleet.subject_count(); ++i)
        if (const SubjectVerdict& part = page.verdict.of(i);
            part.node == own.node && part.kind() == SubjectKind::port)
            add_figures(figures, page, i, part.subject.port);
    std::ranges::stable_sort(figures, std::greater{}, &Deviation::grade);
    return figures;
}

std::vector<Markup> cells_of_figure(const PageData& page, const SheetFigure& deviation) {
    const Key& key = page.fleet.quantities[deviation.quantity];
    const PeerGroup& group = page.verdict.groups[deviation.group];
    const bool is_its_own =
        deviation.reference != group.centre && deviation.reference != group.baseline;
    const PeerGroup own{.fail_at = deviation.fail_at, .min = group.min, .max = group.max};
    return {name_of_figure(key, page.fleet, deviation.port),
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

std::string tally_of_figures(const std::vector<SheetFigure>& all) {
    if (all.empty()) return {};
    const auto failed = std::ranges::count(all, Grade::fail, &Deviation::grade);
    const std::string figures = text::counted(all.size(), "measured figure");
    if (failed == 0) return figures + ", none beyond its limit";
    return fmt::format("{} of {} {}", whole(failed), figures, failed == 1 ? "fails" : "fail");
}

}  // namespace

Markup sheet_figures(const PageData& page, std::size_t subject) {
    const std::vector<Key> incorrect = incorrect_results(page.verdict.of(subject), page.fleet);
    const std::vector<SheetFigure> all = figures_of(page, subject);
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
    const bool has_bad = !incorrect.empty() || all.front().grade != Grade::pass;
    std::vector<const SheetFigure*> wanted;
    for (const SheetFigure& figure : all)
        if (!has_bad || figure.grade != Grade::pass) wanted.push_back(&figure);
    for (const SheetFigure* figure : output::chief_of(
             wanted, most_figure_rows - table.size(),
             [&](const Deviation* each) { return page.fleet.quantities[each->quantity].metric; }))
        table.add_row(cells_of_figure(page, *figure));

    const bool is_cut = table.size() < wanted.size() + incorrect.size();
    return sheet_part(
        "Results", table.plain(),
        dotted({incorrect.empty() ? "" : whole(incorrect.size()) + " incorrect",
                tally_of_figures(all), is_cut ? fmt::format("{} are shown", table.size()) : ""}));
}

}  // namespace shakedown::html
