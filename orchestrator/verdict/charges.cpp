#include "orchestrator/verdict/charges.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <set>
#include <utility>

#include "orchestrator/verdict/completeness.hpp"

namespace shakedown::verdict {
namespace {

Accused accuse(std::uint32_t end, const fabric::Case& against, std::span<const fabric::Try> tries) {
    std::set<std::uint32_t> partners;
    std::optional<std::size_t> sent;
    std::optional<std::size_t> received;
    for (const std::size_t i : against.tries) {
        const bool sends = tries[i].from == end;
        if (tries[i].counts) partners.insert(sends ? tries[i].to : tries[i].from);
        std::optional<std::size_t>& best = sends ? sent : received;
        if (!best || tries[i].reached > tries[*best].reached) best = i;
    }
    using enum LinkFault::Way;
    Accused accused{end, against, {partners.begin(), partners.end()}};
    if (!sent || !received) accused.way = sent ? sending : receiving;
    const bool sent_is_worse =
        sent && (!received || tries[*sent].reached <= tries[*received].reached);
    accused.telling = sent_is_worse ? *sent : *received;
    return accused;
}

/// Of the direction that has more.
void add_scatter(std::vector<Accused>& all, std::span<const fabric::Try> tries) {
    struct Reached {
        Accused* accused = nullptr;
        std::vector<double> sent;
        std::vector<double> received;

        bool has_partner(std::uint32_t end) const {
            return std::ranges::binary_search(accused->partners, end);
        }
    };
    std::map<std::uint32_t, Reached> by_end;
    for (Accused& accused : all) by_end[accused.end].accused = &accused;
    for (const fabric::Try& each : tries) {
        if (!each.counts || !std::isfinite(each.reached)) continue;
        if (const auto own = by_end.find(each.from);
            own != by_end.end() && own->second.has_partner(each.to))
            own->second.sent.push_back(each.reached);
        if (const auto own = by_end.find(each.to);
            own != by_end.end() && own->second.has_partner(each.from))
            own->second.received.push_back(each.reached);
    }
    for (const auto& [end, own] : by_end)
        for (const std::vector<double>* values : {&own.sent, &own.received})
            if (!values->empty())
                own.accused->scatter = std::fmax(
                    own.accused->scatter,
                    std::abs(1 - (fabric::usual_of(*values) / std::ranges::max(*values))));
}

}  // namespace

void allow_for_scatter(Finding& finding, double scatter, double tolerance) {
    const bool is_relative = finding.rule == rule::peers || finding.rule == rule::baseline;
    // The scatter is a share of the best try, which may itself be far below the reference.
    const double share = finding.value / finding.reference;
    // A scatter that small is any measurement's, and the tolerance allows for it.
    if (!is_relative || finding.level != Grade::fail || scatter < tolerance / 4 ||
        std::abs(1 - share) >= tolerance + (scatter * std::min(share, 1.0)))
        return;
    finding.level = Grade::warn;
    finding.link->is_unsteady = true;
}

void Charges::clear(double now) {
    std::erase_if(findings, [](const Finding& each) { return each.level != Grade::fail; });
    for (Finding& finding : findings) {
        finding.earlier = std::exchange(finding.value, now);
        finding.cause = cause::did_not_recur;
    }
    if (!findings.empty()) cleared = std::exchange(findings, {});
    lacks.clear();
}

void Charges::move_into(SubjectVerdict& verdict) {
    if (!has_failure(findings)) std::ranges::move(cleared, std::back_inserter(verdict.cleared));
    std::ranges::move(findings, std::back_inserter(verdict.findings));
    std::ranges::move(lacks, std::back_inserter(verdict.lacks));
}

std::vector<Accused> accused_in(fabric::Diagnosis& found, std::span<const fabric::Try> tries,
                                const ChargesByEnd& earlier) {
    const auto has_failed = [&](std::uint32_t end) {
        const auto known = earlier.find(end);
        return known != earlier.end() && has_failure(known->second.findings);
    };
    std::vector<Accused> all;
    all.reserve(found.culprits.size() + found.suspects.size());
    for (const auto& [end, against] : found.culprits) all.push_back(accuse(end, against, tries));
    for (const auto& [end, against] : std::exchange(found.suspects, {})) {
        Accused accused = accuse(end, against, tries);
        if (!has_failed(end) && std::ranges::all_of(accused.partners, has_failed)) {
            found.unproven[end] = against;
            continue;
        }
        found.suspects[end] = against;
        accused.or_partners = !has_failed(end) || std::ranges::any_of(accused.partners, has_failed);
        all.push_back(std::move(accused));
    }
    add_scatter(all, tries);
    return all;
}

std::vector<double> proven_by(std::span<const fabric::Try> tries, std::size_t ends) {
    std::vector<double> sent(ends, no_value);
    std::vector<double> received(ends, no_value);
    for (const fabric::Try& each : tries) {
        sent[each.from] = std::fmax(sent[each.from], each.reached);
        received[each.to] = std::fmax(received[each.to], each.reached);
    }
    for (std::size_t end = 0; end < ends; ++end)
        sent[end] = has_value(received[end]) ? std::min(sent[end], received[end]) : no_value;
    return sent;
}

Finding dead_link(const Link& break_off, LinkFault fault, const Fleet& fleet) {
    const Note note = note_on(break_off, fleet);
    return {.rule = rule::dead_link,
            .run_id = fleet.runs[break_off.run].id,
            .figure = note.figure,
            .detail = note,
            .cause = cause_of(fault, true),
            .link = std::move(fault)};
}

}  // namespace shakedown::verdict
