#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/units.hpp"
#include "orchestrator/output/html/sections/sections.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/findings.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::html {
namespace {

Markup table_of_runs(const Fleet& fleet) {
    Table table({{"Run"}, {"Started"}, {"Job"}, {"Suite"}, {"Figures"}, {"Software"}});
    for (const RunInfo& run : fleet.runs) {
        const auto software = text::each_of(run.software, [](const auto& each) {
            return heading_from(each.first) + ": " + each.second;
        });
        const bool has_suite = !run.suite.name.empty();
        table.add_row({run.id, text::date_and_time(run.started), run.job_id,
                       has_suite ? dotted({suite_of(run), name_of(run.suite.mode)}) : "",
                       name_of(run.origin), text::join(software, " · ")});
    }
    return tag("div.card", table.sortable(12));
}

/// The commonest tolerance, and then each of the others with its metrics.
std::string tolerances_of(const PageData& page) {
    std::map<double, std::set<std::string>> titles;
    for (const PeerGroup& group : page.verdict.groups)
        titles[group.tolerance].insert(title_of(page.fleet.metric_of(group.quantity)));
    if (titles.empty()) return "";
    const auto usual =
        std::ranges::max_element(titles, {}, [](const auto& each) { return each.second.size(); });
    std::string sentence = "The tolerance is " + format_share(usual->first);
    titles.erase(usual);
    for (const auto& [tolerance, metrics] : titles)
        sentence += fmt::format("; {} for “{}”", format_share(tolerance),
                                text::join({metrics.begin(), metrics.end()}, "”, “"));
    return shortened(sentence, 600) + ".";
}

Markup how_judged(const PageData& page) {
    const verdict::Inputs& inputs = page.assessment.inputs;
    std::vector<std::string> sentences{
        "A device's figure is the median of its samples.",
        ("Its peers are the devices of the same model that were measured in the same way. For a "
         "figure that follows the host, such as launch cost, they also share a CPU model."),
        ("To fail against peers, a figure must miss their median by more than the tolerance, and "
         "lie clearly outside their own spread. With only one of the two, it has a warning at "
         "most."),
        tolerances_of(page),
        ("Unless the rules set its tolerance, a figure that follows the host fails only for a "
         "gross loss, or with a cause or a retest to support it."),
        "Each GPU is also held to what its own hardware allows.",
        page.fleet.links.empty() ? ""
                                 : "Of slow links, only the part that explains them fails: a GPU, "
                                   "a cable, a node or an uplink.",
        "Data corruption or a hardware error fails a device whatever its figures.",
        "A part that was not fully measured never passes.",
        inputs.baseline.empty() ? "" : "Baseline: " + inputs.baseline,
        inputs.rules.empty() ? "The rules are the built-in ones." : "Rules: " + inputs.rules};
    std::erase(sentences, "");
    return card("How parts are judged", "", bullet_list(sentences, sentences.size()));
}

Markup card_of_sentences(std::string_view title, const std::vector<std::string>& sentences) {
    return sentences.empty() ? Markup() : card(title, "", bullet_list(sentences, 30));
}

std::vector<std::string> cleared_by_retests(const PageData& page) {
    std::vector<std::string> sentences;
    for (std::size_t subject = 0; subject < page.verdict.size(); ++subject)
        for (const Finding& cleared : page.verdict.of(subject).cleared)
            sentences.push_back(page.name_of_device(subject) + ": " +
                                sentence_of(cleared, page.fleet));
    return sentences;
}

}  // namespace

Markup caveats(const PageData& page, bool with_imports) {
    const Fleet& fleet = page.fleet;
    Markup labels;
    if (fleet.has_origin(Origin::generated))
        labels += tag("b.caveat", "Generated data, not measured");
    if (with_imports && fleet.has_origin(Origin::imported))
        labels += tag("b.caveat", "Imported data");
    if (std::ranges::count(fleet.devices, DeviceType::cpu, &Device::type) > 0)
        labels += tag("b.caveat", "CPU device, not a GPU");
    const auto is_partial = [](const RunInfo& run) { return !run.suite.only.empty(); };
    if (!fleet.runs.empty() && std::ranges::all_of(fleet.runs, is_partial))
        labels += tag("b.caveat", "Only part of the suite was run");
    return tag("p.caveats", labels);
}

Section method_section(const PageData& page) {
    return {"method", "Method", "",
            table_of_runs(page.fleet) +=
            tag("div.cards", how_judged(page),
                card_of_sentences("Left out, and notes", text::sentences(page.verdict.notes)),
                card_of_sentences("Cleared by a retest", cleared_by_retests(page)))};
}

}  // namespace shakedown::html
