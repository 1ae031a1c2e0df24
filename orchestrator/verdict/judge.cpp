#include <algorithm>
#include <map>
#include <set>

#include "model/suite_commands.hpp"
#include "orchestrator/fleet/coverage.hpp"
#include "orchestrator/fleet/suite_settings.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/verdict/assess.hpp"
#include "orchestrator/verdict/checks.hpp"
#include "orchestrator/verdict/completeness.hpp"

namespace shakedown::verdict {
namespace {

using NodeNames = std::set<std::string, hostlist::NaturalOrder>;

void append(std::vector<Finding>& findings, std::vector<Finding> more) {
    findings.insert(findings.end(), std::move_iterator(more.begin()),
                    std::move_iterator(more.end()));
}

/// Gives whether the figures call for a retest.
bool add_performance(Performance performance, bool health_check, SubjectVerdict& verdict) {
    // A disturbed figure proves nothing either way. A health check must expect to be disturbed.
    if (health_check) performance.disturbances.clear();
    for (const Cause cause : performance.disturbances)
        verdict.lacks.push_back({.topic = Topic::disturbed, .cause = cause});
    std::ranges::move(performance.lacks, std::back_inserter(verdict.lacks));
    const bool slow = has_failure(performance.findings);
    append(verdict.findings, std::move(performance.findings));
    verdict.cleared = std::move(performance.cleared);
    verdict.deviations = std::move(performance.deviations);
    return !performance.disturbances.empty() || slow;
}

/// Failures first, each followed by the other findings of its cause.
void order_by_cause(std::vector<Finding>& findings) {
    std::ranges::stable_sort(findings, std::greater{}, &Finding::level);
    for (auto next = findings.begin(); next != findings.end();) {
        const Cause cause = next->cause;
        next = std::stable_partition(
            next, findings.end(), [&](const Finding& finding) { return finding.cause == cause; });
    }
}

Grade grade_of(const SubjectVerdict& device) {
    if (has_failure(device.findings)) return Grade::fail;
    if (!device.lacks.empty()) return Grade::incomplete;
    return device.findings.empty() ? Grade::pass : Grade::warn;
}

void note_rules_without_effect(const Context& context, const Baseline& baseline) {
    const Rules& rules = context.rules;
    for (const auto& [name, severity] : rules.health)
        if (severity == Severity::off) context.notes[{Topic::rule_off}].names.emplace(name);
    if (rules.hardware == Severity::off)
        context.notes[{Topic::rule_off}].names.emplace(rule::hardware.name);
    for (const auto& tolerance : rules.metric_tolerances)
        if (std::ranges::none_of(context.fleet.metrics, [&](const auto& metric) {
                return selects(tolerance.pattern, metric.first);
            }))
            context.notes[{Topic::tolerance_unmatched}].names.insert(tolerance.pattern);
    if (baseline.references.empty())
        context.notes[{Topic::no_baseline}];
    else if (baseline.origin != Origin::measured)
        context.notes[{.topic = Topic::baseline_origin,
                       .name = std::string(name_of(baseline.origin))}];
}

void note_nothing_judged(const SubjectVerdict& own, Notes& notes) {
    Concerned& concerned = notes[{.topic = Topic::nothing_judged, .of = own.kind()}];
    if (own.is_device())
        ++concerned.devices;
    else if (own.kind() == SubjectKind::node)
        concerned.nodes.push_back(own.node);
    else
        concerned.names.insert(own.label());
}

void note_oddities(const Device& device, bool is_receiver, const SubjectVerdict& verdict,
                   const Context& context) {
    if (device.measured && verdict.deviations.empty() && !is_receiver)
        note_nothing_judged(verdict, context.notes);
    context.hardware.note_unjudged(device, context.notes);
    const auto elsewhere = [&](const Visit& visit) {
        return visit.run == device.visits.back().run && visit.node != device.visits.back().node;
    };
    if (std::ranges::any_of(device.visits, elsewhere))
        ++context.notes[{Topic::several_nodes}].devices;
}

void note_partial_suites(const Fleet& fleet, Notes& notes) {
    for (const RunInfo& run : fleet.runs)
        for (const std::string& pattern : run.suite.only)
            notes[{Topic::partial_suite}].names.insert(pattern);
}

/// A result's parameters do not show every setting: the size of a transfer, the length of a load.
void note_unlike_settings(const Fleet& fleet, Notes& notes) {
    std::map<std::string_view, std::string> first;
    for (const RunInfo& run : fleet.runs) {
        for (const Task& task : run.suite.tasks) {
            const std::string work = fleet::work_of(run, task.benchmark);
            if (first.try_emplace(task.benchmark, work).first->second != work)
                notes[{Topic::settings_differ}].names.insert(task.benchmark);
        }
    }
}

/// A retest skips the cluster's commands, so it could not clear what they found.
bool is_left_out_of_retests(const SubjectVerdict& own) {
    return own.kind() == SubjectKind::group && has_failure(own.findings) &&
           std::ranges::all_of(own.findings, [](const Finding& finding) {
               return is_site_metric(finding.figure.metric);
           });
}

}  // namespace

void conclude(Verdict& verdict) {
    std::ranges::stable_sort(verdict.missing, hostlist::NaturalOrder{}, &Gap::node);

    verdict.grade = Grade::pass;
    NodeNames exclude;
    NodeNames one_at_a_time;
    for (const Gap& missing : verdict.missing) {
        verdict.grade = Grade::incomplete;
        if (!missing.node.empty()) exclude.insert(missing.node);
    }
    for (std::size_t i = 0; i < verdict.size(); ++i) {
        SubjectVerdict& device = verdict.of(i);
        order_by_cause(device.findings);
        device.grade = grade_of(device);
        if (device.grade <= Grade::warn) continue;
        verdict.grade = std::max(verdict.grade, device.grade);
        if (device.is_in_node()) exclude.insert(device.node);
        if (std::ranges::count(device.lacks, cause::shared_uplink, &Note::cause) > 0)
            one_at_a_time.insert(device.node);
    }
    verdict.one_at_a_time.assign(one_at_a_time.begin(), one_at_a_time.end());
    verdict.exclude.assign(exclude.begin(), exclude.end());
}

Verdict judge(const Fleet& fleet, const Rules& rules, const Baseline& baseline,
              std::vector<Replacement> replacements) {
    Verdict verdict{.replacements = std::move(replacements)};
    const PeerSettings settings(fleet);
    const Peers peers(fleet, rules, baseline, verdict.notes);
    const HardwareLimits hardware(fleet);
    const Context context{fleet, rules, settings, verdict.notes, hardware};

    for (std::size_t i = 0; i < fleet.subject_count(); ++i) {
        const Device& each = fleet.subject(i);
        (i < fleet.devices.size() ? verdict.devices : verdict.subjects)
            .push_back({fleet.node_of(each).name, each.id, each.subject, each.measured});
    }
    check_runs_and_nodes(context, verdict);
    check_replacements(context, verdict);
    check_inventory(context, verdict);
    std::vector<bool> receives(fleet.subject_count());
    for (const Link& link : fleet.links) receives[link.to] = true;
    std::set<std::size_t> in_doubt;
    std::set<std::size_t> past_clearing;
    for (std::size_t i = 0; i < fleet.subject_count(); ++i) {
        const Device& device = fleet.subject(i);
        SubjectVerdict& own = verdict.of(i);
        if (check_results(i, context, own)) in_doubt.insert(i);
        if (!device.id.empty() && (!own.left_alone || device.measured))
            append(own.findings, check_health(device, context));
        Performance performance = check_performance(i, peers, context);
        const bool health_check = only_health_checked(device, fleet);
        if (health_check) {
            rules.soften_for_health_check(own.findings);
            rules.soften_for_health_check(performance.findings);
        }
        apply_waivers(context, i, own);
        if (has_failure(own.findings)) past_clearing.insert(i);
        if (add_performance(std::move(performance), health_check, own)) in_doubt.insert(i);
        note_oddities(device, receives[i], own, context);
    }
    check_hashes(context, verdict);
    check_full_power(context, verdict);
    in_doubt.merge(check_links(peers, context, verdict));
    check_fabric(peers, context, verdict);
    for (std::size_t i = 0; i < verdict.size(); ++i) apply_waivers(context, i, verdict.of(i));
    check_collectives(context, verdict, in_doubt);
    for (std::size_t i = fleet.devices.size(); i < verdict.size(); ++i)
        apply_waivers(context, i, verdict.of(i));
    NodeNames suspects;
    for (const std::size_t i : in_doubt)
        if (!past_clearing.contains(i) && !verdict.of(i).passes_by_waiver() &&
            !is_left_out_of_retests(verdict.of(i)))
            for (std::string& node : verdict.of(i).nodes_behind()) suspects.insert(std::move(node));
    check_limits_are_measured(context, verdict);
    check_baseline_is_used(baseline, peers, context, verdict);
    note_rules_without_effect(context, baseline);
    note_unused_waivers(verdict, rules);
    note_partial_suites(fleet, verdict.notes);
    note_unlike_settings(fleet, verdict.notes);

    conclude(verdict);
    hold_back_while_running(fleet, verdict);
    for (const Yardstick& yardstick : peers.yardsticks()) verdict.groups.push_back(yardstick.group);
    verdict.suspects.assign(suspects.begin(), suspects.end());
    return verdict;
}

std::vector<std::string> SubjectVerdict::nodes_behind() const {
    if (kind() == SubjectKind::group) return hostlist::expand(subject.members);
    return {node, subject.peer_node.empty() ? node : subject.peer_node};
}

std::size_t Verdict::count(Grade of_devices) const {
    return std::ranges::count_if(devices, [&](const SubjectVerdict& device) {
        return device.grade == of_devices && (device.grade != Grade::pass || !device.left_alone);
    });
}

ExitStatus Verdict::exit_status() const {
    if (grade == Grade::fail) return ExitStatus::failed;
    return grade == Grade::incomplete ? ExitStatus::incomplete : ExitStatus::done;
}

}  // namespace shakedown::verdict
