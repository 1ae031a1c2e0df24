#include <algorithm>
#include <array>
#include <set>

#include "model/benchmark.hpp"
#include "orchestrator/verdict/checks.hpp"

namespace shakedown::verdict {
namespace {

/// Whether the subject, or either end of a pair, is the device.
bool involves_device(const std::string& name, std::size_t subject, const SubjectVerdict& own,
                     const Fleet& fleet) {
    if (own.is_device()) return names_device(name, fleet.subject(subject));
    return !own.device.empty() && std::ranges::any_of(fleet.devices, [&](const Device& device) {
        return (device.id == own.device || device.id == own.subject.peer) &&
               fleet.node_of(device).name == own.node && names_device(name, device);
    });
}

/// A link is either end's to waive, but one member does not speak for a whole group.
bool is_on_nodes(const std::vector<std::string>& nodes, const SubjectVerdict& own,
                 const Fleet& fleet) {
    const auto is_listed = [&](const std::string& node) {
        return lists_node(nodes, fleet.address_of(node));
    };
    return own.kind() == SubjectKind::group ? std::ranges::all_of(own.nodes_behind(), is_listed)
                                            : std::ranges::any_of(own.nodes_behind(), is_listed);
}

bool is_about(const Waiver& waiver, std::size_t subject, const SubjectVerdict& own,
              const Fleet& fleet) {
    const std::string& port = own.subject.port;
    if (!waiver.port.empty() && (port.empty() || !matches(waiver.port, port))) return false;
    if (!waiver.network_switch.empty() &&
        (own.network_switch.empty() || !matches(waiver.network_switch, own.network_switch)))
        return false;
    return (waiver.nodes.empty() || is_on_nodes(waiver.nodes, own, fleet)) &&
           (waiver.device.empty() || involves_device(waiver.device, subject, own, fleet));
}

/// A part that is slow with every partner has no telemetry to name the cause, but may have a
/// finding about its own link.
bool explains_slow_links(std::string_view accepted, const Finding& finding,
                         const SubjectVerdict& own) {
    constexpr auto of_links =
        words("pcie_width", "pcie_generation", "nvlinks", "nvlinks_down", "port_rate", "port_pcie");
    return (finding.cause.name == "every_link" || finding.cause.name == "slow_cable") &&
           std::ranges::count(of_links, accepted) > 0 &&
           std::ranges::count(own.findings, Rule{accepted}, &Finding::rule) > 0;
}

/// Who accepts a narrow link accepts the speed that it costs, but not a broken clause.
bool follows_from(const std::string& accepted, const Finding& finding, const SubjectVerdict& own) {
    constexpr std::array of_speed{rule::peers,    rule::two_groups, rule::noisy_tail,
                                  rule::baseline, rule::hardware,   rule::falling_load};
    return std::ranges::count(of_speed, finding.rule) > 0 &&
           (finding.cause.name == accepted || finding.cause.name == "other_" + accepted ||
            explains_slow_links(accepted, finding, own));
}

bool waives(const Waiver& waiver, const Finding& finding, const std::string& metric,
            const SubjectVerdict& own) {
    // Which of these two a slow figure gets depends on how many others are slow.
    const bool by_rule = finding.rule.name == waiver.rule ||
                         (finding.rule == rule::two_groups && waiver.rule == rule::peers.name);
    return (by_rule || follows_from(waiver.rule, finding, own)) &&
           (waiver.clause.empty() || waiver.clause == finding.clause) &&
           (waiver.metric.empty() || selects(waiver.metric, metric));
}

/// A finding speaks for several figures, and is waived for as long as all of them are. `waivers`
/// come with the longest first.
const Waiver* waiver_of(const Finding& finding, const std::vector<const Waiver*>& waivers,
                        const SubjectVerdict& own, const Fleet& fleet) {
    std::set<std::string> metrics{finding.figure.metric};
    for (const QuantityId id : finding.also) metrics.insert(fleet.quantities[id].metric);
    auto first_to_end = waivers.begin();
    for (const std::string& metric : metrics)
        first_to_end =
            std::max(first_to_end, std::ranges::find_if(waivers, [&](const Waiver* each) {
                         return waives(*each, finding, metric, own);
                     }));
    return first_to_end == waivers.end() ? nullptr : *first_to_end;
}

}  // namespace

void apply_waivers(const Context& context, std::size_t subject, SubjectVerdict& verdict) {
    if (verdict.findings.empty()) return;
    const Rules& rules = context.rules;
    std::vector<const Waiver*> waivers;
    for (const Waiver& waiver : rules.waivers)
        if (is_about(waiver, subject, verdict, context.fleet)) waivers.push_back(&waiver);
    if (waivers.empty()) return;
    std::ranges::stable_sort(waivers, std::greater{}, &Waiver::until);

    for (Finding& finding : verdict.findings) {
        const Waiver* waiver = waiver_of(finding, waivers, verdict, context.fleet);
        if (waiver == nullptr) continue;
        finding.waiver = {static_cast<std::size_t>(waiver - rules.waivers.data()), waiver->reason,
                          waiver->until, waiver->has_ended(rules.now)};
        if (finding.is_waived()) finding.level = Grade::warn;
    }
    if (!has_failure(verdict.findings))
        for (Deviation& deviation : verdict.deviations)
            deviation.grade = std::min(deviation.grade, Grade::warn);
}

void note_unused_waivers(Verdict& verdict, const Rules& rules) {
    std::vector<bool> used(rules.waivers.size());
    for (std::size_t i = 0; i < verdict.size(); ++i)
        for (const Finding& finding : verdict.of(i).findings)
            if (finding.waiver) used[finding.waiver->number] = true;
    for (std::size_t i = 0; i < used.size(); ++i)
        if (!used[i]) verdict.notes[{Topic::waiver_unused}].names.insert(rules.waivers[i].place);
}

}  // namespace shakedown::verdict
