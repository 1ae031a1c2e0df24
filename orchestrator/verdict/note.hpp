#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/verdict/cause.hpp"
#include "orchestrator/verdict/vocabulary.hpp"

/// What a verdict could not judge, as data. text/notes.cpp puts it into words.
namespace shakedown::verdict {

// clang-format off
enum class Topic {
    recorded,  // in a report or a manifest, as text
    // Nodes
    no_node_report, no_later_report, gpus_not_found, no_device, loose_reports, ambiguous_node,
    // Results and devices
    result, resume, unsupported, oddly_unsupported, no_row, nothing_measured, disturbed,
    device_state, left_alone, no_report, pairs_unsupported, pairs_unlisted,
    no_cluster_command, no_collective,
    // Limits and the inventory
    limit_unmatched, limit_unmeasured, unknown_fact, fact_unavailable, too_few_gpus, extra_gpus,
    node_absent, not_in_inventory,
    // Repairs, waivers and the delivery list
    no_successor, successor_untested, replaced_unmatched, displaced, waiver_unused, serial_missing,
    not_on_delivery_list, delivery_unused, own_nodes_only, signed_otherwise,
    // Health
    cpu_device, no_telemetry, unchecked, rule_off,
    // Peers and the baseline
    small_group, fast_minority, nothing_judged, tolerance_unmatched, no_baseline, baseline_origin,
    not_in_baseline, only_in_baseline, unlike_baseline, wide_baseline, widened_baseline,
    baseline_unused, baseline_versions, host_groups, no_time,
    // The hardware
    unknown_architecture, no_hardware_limit, beyond_hardware,
    // The fabric
    ports_absent, too_few_ports, unconfirmed, silent_rail, oversubscribed, share_over_tcp,
    no_topology,
    // Runs
    several_nodes, partial_suite, journals_remain, still_running, settings_differ,
};
// clang-format on

/// It makes a run incomplete where it is a lack or a Gap, and otherwise only informs. Each topic
/// uses a few of the members.
struct Note {
    Topic topic = Topic::recorded;
    std::string kind;  // of device
    SubjectKind of = SubjectKind::device;
    Key figure;
    Status status = Status::ok;
    DeviceState state = DeviceState::ready;
    Cause cause;
    std::string name;    // of a fact, a key of the rules, or an origin
    std::string wanted;  // by the rules
    std::string place;   // in the rules
    std::uint64_t found = 0;
    std::uint64_t expected = 0;
    std::uint64_t links = 0;         // of which a result speaks for all
    std::vector<std::string> items;  // figures, rules, or what the run has in place of `name`
    std::string reason;              // as it was recorded

    auto operator<=>(const Note&) const = default;
};

struct Gap {
    std::string node;  // empty where it concerns no single node
    Note what;
};

/// All that one note concerns, so that it is said once however large the fleet.
struct Concerned {
    std::set<std::string> names;
    std::vector<std::string> nodes;
    std::size_t devices = 0;
};

/// `++notes[note].devices` counts a device, and `notes[note]` alone makes the note.
using Notes = std::map<Note, Concerned>;

}  // namespace shakedown::verdict
