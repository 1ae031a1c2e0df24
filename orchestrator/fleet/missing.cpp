#include "orchestrator/fleet/missing.hpp"

#include <algorithm>
#include <span>

#include "model/fabric_run.hpp"
#include "model/suite_commands.hpp"
#include "orchestrator/fleet/coverage.hpp"
#include "orchestrator/fleet/links.hpp"
#include "orchestrator/fleet/peer_gaps.hpp"

namespace shakedown::fleet {
namespace {

/// The most GPUs that the run's manifest or report expects of the node.
std::uint64_t expected_gpus(std::span<const NodeSummary> summaries, std::size_t run) {
    std::uint64_t gpus = 0;
    for (const NodeSummary& summary : summaries)
        if (summary.run == run) gpus = std::max(gpus, summary.node.gpus.value_or(0));
    return gpus;
}

std::vector<Absence> gaps_in_report(const NodeSummary& summary, std::uint64_t expected,
                                    const RunInfo& run) {
    const std::string& node = summary.node.name;
    std::vector<Absence> gaps = summary.recorded.gaps;
    if (leaves_devices_out(run.suite)) {
        // The cluster's commands can make the report of a node that never answered.
        if (summary.host.empty())
            gaps.push_back({.kind = Absence::Kind::no_report, .node = node, .resumable = true});
        return gaps;
    }

    // A table, or a suite without back ends, may be about nodes and ports alone.
    const bool may_have_none =
        needs_no_device(run) ||
        (summary.has_others && (run.origin == Origin::imported || run.suite.backends.empty()));
    if (summary.devices >= std::max<std::uint64_t>(expected, may_have_none ? 0 : 1)) return gaps;

    for (Absence& gap : gaps) gap.resumable = true;
    if (!is_idle_only(run) && (expected > 0 || gaps.empty()))
        gaps.push_back(
            {.kind = expected > 0 ? Absence::Kind::too_few_gpus : Absence::Kind::no_device,
             .node = node,
             .found = summary.devices,
             .expected = expected,
             .resumable = true});
    return gaps;
}

std::vector<Absence> gaps_in_run(const NodeSummary& summary, std::span<const NodeSummary> summaries,
                                 const RunInfo& run) {
    const std::uint64_t expected = expected_gpus(summaries, summary.run);
    if (summary.kind == NodeSummary::Kind::reported) return gaps_in_report(summary, expected, run);
    const std::uint64_t owed = run.suite.backends.empty() ? 0 : expected;
    if (summary.kind == NodeSummary::Kind::expected) {
        if (!is_unreported(summary, summaries)) return {};
        const bool is_first = summary.run == summaries.front().run;
        return {
            Absence{.kind = is_first ? Absence::Kind::no_report : Absence::Kind::no_later_report,
                    .node = summary.node.name,
                    .expected = is_first ? owed : 0,
                    .resumable = true}};
    }
    std::vector<Absence> gaps = summary.recorded.gaps;
    for (Absence& gap : gaps) gap.expected = owed;
    return gaps;
}

bool is_made_up(const NodeSummary& summary, std::span<const NodeSummary> summaries,
                const std::vector<RunInfo>& runs) {
    // A damaged report may have held a wrong answer, which no later run could clear.
    if (summary.kind == NodeSummary::Kind::damaged) return false;
    const std::uint64_t expected = expected_gpus(summaries, summary.run);
    return std::ranges::any_of(summaries, [&](const NodeSummary& later) {
        // Its owner may have moved a report away, but no job's own retest was run for that.
        if (summary.kind == NodeSummary::Kind::lost && later.in_retest) return false;
        return later.run > summary.run && later.kind == NodeSummary::Kind::reported &&
               later.devices >= expected && covers(runs[later.run], runs[summary.run]);
    });
}

void add_node(Missing& missing, std::span<const NodeSummary> summaries, const Fleet& fleet) {
    std::set<Absence> said;
    for (const NodeSummary& summary : summaries) {
        for (const Absence& note : summary.recorded.notes)
            if (said.insert(note).second) missing.notes.push_back(note);
    }
    said.clear();
    for (const NodeSummary& summary : summaries) {
        const std::vector<Absence> gaps = gaps_in_run(summary, summaries, fleet.runs[summary.run]);
        if (gaps.empty() || is_made_up(summary, summaries, fleet.runs)) continue;
        for (const Absence& gap : gaps)
            if (said.insert(gap).second) missing.gaps.push_back(gap);
    }
}

/// The first node's report tells of the cluster's commands. Without it they are missing still, when
/// a retest has made up for that node.
void add_cluster_commands(Missing& missing, const Fleet& fleet) {
    for (std::size_t run = 0; run < fleet.runs.size(); ++run) {
        for (const SiteCommand& command : fleet.runs[run].suite.commands) {
            const auto tells_of_it = [&](const Device& group) {
                return !group.subject.members.empty() &&
                       std::ranges::any_of(group.visits, [&](const Visit& visit) {
                           return visit.run >= run &&
                                  std::ranges::any_of(
                                      fleet.runs[visit.run].suite.commands,
                                      [&](const auto& its) { return its.does_work_of(command); });
                       });
            };
            if (command.scope == CommandScope::cluster &&
                std::ranges::none_of(fleet.others, tells_of_it))
                missing.gaps.push_back(
                    {.kind = Absence::Kind::cluster_command, .reason = command.name});
        }
    }
}

void add_links(Missing& missing, const Fleet& fleet) {
    const std::vector<bool> odd = oddly_unsupported_links(fleet);
    const std::vector<bool> made_up = made_up_in_later_rounds(fleet);
    std::map<std::tuple<bool, Status, QuantityId, std::uint32_t>, Absence> by_cause;
    for (std::size_t i = 0; i < fleet.links.size(); ++i) {
        const Link& link = fleet.links[i];
        if (link.status == Status::ok || made_up[i]) continue;
        const bool is_gap = link.status != Status::unsupported || odd[i];
        Absence& pairs = by_cause[{is_gap, link.status, link.quantity, link.reason}];
        if (pairs.links.empty())
            pairs = {.kind = Absence::Kind::links,
                     .status = link.status,
                     .quantities = {link.quantity},
                     .reason = fleet.link_reasons[link.reason]};
        pairs.links.push_back(i);
    }
    for (auto& [cause, pairs] : by_cause)
        (std::get<bool>(cause) ? missing.gaps : missing.notes).push_back(std::move(pairs));
}

/// Whether it has no figure in some run, for no reason, and no other run stands in for that one.
bool stays_blank(const Device& device, const Fleet& fleet) {
    return std::ranges::any_of(device.visits, [&](const Visit& visit) {
        return visit.blank && std::ranges::none_of(device.visits, [&](const Visit& other) {
                   return other.measured && covers(fleet.runs[other.run], fleet.runs[visit.run]);
               });
    });
}

Absence absence_by_state(const Device& device) {
    const auto was_cut_off = [](const Shortfall& each) {
        return each.interrupted && !each.made_up;
    };
    return {.kind = Absence::Kind::state,
            .run = device.visits[device.state_visit].run,
            .status =
                device.state == DeviceState::wrong_answer ? Status::wrong_answer : Status::not_run,
            .reason = device.reason,
            .resumable = std::ranges::any_of(device.shortfalls, was_cut_off)};
}

void add_subject(Missing& missing, std::size_t subject, const PeerGaps& beside_peers,
                 const Fleet& fleet) {
    const Device& device = fleet.subject(subject);
    const auto add = [&](std::vector<Absence>& list, Absence absence) {
        absence.node = fleet.node_of(device).name;
        absence.subject = subject;
        list.push_back(std::move(absence));
    };

    // A health check does not miss a GPU that was busy.
    const bool left_alone = may_be_in_use(device.state) && only_health_checked(device, fleet);
    const bool is_unusable = device.state != DeviceState::ready && !left_alone;
    const bool state_says_all = is_unusable && !device.measured;
    if (device.state != DeviceState::ready)
        add(left_alone ? missing.notes : missing.gaps, absence_by_state(device));

    for (const Shortfall& shortfall : device.shortfalls) {
        if (shortfall.made_up || (state_says_all && shortfall.status == Status::not_run)) continue;
        Absence gap{.kind = Absence::Kind::results,
                    .run = device.visits[shortfall.visit].run,
                    .status = shortfall.status,
                    .reason = shortfall.reason,
                    .resumable = shortfall.interrupted};
        Absence note = gap;
        for (const QuantityId id : shortfall.quantities) {
            const bool is_owed = shortfall.status != Status::unsupported ||
                                 std::ranges::binary_search(beside_peers.unsupported, id);
            (is_owed ? gap : note).quantities.push_back(id);
        }
        if (!gap.quantities.empty()) add(missing.gaps, std::move(gap));
        if (!note.quantities.empty()) add(missing.notes, std::move(note));
    }
    if (!is_unusable && stays_blank(device, fleet))
        add(missing.gaps, {.kind = Absence::Kind::nothing_measured});
    if (!beside_peers.no_rows.empty())
        add(missing.gaps, {.kind = Absence::Kind::no_rows, .quantities = beside_peers.no_rows});
}

}  // namespace

bool is_unreported(const NodeSummary& summary, std::span<const NodeSummary> all) {
    return std::ranges::none_of(all, [&](const NodeSummary& other) {
        return other.run == summary.run && other.kind != NodeSummary::Kind::expected;
    });
}

bool Missing::is_running() const {
    return std::ranges::count(gaps, Absence::Kind::running, &Absence::kind) > 0;
}

Missing what_is_missing(const Fleet& fleet, const NodeSummaries& nodes, Missing of_no_node) {
    Missing missing = std::move(of_no_node);
    for (const auto& [name, summaries] : nodes) add_node(missing, summaries, fleet);
    if (fleet.nodes.empty() && missing.gaps.empty())
        missing.gaps.push_back({.kind = Absence::Kind::no_report});
    const auto has_outcome = [](const Device& each) {
        return each.measured ||
               std::ranges::count(each.shortfalls, Status::failed, &Shortfall::status) > 0;
    };
    if (fleet.devices.empty() && !fleet.others.empty() &&
        std::ranges::none_of(fleet.others, has_outcome))
        missing.gaps.push_back({.kind = Absence::Kind::nothing_measured});
    add_cluster_commands(missing, fleet);
    add_links(missing, fleet);

    // Nodes that are at work are not missing, and `running` keeps the runs incomplete.
    if (missing.is_running())
        std::erase_if(missing.gaps, [](const Absence& gap) {
            return gap.kind == Absence::Kind::no_report ||
                   gap.kind == Absence::Kind::no_later_report;
        });

    const std::vector<PeerGaps> beside_peers = gaps_beside_peers(fleet);
    for (std::size_t i = 0; i < fleet.subject_count(); ++i)
        add_subject(missing, i, beside_peers[i], fleet);
    // No device owed a figure, so nothing above has missed one.
    if (missing.gaps.empty() && std::ranges::all_of(fleet.runs, needs_no_device) &&
        std::ranges::none_of(fleet.others, &Device::measured) &&
        std::ranges::none_of(fleet.devices, &Device::measured))
        missing.gaps.push_back({.kind = Absence::Kind::nothing_measured});
    return missing;
}

std::vector<std::string> nodes_to_resume(const Fleet& fleet) {
    std::set<std::string> nodes;
    for (const Absence& gap : fleet.missing.gaps) {
        if (gap.resumable) nodes.insert(gap.node);
        for (const std::size_t i : gap.links)
            if (const Link& link = fleet.links[i]; link.interrupted)
                nodes.insert(fleet.node_of(fleet.subject(link.from)).name);
    }
    return {nodes.begin(), nodes.end()};
}

}  // namespace shakedown::fleet
