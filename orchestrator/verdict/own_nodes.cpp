#include <algorithm>
#include <set>

#include "orchestrator/fleet/removal.hpp"
#include "orchestrator/verdict/assess.hpp"
#include "orchestrator/verdict/checks.hpp"
#include "orchestrator/verdict/completeness.hpp"

namespace shakedown::verdict {
namespace {

/// By the whole fleet's names for them.
std::set<std::string> nodes_of_retest(const Fleet& retest, const Fleet& fleet) {
    const auto is_its_run = [&](std::size_t run) {
        return std::ranges::count(retest.runs, fleet.runs[run].id, &RunInfo::id) > 0;
    };
    std::set<std::string> own;
    for (const auto& [node, runs] : fleet.runs_of_node)
        if (std::ranges::any_of(runs, is_its_run)) own.insert(node);
    return own;
}

}  // namespace

void narrow_to_retest(const Fleet& retest, Fleet& fleet, Verdict& verdict) {
    const std::set<std::string> own = nodes_of_retest(retest, fleet);
    const auto is_other = [&](const std::string& node) { return !own.contains(node); };
    const auto was_found_in_retest = [&](const Finding& finding) {
        return std::ranges::count(retest.runs, finding.run_id, &RunInfo::id) > 0;
    };

    std::vector<bool> removed(fleet.subject_count());
    Verdict narrowed;
    for (std::size_t i = 0; i < verdict.size(); ++i) {
        SubjectVerdict& each = verdict.of(i);
        const bool is_in_fleet = i < removed.size();
        const bool stays =
            std::ranges::none_of(each.nodes_behind(), is_other) ||
            (!is_in_fleet && std::ranges::any_of(each.findings, was_found_in_retest));
        if (is_in_fleet) removed[i] = !stays;
        if (stays)
            (i < verdict.devices.size() ? narrowed.devices : narrowed.subjects)
                .push_back(std::move(each));
    }
    verdict.devices = std::move(narrowed.devices);
    verdict.subjects = std::move(narrowed.subjects);
    fleet::remove_subjects(fleet, removed);
    fleet::keep_nodes(fleet, own);

    std::erase_if(verdict.missing,
                  [&](const Gap& gap) { return !gap.node.empty() && is_other(gap.node); });
    std::erase_if(verdict.replacements, [&](const Replacement& r) { return is_other(r.node); });
    std::erase_if(verdict.suspects, is_other);
    for (auto note = verdict.notes.begin(); note != verdict.notes.end();) {
        std::vector<std::string>& nodes = note->second.nodes;
        note = std::erase_if(nodes, is_other) > 0 && nodes.empty() ? verdict.notes.erase(note)
                                                                   : std::next(note);
    }
    verdict.notes[{Topic::own_nodes_only}];
    conclude(verdict);
    hold_back_while_running(fleet, verdict);
}

}  // namespace shakedown::verdict
