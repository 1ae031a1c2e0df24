#include <set>

#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/output/html/sections/sections.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/headline.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::html {
namespace {

Markup runs_signed_for(const Fleet& fleet) {
    std::vector<std::vector<std::string>> nodes(fleet.runs.size());
    for (const auto& [node, runs] : fleet.runs_of_node)
        for (const std::size_t run : runs) nodes[run].push_back(node);
    Table table({{"Started"}, {"Job"}, {"Suite"}, {"Nodes"}, {"Run"}});
    for (std::size_t i = 0; i < fleet.runs.size(); ++i) {
        const RunInfo& run = fleet.runs[i];
        table.add_row(
            {text::date_and_time(run.started), run.job_id, suite_of(run),
             tag("span", whole(nodes[i].size()), ": ", shortened(hostlist::compress(nodes[i]), 60)),
             run.id});
    }
    return tag("div.runs", tag("h4", "Runs"), table.plain());
}

Markup room_to_sign(const char* party) {
    Element room = tag("div", tag("h4", party));
    for (const char* line : {"Name and organisation", "Place and date", "Signature"})
        room.add(tag("p", line));
    return room;
}

/// What the rules set aside would not show in any clause.
Markup checks_turned_off(const verdict::Verdict& verdict) {
    const auto off = verdict.notes.find({verdict::Topic::rule_off});
    if (off == verdict.notes.end()) return {};
    const std::set<std::string>& names = off->second.names;
    return tag("p", "Turned off in the rules: ", text::join({names.begin(), names.end()}, ", "),
               ".");
}

}  // namespace

Markup signing_sheet(const PageData& page) {
    const std::optional<verdict::Signing>& signing = page.assessment.inputs.signing;
    if (!signing) return {};
    const Grade grade = page.verdict.grade;
    const auto models = text::each_of(page.kinds, [](const Kind& kind) {
        return whole(kind.devices.size()) + " × " + kind.name;
    });
    const Markup head =
        tag("header",
            tag("p.eyebrow", dotted({"Sign-off", text::join(page.fleet.clusters, ", "),
                                     text::date(signing->time),
                                     "fingerprint " + signing->fingerprint.substr(0, 12)})),
            tag("h2", tag("b", heading_from(name_of(grade)), ":"), " ",
                text::join(text::news_of(page.assessment), "; ")),
            tag("p.muted", dotted({text::counted(page.fleet.nodes.size(), "node"),
                                   text::in_words(models, 4)})),
            caveats(page))
            .add_class(name_of(grade));
    const Markup seal = tag(
        "div.seal", checks_turned_off(page.verdict),
        tag("p", "Fingerprint ", tag("code", signing->fingerprint)),
        tag("p.muted", tag("code", "shakedown verify"),
            " prints it for the folder that holds these runs and rules, and ",
            tag("code", "shakedown check"), " gives this verdict again."),
        tag("div.signatures", room_to_sign("For the customer"), room_to_sign("For the supplier")));
    return tag("div.card.signing", head, contract_tables(page), runs_signed_for(page.fleet), seal)
        .set("id", "signoff");
}

}  // namespace shakedown::html
