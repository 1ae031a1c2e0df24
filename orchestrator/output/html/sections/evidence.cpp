#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "model/exit_status.hpp"
#include "orchestrator/output/by_turns.hpp"
#include "orchestrator/output/html/components.hpp"
#include "orchestrator/output/html/sections/sections.hpp"
#include "orchestrator/output/html/sheets/sheet.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/format.hpp"

namespace shakedown::html {
namespace {

std::vector<std::size_t> failed_parts(const PageData& page) {
    std::vector<std::size_t> failures;
    for (std::size_t subject = 0; subject < page.verdict.size(); ++subject)
        if (page.verdict.of(subject).grade == Grade::fail) failures.push_back(subject);
    return failures;
}

Markup folded_sheet(const PageData& page, Sheets& sheets, std::size_t subject, bool open) {
    return fold(tag("span", page.name_of_device(subject), tag("small", page.cause_of(subject))),
                sheets.of(subject), open)
        .set("id", fmt::format("sheet-d{}", subject));
}

bool goes_by(const std::string& name, const PageData& page, std::size_t subject) {
    const SubjectVerdict& own = page.verdict.of(subject);
    if (name == page.name_of_device(subject) || (name == own.node && own.is_in_node())) return true;
    return own.is_device() &&
           (name == own.device || name == text::short_id(own.device) ||
            name == fact(page.fleet.devices[subject].facts, device_fact::serial));
}

}  // namespace

Section evidence_section(const PageData& page, std::size_t room) {
    constexpr std::size_t most_open = 3;
    const std::vector<std::size_t> failures = failed_parts(page);
    if (failures.empty()) return {};
    Sheets sheets(page);
    std::map<std::size_t, Markup> held;
    for (const std::size_t subject : output::by_turns(failures, [&](std::size_t each) {
             return std::pair(page.verdict.of(each).kind(), page.cause_of(each));
         })) {
        Markup sheet = folded_sheet(page, sheets, subject, failures.size() <= most_open);
        if (sheet.source().size() > room) break;
        room -= sheet.source().size();
        held.emplace(subject, std::move(sheet));
    }
    Element list("div.sheets");
    for (const auto& [subject, sheet] : held) list.add(sheet);
    std::string lead = "A sheet for each failed part, to print or save alone for the vendor.";
    if (held.size() < failures.size())
        lead = fmt::format(
            "To keep this file small, it holds sheets for {} of the {} failed parts, taken from "
            "each cause in turn. For any other, repeat “shakedown report” with “--sheet NAME”.",
            whole(held.size()), whole(failures.size()));
    return {"evidence", "Evidence", lead, list};
}

Markup named_sheets(const PageData& page, const std::vector<std::string>& names) {
    const std::vector<std::size_t> failures = failed_parts(page);
    std::map<std::size_t, Markup> held;
    Sheets sheets(page);
    for (const std::string& name : names) {
        bool found = false;
        for (const std::size_t subject : failures) {
            if (!goes_by(name, page, subject)) continue;
            held[subject] = folded_sheet(page, sheets, subject, true);
            found = true;
        }
        if (!found)
            throw InputError(
                fmt::format("--sheet `{}` names no failed part; {}", name,
                            failures.empty()
                                ? "nothing has failed"
                                : "one that failed is `" + page.name_of_device(failures[0]) + "`"));
    }
    Element list("div.sheets");
    for (const auto& [subject, sheet] : held) list.add(sheet);
    return list;
}

}  // namespace shakedown::html
