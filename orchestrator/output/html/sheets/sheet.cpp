#include "orchestrator/output/html/sheets/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "orchestrator/output/by_turns.hpp"
#include "orchestrator/output/html/sections/sections.hpp"
#include "orchestrator/output/html/sheets/parts.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/wording.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::html {
namespace {

const RunInfo* run_behind(const Finding& finding, const Fleet& fleet) {
    const auto run = std::ranges::find(fleet.runs, finding.run_id, &RunInfo::id);
    return run == fleet.runs.end() ? nullptr : &*run;
}

/// Another tool's table in the same verdict casts no doubt on what was measured here.
bool rests_on_import(const SubjectVerdict& own, const Fleet& fleet) {
    return std::ranges::any_of(own.findings, [&](const Finding& finding) {
        const RunInfo* run = run_behind(finding, fleet);
        return run == nullptr || run->origin == Origin::imported;
    });
}

/// A benchmark that counts errors also says where they are: the SM and its unit, or the address.
bool locates_fault(const Finding& finding, const Fleet& fleet) {
    const auto metric = fleet.metrics.find(finding.figure.metric);
    return finding.rule == verdict::rule::wrong_answer && metric != fleet.metrics.end() &&
           metric->second.unit == "count";
}

/// `Likely cause: a narrow PCIe link (running at x4, capable of x16)`.
std::string cause_and_evidence(const Finding& finding, bool cause_was_said) {
    const std::string evidence = text::evidence_of(finding);
    if (cause_was_said) return capitalised(evidence);
    const bool is_certain = finding.against == verdict::Against::health || !finding.cause.is_known;
    return (is_certain ? "Cause: " : "Likely cause: ") + text::phrase(finding.cause) +
           (evidence.empty() ? "" : "; " + evidence);
}

Markup causes_left_out(const std::vector<const Finding*>& all, std::vector<const Finding*> shown) {
    std::vector<std::string> causes;
    for (const Finding* finding : all) {
        if (std::ranges::count(shown, finding->cause, &Finding::cause) > 0) continue;
        shown.push_back(finding);
        causes.push_back(
            text::with_reason(text::phrase(finding->cause), text::evidence_of(*finding)));
    }
    if (causes.empty()) return {};
    return tag("p.footnote", "Also found: ", shortened(text::join(causes, "; "), 260), ".");
}

Markup sheet_findings(const Fleet& fleet, const SubjectVerdict& verdict) {
    std::vector<const Finding*> all;
    all.reserve(verdict.findings.size());
    for (const Finding& finding : verdict.findings) all.push_back(&finding);
    const auto locates = [&](const Finding* finding) { return locates_fault(*finding, fleet); };
    std::ranges::stable_partition(all, locates);
    const auto chief = output::chief_of(all, 5, [&](const Finding* finding) {
        return std::pair(finding->cause, locates(finding) ? finding->figure.metric : "");
    });
    Element list("ul.findings");
    verdict::Cause cause_above;
    for (const Finding* finding : chief) {
        const bool said = std::exchange(cause_above, finding->cause) == finding->cause;
        const std::size_t spoilt = finding->also.size();
        const RunInfo* run = fleet.runs.size() > 1 ? run_behind(*finding, fleet) : nullptr;
        const std::string remarks =
            dotted({shortened(cause_and_evidence(*finding, said), 160),
                    spoilt > 0 ? "also affects " + text::counted(spoilt, "other figure") : "",
                    run != nullptr ? "in " + run_and_date(*run) : ""});
        const std::size_t room = locates(finding) || !verdict.is_device() ? 700 : 260;
        list.add(
            tag("li", badge(finding->level),
                tag("p", shortened(sentence_of(*finding, fleet), room), tag("small", remarks))));
    }
    return sheet_part("Findings", Markup(list) += causes_left_out(all, chief),
                      shown_of(chief.size(), all.size()));
}

/// It names the run in which the part failed, which need not be its last.
Markup sheet_footer(const PageData& page, std::size_t subject) {
    const Fleet& fleet = page.fleet;
    const RunInfo* failed = run_behind(page.verdict.of(subject).findings.front(), fleet);
    const RunInfo& run = failed != nullptr ? *failed : fleet.runs.back();
    const std::size_t runs =
        subject < fleet.subject_count() ? fleet.subject(subject).visits.size() : 1;
    const std::string version(fact(run.software, "shakedown"));
    const std::string words = dotted({"Run " + run.id, text::date_and_time(run.started),
                                      runs > 1 ? "one of its " + text::counted(runs, "run") : "",
                                      version == unavailable ? "" : "Shakedown " + version});
    return tag(
        "footer", tag("span", shortened(words, 160)),
        tag("p.actions", tag("a", "In the inventory").set("href", fmt::format("#row-d{}", subject)),
            tag("button.print", "Print this sheet"), tag("button.download", "Save this sheet")));
}

}  // namespace

Markup sheet_part(std::string_view title, const Markup& body, std::string_view remark) {
    return tag("div", tag("h5", title, tag("small", remark)), body);
}

std::string shown_of(std::size_t shown, std::size_t all) {
    return shown < all ? fmt::format("{} of {} are shown", shown, whole(all)) : "";
}

std::string run_and_date(const RunInfo& run) {
    return "run " + shortened(run.id, 40) + " of " + text::date(run.started);
}

const fleet::Strain& Sheets::usual_conditions_of(const Kind& kind) {
    const auto [known, is_new] = usual_.try_emplace(&kind);
    if (is_new) known->second = usual_conditions(page_.fleet, kind);
    return known->second;
}

Markup Sheets::of(std::size_t subject) {
    const Fleet& fleet = page_.fleet;
    const SubjectVerdict& own = page_.verdict.of(subject);
    const std::string what = own.is_device() ? fleet::kind_of(fleet.devices[subject])
                                             : capitalised(text::noun_of(own.kind()));
    const Markup heading = tag("div", tag("p.eyebrow", "Evidence sheet"),
                               tag("h3", shortened(page_.name_of_device(subject), 64)),
                               tag("p", shortened(dotted({what, page_.cause_of(subject)}), 160)));
    Element sheet = tag(
        "article.sheet.card",
        tag("header", heading, caveats(page_, rests_on_import(own, fleet)), badge(Grade::fail)),
        sheet_findings(fleet, own), sheet_identity(page_, subject), sheet_figures(page_, subject));
    if (own.is_device()) {
        const Device& device = fleet.devices[subject];
        const Kind& kind = page_.kind_of(subject);
        sheet.add(tag("div.pair", sheet_counters(device),
                      sheet_conditions(fleet, device, kind, usual_conditions_of(kind))));
    } else if (own.kind() == SubjectKind::port && subject < fleet.subject_count()) {
        sheet.add(tag("div.pair", sheet_counters(fleet.subject(subject))));
    }
    return sheet.add(sheet_footer(page_, subject));
}

}  // namespace shakedown::html
