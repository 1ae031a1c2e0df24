#include <algorithm>
#include <utility>

#include "orchestrator/verdict/cables.hpp"
#include "orchestrator/verdict/completeness.hpp"

namespace shakedown::verdict {
namespace {

/// A whole round may break off once. The verdict is settled long before.
constexpr std::size_t most_passing_breaks = 1000;

class ContactCheck {
public:
    ContactCheck(Cables& cables, const Context& context)
        : cables_(cables),
          layout_(cables.record().layout()),
          context_(context),
          fleet_(context.fleet),
          faults_(layout_.ports.size()),
          rail_works_(layout_.rails.size()) {}

    void check(const FabricPhase& phase) {
        const TriedTransfers all = tries_of_contact(phase);
        fabric::Diagnosis found = diagnose(all.tries, layout_.ports.size());
        const std::vector<Accused> accused = accused_in(found, all.tries, faults_.ports);
        for (const fabric::Try& each : all.tries) {
            faults_.was_tried[each.from] = true;
            if (!each.is_bad()) clear(each, found);
        }
        for (const Accused& each : accused) charge(each, *all.sources[each.telling]->break_off);
        check_other_breaks(all, found);
    }

    void finish() && { cables_.hand_over(faults_); }

private:
    bool ended_down(std::uint32_t port, std::size_t run) const {
        return std::ranges::any_of(cables_.device_of(port).visits, [&](const Visit& visit) {
            return visit.run == run && fact(*visit.facts, port_fact::state) == "down";
        });
    }

    /// A break with a port that has gone down says nothing of its partner.
    TriedTransfers tries_of_contact(const FabricPhase& phase) const {
        TriedTransfers all;
        for (const Transfer& each : phase.transfers) {
            const bool broke = each.break_off != nullptr;
            if (broke && ended_down(each.to, phase.run) && !ended_down(each.from, phase.run))
                continue;
            const bool by_itself = broke && ended_down(each.from, phase.run);
            const fabric::Try next =
                fabric::try_of_contact(each.from, by_itself ? each.from : each.to,
                                       each.round.number, !broke, each.round.is_alone());
            if (!cables_.is_spoilt_by_uplink(next, faults_)) all.add(next, each);
        }
        return all;
    }

    void clear(const fabric::Try& good, const fabric::Diagnosis& found) {
        rail_works_[layout_.places[good.from].rail] = true;
        faults_.has_passed[good.from] = faults_.has_passed[good.to] = true;
        if (faults_.ports.contains(good.from) && !found.blames(good.from))
            faults_.ports[good.from].clear();
        if (const Route route = std::minmax(good.from, good.to);
            faults_.routes.contains(route) && !found.pairs.contains(route))
            faults_.routes[route].clear();
    }

    /// Where no two ports get through, the rail may lead to no other node at all.
    void charge(const Accused& accused, const Link& link) {
        const bool rail_works = rail_works_[layout_.places[accused.end].rail];
        Charges& charges = faults_.ports[accused.end];
        if (rail_works && is_dead(link, accused.against))
            charges.findings = {dead_link(link, cables_.fault_of(accused), fleet_)};
        else
            charges.lacks = {note_on(link, fleet_)};
        if (!rail_works)
            context_.notes[{Topic::silent_rail}].names.insert(layout_.ports[accused.end].name);
    }

    /// Those that no port and no uplink explains.
    void check_other_breaks(const TriedTransfers& all, const fabric::Diagnosis& found) {
        for (std::size_t i = 0; i < all.tries.size(); ++i) {
            const fabric::Try& each = all.tries[i];
            if (!each.is_bad() || found.blames(each.from)) continue;
            const Link& link = *all.sources[i]->break_off;
            const bool is_explained =
                found.blames(each.to) || cables_.is_explained_by_uplink(each.from, each.to);
            if (found.unproven.contains(each.from) &&
                (!is_explained || !faults_.has_passed[each.from]))
                faults_.ports[each.from].lacks = {note_on(link, fleet_)};
            if (is_explained || each.from >= each.to) continue;
            const Route route(each.from, each.to);
            const auto lasting = found.pairs.find(route);
            if (lasting != found.pairs.end() && is_dead(link, lasting->second))
                faults_.routes[route].findings = {
                    dead_link(link, cables_.fault_of(route, lasting->second), fleet_)};
            else
                warn_of_break(route, link);
        }
    }

    void warn_of_break(Route route, const Link& link) {
        if (warned_.size() == most_passing_breaks || !warned_.insert(route).second) return;
        Finding finding = dead_link(link, cables_.fault_of(route, {}), fleet_);
        finding.rule = rule::broke_off;
        finding.level = Grade::warn;
        finding.cause = cause::broke_off;
        cables_.verdict_of(route).findings.push_back(std::move(finding));
    }

    Cables& cables_;
    const fabric::Layout& layout_;
    const Context& context_;
    const Fleet& fleet_;
    CableFaults faults_;
    std::vector<bool> rail_works_;
    std::set<Route> warned_;
};

}  // namespace

void check_dead_cables(Cables& cables, const Context& context) {
    ContactCheck check(cables, context);
    for (const FabricPhase& phase : cables.record().phases()) check.check(phase);
    std::move(check).finish();
}

}  // namespace shakedown::verdict
