#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "orchestrator/verdict/charges.hpp"
#include "orchestrator/verdict/fabric_checks.hpp"
#include "orchestrator/verdict/port_bar.hpp"

namespace shakedown::verdict {
namespace {

using Part = LinkFault::Part;
using Route = std::pair<std::uint32_t, std::uint32_t>;

/// A whole round may break off once. The verdict is settled long before.
constexpr std::size_t most_passing_breaks = 1000;

/// The tries of one phase, each with the transfer that it stands for.
struct TriedTransfers {
    std::vector<fabric::Try> tries;
    std::vector<const Transfer*> sources;

    void add(const fabric::Try& next, const Transfer& source) {
        tries.push_back(next);
        sources.push_back(&source);
    }
};

/// All that stands for one kind of fault: no contact, or one quantity's figures.
struct CableFaults {
    explicit CableFaults(std::size_t count) : was_tried(count), has_passed(count) {}

    ChargesByEnd ports;
    std::map<Route, Charges> routes;
    std::vector<bool> was_tried;
    std::vector<bool> has_passed;
};

class CableCheck {
public:
    CableCheck(const FabricRecord& record, const std::set<std::uint32_t>& faulty_leaves,
               const Context& context, Verdict& verdict)
        : record_(record),
          layout_(record.layout()),
          count_(layout_.ports.size()),
          faulty_leaves_(faulty_leaves),
          context_(context),
          fleet_(context.fleet),
          verdict_(verdict) {}

    void check_contact() {
        CableFaults faults(count_);
        for (const FabricPhase& phase : record_.phases()) check_contact(phase, faults);
        hand_over(faults);
    }

    void check_speed(const Link& example, const Peers& peers) {
        std::vector<PortBar> bars;
        bars.reserve(count_);
        for (std::uint32_t port = 0; port < count_; ++port)
            bars.emplace_back(record_.subject_of(port), example, peers, context_);
        CableFaults faults(count_);
        for (const FabricPhase& phase : record_.phases()) check_speed(phase, example, bars, faults);
        for (const auto& [port, charges] : faults.ports)
            for (Deviation& deviation : verdict_of(port).deviations)
                for (const Finding& finding : charges.findings)
                    if (deviation.quantity == example.quantity)
                        deviation.grade = std::max(deviation.grade, finding.level);
        hand_over(faults);
    }

private:
    const Device& device_of(std::uint32_t port) const {
        return fleet_.subject(record_.subject_of(port));
    }

    SubjectVerdict& verdict_of(std::uint32_t port) { return verdict_.of(record_.subject_of(port)); }

    bool is_explained_by_uplink(std::uint32_t a, std::uint32_t b) const {
        return layout_.crosses(a, b) && (faulty_leaves_.contains(record_.leaf_of(a)) ||
                                         faulty_leaves_.contains(record_.leaf_of(b)));
    }

    LinkFault fault_of(const Accused& accused) const {
        const fabric::Port& port = layout_.ports[accused.end];
        LinkFault fault{.owner = port.node,
                        .rails = {port.name},
                        .tries = accused.against.repeats,
                        .way = accused.way,
                        .or_partners = accused.or_partners};
        for (const std::uint32_t other : accused.partners)
            if (other != accused.end) fault.partners.push_back(layout_.ports[other].node);
        if (std::ranges::all_of(accused.partners,
                                [&](auto other) { return layout_.crosses(accused.end, other); }))
            fault.or_leaf = record_.name_of_leaf(record_.leaf_of(accused.end));
        return fault;
    }

    LinkFault fault_of(Route route, const fabric::Case& against) const {
        return {.part = Part::route,
                .owner = layout_.ports[route.first].node,
                .rails = {layout_.ports[route.first].name},
                .partners = {layout_.ports[route.second].node},
                .tries = against.repeats};
    }

    bool ended_down(std::uint32_t port, std::size_t run) const {
        return std::ranges::any_of(device_of(port).visits, [&](const Visit& visit) {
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
            all.add(fabric::try_of_contact(each.from, by_itself ? each.from : each.to,
                                           each.round.number, !broke, each.round.is_alone()),
                    each);
        }
        return all;
    }

    void check_contact(const FabricPhase& phase, CableFaults& faults) {
        const TriedTransfers all = tries_of_contact(phase);
        fabric::Diagnosis found = diagnose(all.tries, count_);
        const std::vector<Accused> accused = accused_in(found, all.tries, faults.ports);
        std::vector<bool> rail_works(layout_.rails.size());
        for (const fabric::Try& each : all.tries) {
            faults.was_tried[each.from] = true;
            if (each.is_bad()) continue;
            rail_works[layout_.places[each.from].rail] = true;
            faults.has_passed[each.from] = faults.has_passed[each.to] = true;
            if (faults.ports.contains(each.from) && !found.blames(each.from))
                faults.ports[each.from].clear();
            if (const Route route = std::minmax(each.from, each.to);
                faults.routes.contains(route) && !found.pairs.contains(route))
                faults.routes[route].clear();
        }
        for (const Accused& each : accused) {
            const Link& link = *all.sources[each.telling]->break_off;
            // Where no two ports get through, the rail may lead to no other node at all.
            if (link.status == Status::timeout && rail_works[layout_.places[each.end].rail] &&
                each.against.repeats >= fabric::tries_when_silent)
                faults.ports[each.end].findings = {dead_link(link, fault_of(each), fleet_)};
            else
                faults.ports[each.end].lacks = {note_on(link, fleet_)};
            if (!rail_works[layout_.places[each.end].rail])
                context_.notes[{Topic::silent_rail}].names.insert(layout_.ports[each.end].name);
        }
        check_other_breaks(all, found, faults);
    }

    /// Those that no port and no uplink explains.
    void check_other_breaks(const TriedTransfers& all, const fabric::Diagnosis& found,
                            CableFaults& faults) {
        for (std::size_t i = 0; i < all.tries.size(); ++i) {
            const fabric::Try& each = all.tries[i];
            if (!each.is_bad() || found.blames(each.from)) continue;
            const Link& link = *all.sources[i]->break_off;
            const bool is_explained =
                found.blames(each.to) || is_explained_by_uplink(each.from, each.to);
            if (found.unproven.contains(each.from) &&
                (!is_explained || !faults.has_passed[each.from]))
                faults.ports[each.from].lacks = {note_on(link, fleet_)};
            if (is_explained || each.from >= each.to) continue;
            const Route route(each.from, each.to);
            const auto lasting = found.pairs.find(route);
            if (lasting != found.pairs.end() && link.status == Status::timeout &&
                lasting->second.repeats >= fabric::tries_when_silent)
                faults.routes[route].findings = {
                    dead_link(link, fault_of(route, lasting->second), fleet_)};
            else
                warn_of_break(route, link);
        }
    }

    void warn_of_break(Route route, const Link& link) {
        if (warned_.size() == most_passing_breaks || !warned_.insert(route).second) return;
        Finding finding = dead_link(link, fault_of(route, {}), fleet_);
        finding.rule = rule::broke_off;
        finding.level = Grade::warn;
        finding.cause = cause::broke_off;
        verdict_of(route).findings.push_back(std::move(finding));
    }

    /// A pair can be held only to what its weaker port should reach.
    TriedTransfers tries_of_speed(const FabricPhase& phase, const Link& example,
                                  const std::vector<PortBar>& bars, Grade level) const {
        const bool is_latency = fleet_.quantities[example.quantity].better == Better::lower;
        TriedTransfers all;
        for (const Transfer& each : phase.transfers) {
            const Link* link = each.like(example);
            const PortBar& sender = bars[each.from];
            if (link == nullptr || each.round.purpose == Purpose::uplinks || !sender.is_set())
                continue;
            const PortBar& receiver = bars[each.to].is_set() ? bars[each.to] : sender;
            const double needed =
                is_latency && !layout_.has_known_latency(each.from, each.to)
                    ? std::min(sender.needed_by_limits(), receiver.needed_by_limits())
                    : std::min(sender.needed(level), receiver.needed(level));
            all.add(
                {each.from, each.to, sender.score_of(link->value), needed, each.round.is_alone()},
                each);
        }
        return all;
    }

    std::vector<Finding> findings_on(const Transfer& transfer, const PortBar& bar,
                                     const Link& example, const LinkFault& fault) const {
        const Link& link = *transfer.like(example);
        std::vector<Finding> findings = bar.findings_for(link.value);
        for (Finding& finding : findings) {
            finding.run_id = fleet_.runs[link.run].id;
            finding.cause = cause_of(fault.part, false);
            finding.link = fault;
        }
        return findings;
    }

    void charge_port(const Accused& accused, const TriedTransfers& all, const Link& example,
                     const std::vector<PortBar>& bars, Charges& charges) const {
        const Transfer& transfer = *all.sources[accused.telling];
        const PortBar& bar = bars[bars[accused.end].is_set() ? accused.end : transfer.from];
        std::vector<Finding> findings = findings_on(transfer, bar, example, fault_of(accused));
        // The planner repeats whatever its peers find slow, so here it was cut short.
        const auto is_unconfirmed = [&](const Finding& finding) {
            return finding.rule == rule::peers && accused.against.repeats < 2;
        };
        const bool would_fail = has_failure(findings);
        std::erase_if(findings, is_unconfirmed);
        if (would_fail && !has_failure(findings))
            charges.lacks = {unconfirmed(example)};
        else if (would_fail || !has_failure(charges.findings))
            charges.findings = std::move(findings);
    }

    Note unconfirmed(const Link& example) const {
        return {.topic = Topic::unconfirmed, .figure = fleet_.quantities[example.quantity]};
    }

    void clear_ports(const TriedTransfers& all, const std::vector<PortBar>& bars,
                     CableFaults& faults) const {
        const std::vector<double> proven = proven_by(all.tries, count_);
        for (std::uint32_t port = 0; port < count_; ++port) {
            if (!has_value(proven[port])) continue;
            faults.was_tried[port] = true;
            if (proven[port] < bars[port].needed(Grade::fail)) continue;
            faults.has_passed[port] = true;
            if (faults.ports.contains(port))
                faults.ports[port].clear(bars[port].value_of(proven[port]));
        }
    }

    void check_speed(const FabricPhase& phase, const Link& example,
                     const std::vector<PortBar>& bars, CableFaults& faults) {
        const TriedTransfers all = tries_of_speed(phase, example, bars, Grade::fail);
        fabric::Diagnosis failed = diagnose(all.tries, count_);
        const std::vector<Accused> accused = accused_in(failed, all.tries, faults.ports);
        clear_ports(all, bars, faults);
        for (const Accused& each : accused)
            charge_port(each, all, example, bars, faults.ports[each.end]);
        for (const auto& [port, against] : failed.unproven)
            if (!faults.has_passed[port]) faults.ports[port].lacks = {unconfirmed(example)};
        check_slow_routes(all, failed, example, bars, faults);

        const TriedTransfers near = tries_of_speed(phase, example, bars, Grade::warn);
        fabric::Diagnosis warned = diagnose(near.tries, count_);
        for (const Accused& each : accused_in(warned, near.tries, faults.ports))
            if (!failed.blames(each.end) && !failed.unproven.contains(each.end))
                charge_port(each, near, example, bars, faults.ports[each.end]);
    }

    void check_slow_routes(const TriedTransfers& all, const fabric::Diagnosis& found,
                           const Link& example, const std::vector<PortBar>& bars,
                           CableFaults& faults) const {
        for (const fabric::Try& each : all.tries)
            if (const auto known = faults.routes.find({each.from, each.to});
                known != faults.routes.end() && !each.is_bad())
                known->second.clear(bars[each.from].value_of(each.reached));
        for (const auto& [route, against] : found.pairs) {
            if (against.repeats < fabric::tries_when_slow ||
                is_explained_by_uplink(route.first, route.second))
                continue;
            const std::size_t best = std::ranges::max(
                against.tries, {}, [&](std::size_t i) { return all.tries[i].reached; });
            faults.routes[route].findings = findings_on(*all.sources[best], bars[route.first],
                                                        example, fault_of(route, against));
        }
    }

    SubjectVerdict& verdict_of(Route route) {
        const fabric::Port& sender = layout_.ports[route.first];
        const fabric::Port& receiver = layout_.ports[route.second];
        return added_subject(sender.node, {sender.name, receiver.node, receiver.name});
    }

    SubjectVerdict& verdict_of_node(std::size_t node) {
        for (const Device& other : others_of_node(node, fleet_))
            if (other.subject_kind() == SubjectKind::node)
                return verdict_.subjects[&other - fleet_.others.data()];
        return added_subject(fleet_.nodes[node].name, {});
    }

    SubjectVerdict& added_subject(const std::string& node, const Subject& subject) {
        const auto known = std::find_if(
            verdict_.subjects.begin() + std::ssize(fleet_.others), verdict_.subjects.end(),
            [&](const SubjectVerdict& own) { return own.node == node && own.subject == subject; });
        if (known != verdict_.subjects.end()) return *known;
        return verdict_.subjects.emplace_back(SubjectVerdict{.node = node, .subject = subject});
    }

    /// Whether partners that do well point to it, and its own health does not say why.
    bool fails_without_cause(std::uint32_t port, const CableFaults& faults) {
        const auto charges = faults.ports.find(port);
        return charges != faults.ports.end() && has_failure(charges->second.findings) &&
               !charges->second.findings.front().link->or_partners && !health_cause_of(port);
    }

    std::optional<Cause> health_cause_of(std::uint32_t port) {
        for (const Finding& finding : verdict_of(port).findings)
            if (finding.level == Grade::fail && !finding.link && finding.rule != rule::wrong_answer)
                return finding.cause;
        return std::nullopt;
    }

    /// One fault of a node is likelier than one in each of its cables.
    void move_to_nodes(CableFaults& faults) {
        std::map<std::size_t, std::vector<std::uint32_t>> by_node;
        for (std::uint32_t port = 0; port < count_; ++port)
            if (faults.was_tried[port]) by_node[device_of(port).node].push_back(port);
        for (const auto& [node, ports] : by_node) {
            if (ports.size() < 2 || !std::ranges::all_of(ports, [&](std::uint32_t port) {
                    return fails_without_cause(port, faults);
                }))
                continue;
            for (Finding& finding : faults.ports[ports.front()].findings) {
                finding.link->part = Part::node;
                finding.cause = cause_of(Part::node, false);
                for (std::size_t i = 1; i < ports.size(); ++i)
                    finding.link->rails.push_back(layout_.ports[ports[i]].name);
                verdict_of_node(node).findings.push_back(std::move(finding));
            }
            for (const std::uint32_t port : ports) faults.ports.erase(port);
        }
    }

    void hand_over(CableFaults& faults) {
        move_to_nodes(faults);
        for (auto& [port, charges] : faults.ports) {
            const std::optional<Cause> known = health_cause_of(port);
            for (Finding& finding : charges.findings) finding.cause = known.value_or(finding.cause);
            if (known) charges.lacks.clear();
            charges.move_into(verdict_of(port));
        }
        for (auto& [route, charges] : faults.routes) charges.move_into(verdict_of(route));
    }

    const FabricRecord& record_;
    const fabric::Layout& layout_;
    std::size_t count_;
    const std::set<std::uint32_t>& faulty_leaves_;
    const Context& context_;
    const Fleet& fleet_;
    Verdict& verdict_;
    std::set<Route> warned_;
};

}  // namespace

void check_cables(const FabricRecord& record, const std::set<std::uint32_t>& faulty_leaves,
                  const Peers& peers, const Context& context, Verdict& verdict) {
    CableCheck check(record, faulty_leaves, context, verdict);
    check.check_contact();
    for (const Link* example : record.examples()) check.check_speed(*example, peers);
}

}  // namespace shakedown::verdict
