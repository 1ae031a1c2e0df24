#include "orchestrator/verdict/cables.hpp"

#include <algorithm>

namespace shakedown::verdict {

bool Cables::is_explained_by_uplink(std::uint32_t a, std::uint32_t b) const {
    return layout_.crosses(a, b) && (faulty_leaves_.contains(record_.leaf_of(a)) ||
                                     faulty_leaves_.contains(record_.leaf_of(b)));
}

bool Cables::is_spoilt_by_uplink(const fabric::Try& each, const CableFaults& earlier) const {
    if (!each.is_bad() || !earlier.has_passed[each.from] || !earlier.has_passed[each.to] ||
        !is_explained_by_uplink(each.from, each.to))
        return false;
    const auto fails_on_its_way = [&](const SubjectVerdict& own) {
        return own.subject.port == layout_.ports[each.from].name && has_failure(own.findings) &&
               (own.network_switch == record_.name_of_leaf(record_.leaf_of(each.from)) ||
                own.network_switch == record_.name_of_leaf(record_.leaf_of(each.to)));
    };
    return std::any_of(verdict_.subjects.begin() + std::ssize(fleet_.others),
                       verdict_.subjects.end(), fails_on_its_way);
}

LinkFault Cables::fault_of(const Accused& accused) const {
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

LinkFault Cables::fault_of(Route route, const fabric::Case& against) const {
    return {.part = LinkFault::Part::route,
            .owner = layout_.ports[route.first].node,
            .rails = {layout_.ports[route.first].name},
            .partners = {layout_.ports[route.second].node},
            .tries = against.repeats};
}

SubjectVerdict& Cables::verdict_of(Route route) {
    const fabric::Port& sender = layout_.ports[route.first];
    const fabric::Port& receiver = layout_.ports[route.second];
    return added_subject(sender.node, {sender.name, receiver.node, receiver.name});
}

SubjectVerdict& Cables::verdict_of_node(std::size_t node) {
    for (const Device& other : others_of_node(node, fleet_))
        if (other.subject_kind() == SubjectKind::node)
            return verdict_.subjects[&other - fleet_.others.data()];
    return added_subject(fleet_.nodes[node].name, {});
}

SubjectVerdict& Cables::added_subject(const std::string& node, const Subject& subject) {
    const auto known = std::find_if(
        verdict_.subjects.begin() + std::ssize(fleet_.others), verdict_.subjects.end(),
        [&](const SubjectVerdict& own) { return own.node == node && own.subject == subject; });
    if (known != verdict_.subjects.end()) return *known;
    return verdict_.subjects.emplace_back(SubjectVerdict{.node = node, .subject = subject});
}

std::optional<Cause> Cables::health_cause_of(std::uint32_t port) {
    for (const Finding& finding : verdict_of(port).findings)
        if (finding.level == Grade::fail && !finding.link && finding.rule != rule::wrong_answer)
            return finding.cause;
    return std::nullopt;
}

/// Whether partners that do well point to it, and its own health does not say why.
bool Cables::fails_without_cause(std::uint32_t port, const CableFaults& faults) {
    const auto charges = faults.ports.find(port);
    return charges != faults.ports.end() && has_failure(charges->second.findings) &&
           !charges->second.findings.front().link->or_partners && !health_cause_of(port);
}

/// One fault of a node is likelier than one in each of its cables.
void Cables::move_to_nodes(CableFaults& faults) {
    std::map<std::size_t, std::vector<std::uint32_t>> by_node;
    for (std::uint32_t port = 0; port < layout_.ports.size(); ++port)
        if (faults.was_tried[port]) by_node[device_of(port).node].push_back(port);
    for (const auto& [node, ports] : by_node) {
        if (ports.size() < 2 || !std::ranges::all_of(ports, [&](std::uint32_t port) {
                return fails_without_cause(port, faults);
            }))
            continue;
        for (Finding& finding : faults.ports[ports.front()].findings) {
            finding.link->part = LinkFault::Part::node;
            finding.cause = cause_of(*finding.link, false);
            for (std::size_t i = 1; i < ports.size(); ++i)
                finding.link->rails.push_back(layout_.ports[ports[i]].name);
            verdict_of_node(node).findings.push_back(std::move(finding));
        }
        for (const std::uint32_t port : ports) faults.ports.erase(port);
    }
}

void Cables::hand_over(CableFaults& faults) {
    move_to_nodes(faults);
    for (auto& [port, charges] : faults.ports) {
        const std::optional<Cause> known = health_cause_of(port);
        for (Finding& finding : charges.findings) finding.cause = known.value_or(finding.cause);
        if (known) charges.lacks.clear();
        charges.move_into(verdict_of(port));
    }
    for (auto& [route, charges] : faults.routes) charges.move_into(verdict_of(route));
}

}  // namespace shakedown::verdict
