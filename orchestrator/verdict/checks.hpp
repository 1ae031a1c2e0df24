#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "orchestrator/verdict/hardware.hpp"
#include "orchestrator/verdict/peer_settings.hpp"
#include "orchestrator/verdict/peers.hpp"
#include "orchestrator/verdict/rules.hpp"
#include "orchestrator/verdict/verdict.hpp"

/// The steps of judging, which judge.cpp puts together. Each has a source file of its own.
namespace shakedown::verdict {

/// What each part of the judging works with.
struct Context {
    const Fleet& fleet;
    const Rules& rules;
    const PeerSettings& settings;
    Notes& notes;
    const HardwareLimits& hardware;
};

/// It sees one node, and of that only the idle GPUs, so it cannot miss the rest.
bool is_health_check(const Fleet& fleet);

/// A limit with no figure to hold is not met. The figures themselves are check_performance's.
void check_limits_are_measured(const Context& context, Verdict& verdict);

/// A baseline that judges nothing is not met either.
void check_baseline_is_used(const Baseline& baseline, const Peers& peers, const Context& context,
                            Verdict& verdict);

/// Nodes and GPUs that are not there go to `missing`; a wrong model or fact fails its device.
void check_inventory(const Context& context, Verdict& verdict);

/// A serial number that is not on the delivery list fails its device, and one that no device has
/// is missing. A successor stands in for the GPU that it replaces.
void check_delivery(const Context& context, Verdict& verdict);

/// Each of `verdict.replacements` needs a successor that was tested as thoroughly, and a replaced
/// GPU that is still in the fleet fails.
void check_replacements(const Context& context, Verdict& verdict);

/// Marks the findings that a waiver covers. They warn, until it ends.
void apply_waivers(const Context& context, std::size_t subject, SubjectVerdict& verdict);
void note_unused_waivers(Verdict& verdict, const Rules& rules);

/// Grades each subject by its findings, and the whole by its subjects.
void conclude(Verdict& verdict);

/// Like devices that did the same work must have the same hash of it. One that is outvoted fails.
void check_hashes(const Context& context, Verdict& verdict);

/// Finds GPUs that run much hotter than their peers at the same power, and names that cause for
/// those that check_performance has found slower.
void check_full_power(const Context& context, Verdict& verdict);

/// Not so on a GH200, or beside a POWER9: there PCIe is narrow by design, and carries no data.
bool transfers_over_pcie(const Device& device);

/// The names of all the rules that a site can set under `health`.
std::vector<std::string_view> health_rule_names();

/// What a device's counters, events, telemetry and settings say against it. Errors and slowdown
/// count from every run, so that no retest clears them; settings are the latest. A rule that has
/// no data gives a note.
std::vector<Finding> check_health(const Device& device, const Context& context);

struct Performance {
    std::vector<Finding> findings;  // the worst first; one for each known cause and reference
    std::vector<Finding> cleared;
    std::vector<Deviation> deviations;
    std::set<Cause> disturbances;  // without which a figure would fail
    std::vector<Note> lacks;
};

/// Holds one subject's own figures against its peers, the baseline, the limits and its hardware.
Performance check_performance(std::size_t device, const Peers& peers, const Context& context);

/// The node must have as many ports up as the entry says.
void check_port_count(std::size_t node, const InventoryEntry& entry, const Context& context,
                      Verdict& verdict);

/// The health of ports, and the rounds between them. Uplinks, routes and nodes that are at fault
/// join `verdict.subjects`. All has been measured again already, so there are no suspects.
void check_fabric(const Peers& peers, const Context& context, Verdict& verdict);

/// Judges every other pair, and lays what is wrong on the smallest thing that explains it: an end,
/// or else the pair, which joins `verdict.subjects`. Gives those that a retest could clear, under
/// the index of Verdict::of.
std::set<std::size_t> check_links(const Peers& peers, const Context& context, Verdict& verdict);

/// After the others: lays what is wrong with groups on the node that explains it, and takes it off
/// them where a part has been named already. Groups that it relieves leave `in_doubt`.
void check_collectives(const Context& context, Verdict& verdict, std::set<std::size_t>& in_doubt);

}  // namespace shakedown::verdict
