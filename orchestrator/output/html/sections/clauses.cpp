#include "orchestrator/verdict/clauses.hpp"

#include <fmt/format.h>

#include <cmath>

#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/output/html/sections/sections.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/repairs.hpp"
#include "orchestrator/text/wording.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::html {
namespace {

using verdict::Clause;
using verdict::Standing;

Markup two_lines(const std::string& first, const std::string& second) {
    return Markup(first) += second.empty() ? Markup() : tag("small", second);
}

/// With all its digits: a contract's 2,900.5 must not read as 2,900.
std::string bound_of(double value, const std::string& unit) {
    const bool is_whole = value >= 0 && value < 1e15 && value == std::floor(value);
    const std::string number =
        is_whole ? whole(static_cast<std::uint64_t>(value)) : fmt::format("{}", value);
    return unit.empty() ? number : number + " " + unit_name(unit);
}

Markup asked_by_limit(const Clause& clause) {
    const verdict::Limit& limit = *clause.limit;
    const std::string& unit = clause.worst.quantity ? clause.worst.quantity->unit : limit.unit;
    std::string bounds = bound_of(limit.min, "") + " to " + bound_of(limit.max, unit);
    if (!has_value(limit.max)) bounds = "at least " + bound_of(limit.min, unit);
    if (!has_value(limit.min)) bounds = "at most " + bound_of(limit.max, unit);
    return two_lines(bounds,
                     dotted({limit.metric, text::readable_params(join_params(limit.params)),
                             limit.backend, limit.model, limit.optional ? "optional" : ""}));
}

Markup asked_by_inventory(const verdict::InventoryEntry& entry) {
    std::vector<std::string> demands;
    if (entry.gpus) demands.push_back(text::counted(*entry.gpus, "GPU") + " in each node");
    if (entry.ports) demands.push_back(text::counted(*entry.ports, "port") + " up in each node");
    if (!entry.model.empty()) demands.push_back("model " + entry.model);
    for (const auto& [name, wanted] : entry.facts)
        demands.push_back(fmt::format("{} {}", name, wanted));
    if (entry.delivery) demands.emplace_back("the serial numbers of the delivery list");
    return two_lines(demands.empty() ? "these nodes" : text::join(demands, "; "),
                     shortened(hostlist::compress(entry.nodes), 120));
}

std::pair<std::string, Markup> title_and_demand(const Clause& clause, const PageData& page) {
    using enum Clause::Kind;
    switch (clause.kind) {
        case limit:
            return {clause.limit->name.empty() ? title_of(clause.limit->metric, page.fleet)
                                               : clause.limit->name,
                    asked_by_limit(clause)};
        case inventory: return {"Inventory", asked_by_inventory(*clause.entry)};
        case correctness: return {"Correct results", "no data corruption"};
        case health: return {"Health", "no hardware error, slowdown or failed test"};
        case speed:
            return {"Speed", page.assessment.inputs.baseline.empty()
                                 ? "within the tolerance of its peers and its hardware"
                                 : "within the tolerance of its peers, hardware and baseline"};
        case completeness: break;
    }
    return {"Completeness", "every part is measured"};
}

/// Rounding must not carry a figure across its limit, or onto it.
std::string measured_amount(const Clause& clause) {
    const Clause::Worst& worst = clause.worst;
    std::string rounded = amount(worst.value, worst.quantity->unit);
    const auto reads_alike = [&](double bound) {
        return bound != worst.value && amount(bound, worst.quantity->unit) == rounded;
    };
    if (clause.limit && (reads_alike(clause.limit->min) || reads_alike(clause.limit->max)))
        return fmt::format("{:.9g} {}", worst.value, unit_name(worst.quantity->unit));
    return rounded;
}

Markup worst_measured(const Clause& clause, const PageData& page) {
    const Clause::Worst& worst = clause.worst;
    std::string part = worst.part ? text::subject_name(*worst.part) : worst.node;
    if (worst.receiver) part += " to " + text::subject_name(*worst.receiver);
    if (worst.finding) {
        Finding unwaived = *worst.finding;  // the waiver has a table of its own
        unwaived.waiver.reset();
        return two_lines(shortened(sentence_of(unwaived, page.fleet), 160), part);
    }
    if (worst.gap && clause.limit) return two_lines("not measured", part);
    if (worst.gap) return two_lines(shortened(text::sentence(*worst.gap), 160), part);
    if (!worst.quantity) return tag("span.muted", "–");
    if (clause.limit) return two_lines(measured_amount(clause), part);
    return two_lines(worse_or_better(worst.worse_by) + ", at " + measured_amount(clause),
                     dotted({part, title_of(worst.quantity->metric, page.fleet)}));
}

Markup how_many_pass(const Clause& clause, const PageData& page) {
    Markup lines;
    for (auto [kind, counts] : clause.parts) {
        std::size_t total = 0;
        for (const auto& [standing, count] : counts) total += count;
        const std::string noun =
            kind == SubjectKind::device ? page.device_noun : text::noun_of(kind);
        std::vector<std::string> rest;
        for (const auto& [standing, word] : {std::pair{Standing::fails, " failed"},
                                             {Standing::waived, " waived"},
                                             {Standing::unchecked, " not checked"}})
            if (counts[standing] > 0) rest.push_back(whole(counts[standing]) + word);
        const std::size_t passed = counts[Standing::passes];
        // Other parts are counted only where they are in trouble.
        const bool has_total =
            kind == SubjectKind::device || kind == SubjectKind::port || passed > 0;
        const std::string how = text::join(rest, ", ");
        if (has_total)
            lines +=
                tag("div", two_lines(whole(passed) + " of " + text::counted(total, noun), how));
        else
            lines += tag("div", noun, "s: ", how);
    }
    return lines;
}

Markup outcome_of(const Clause& clause) {
    if (clause.count(Standing::fails) > 0) return badge(Grade::fail);
    if (clause.is_incomplete) return badge(Grade::incomplete);
    if (clause.count(Standing::waived) > 0) return tag("b.badge.warn", "Waived");
    return clause.count(Standing::passes) > 0 ? badge(Grade::pass)
                                              : tag("span.muted", "Not checked");
}

std::string waiver_number(std::size_t index) {
    return fmt::format("W{}", index + 1);
}

Markup clause_table(const PageData& page) {
    Table table({{"Clause"}, {"Asked"}, {"Worst measured"}, {"Pass"}, {"Waivers"}, {"Result"}});
    for (const Clause& clause : clauses_of(page.assessment)) {
        const auto [title, demand] = title_and_demand(clause, page);
        const std::string waivers = text::join(text::each_of(clause.waivers, waiver_number), ", ");
        table.add_row(
            {tag("b", title), demand, worst_measured(clause, page), how_many_pass(clause, page),
             waivers.empty() ? tag("span.muted", "–") : Markup(waivers), outcome_of(clause)});
    }
    return tag("div.clauses", table.plain());
}

Markup waiver_table(const PageData& page) {
    const verdict::Rules& rules = page.assessment.rules;
    if (rules.waivers.empty()) return {};
    const auto parts = text::parts_by_waiver(page.verdict, rules);
    Table table({{"Waiver"}, {"Parts"}, {"Accepted"}, {"Reason"}, {"Until"}});
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const verdict::Waiver& waiver = rules.waivers[i];
        const std::string scope = dotted({shortened(hostlist::compress(waiver.nodes), 120),
                                          waiver.device, waiver.network_switch, waiver.port});
        table.add_row(
            {tag("b", waiver_number(i)),
             two_lines(scope.empty() ? "any" : scope,
                       parts[i].empty() ? "matches no finding" : text::in_words(parts[i], 4)),
             text::what_is_waived(waiver), waiver.reason,
             two_lines(text::date(waiver.until), waiver.has_ended(rules.now) ? "has ended" : "")});
    }
    return tag("div.waivers", tag("h4", "Waivers"), table.plain());
}

Markup replacement_table(const PageData& page) {
    if (page.verdict.replacements.empty()) return {};
    Table table({{"Slot"}, {"Taken out"}, {"Found against it"}, {"Reason"}, {"Put in"}});
    for (const verdict::Replacement& each : page.verdict.replacements)
        table.add_row({two_lines(each.node, each.pci_address),
                       two_lines(text::short_id(each.device), each.serial), text::faults_of(each),
                       each.reason,
                       each.successor.empty()
                           ? "none yet"
                           : two_lines(text::short_id(each.successor), each.successor_serial)});
    return tag("div.replaced", tag("h4", "Replaced GPUs"), table.plain());
}

}  // namespace

Markup contract_tables(const PageData& page) {
    return tag("div.contract", clause_table(page), waiver_table(page), replacement_table(page));
}

Section contract_section(const PageData& page) {
    const verdict::Rules& rules = page.assessment.rules;
    const bool has_contract = !rules.limits.empty() || !rules.inventory.empty() ||
                              !rules.waivers.empty() || !page.verdict.replacements.empty();
    if (!has_contract || page.assessment.inputs.signing) return {};
    return {"contract", "Contract", "", tag("div.card", contract_tables(page))};
}

}  // namespace shakedown::html
