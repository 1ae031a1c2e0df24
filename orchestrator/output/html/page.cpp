#include "orchestrator/output/html/page.hpp"

#include <algorithm>
#include <vector>

#include "orchestrator/fleet/selection.hpp"
#include "orchestrator/output/html/document.hpp"
#include "orchestrator/output/html/sections/sections.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::html {
namespace {

/// With the style sheet and the first screen's frame, this stays under 10 MB: a mail's usual limit.
constexpr std::size_t most_section_bytes = 9'700'000;

/// A fleet that fails as a whole needs no sheet for each GPU, and must not cost the memory for
/// them.
constexpr std::size_t most_for_sheets = 2'500'000;
constexpr std::size_t least_for_sheets = 200'000;

std::vector<Section> sections_of(const PageData& page, std::size_t room) {
    // A run and its own retest show no drift.
    const Section drift =
        page.assessment.inputs.runs.size() > 1
            ? drift_section(compare::History(page.fleet, page.assessment.rules, page.drift_only))
            : Section{};
    std::vector<Section> sections{contract_section(page),  fleet_map_section(page),
                                  links_section(page),     drift,
                                  headlines_section(page), hardware_section(page),
                                  spread_section(page),    charts_section(page),
                                  inventory_section(page), method_section(page)};
    for (const Section& section : sections) room -= std::min(room, section.body.source().size());
    sections.push_back(evidence_section(page, std::clamp(room, least_for_sheets, most_for_sheets)));
    std::erase_if(sections, [](const Section& section) { return section.body.empty(); });
    return sections;
}

Markup document_body(const PageData& page) {
    const Markup summary = signing_sheet(page) += verdict_summary(page);
    const std::size_t room =
        most_section_bytes - std::min(most_section_bytes, summary.source().size());
    Element contents("nav");
    Element main = tag("main", summary);
    for (const Section& section : sections_of(page, room)) {
        contents.add(tag("a", section.title).set("href", "#" + section.id));
        const Markup lead = section.lead.empty() ? Markup() : tag("p.lead", section.lead);
        main.add(
            tag("section", tag("h2", section.title), lead, section.body).set("id", section.id));
    }
    Markup body =
        tag("header.masthead", tag("h1", "Shakedown", tag("small", "acceptance report")), contents);
    return body += main;
}

}  // namespace

std::string report_page(const verdict::Inputs& inputs, const std::vector<std::string>& drift_only) {
    return report_page(verdict::assess(inputs, fleet::every_figure), drift_only);
}

std::string report_page(const verdict::Assessment& assessment,
                        const std::vector<std::string>& drift_only) {
    fleet::require_matches(drift_only, assessment.fleet);
    PageData page(assessment);
    page.drift_only = drift_only;
    const std::string day =
        page.fleet.runs.empty() ? "" : text::date(page.fleet.runs.back().started);
    return whole_document(PageKind::report, dotted({day, name_of(page.verdict.grade)}),
                          document_body(page));
}

std::string sheets_page(const verdict::Inputs& inputs, const std::vector<std::string>& names) {
    const verdict::Assessment assessment = verdict::assess(inputs);
    return whole_document(PageKind::report, text::in_words(names),
                          tag("main.alone", named_sheets(PageData(assessment), names)));
}

}  // namespace shakedown::html
