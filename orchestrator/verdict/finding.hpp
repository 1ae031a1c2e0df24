#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "orchestrator/verdict/link_fault.hpp"
#include "orchestrator/verdict/note.hpp"

/// What speaks against a subject, as data. text/findings.cpp puts it into words.
namespace shakedown::verdict {

/// From best to worst, so that `std::max` combines two.
enum class Grade { pass, warn, incomplete, fail };
constexpr auto names_of(Grade) {
    return words("pass", "warn", "incomplete", "fail");
}

enum class Against { peers, baseline, limit, health, hardware };
constexpr auto names_of(Against) {
    return words("peers", "baseline", "limit", "health", "hardware");
}

/// Sites' scripts and rules depend on these names. Those of health are in health.cpp's table.
struct Rule {
    std::string_view name;

    bool operator==(const Rule&) const = default;
};

namespace rule {
inline constexpr Rule peers{"peers"};
inline constexpr Rule baseline{"baseline"};
inline constexpr Rule limit{"limit"};
inline constexpr Rule hardware{"hardware"};
inline constexpr Rule two_groups{"two_groups"};
inline constexpr Rule noisy_tail{"noisy_tail"};
inline constexpr Rule falling_load{"falling_load"};
inline constexpr Rule wrong_answer{"wrong_answer"};
inline constexpr Rule test_failed{"test_failed"};
inline constexpr Rule split_vote{"split_vote"};
inline constexpr Rule dead_link{"dead_link"};
inline constexpr Rule port_down{"port_down"};
inline constexpr Rule port_rate{"port_rate"};
inline constexpr Rule port_pcie{"port_pcie"};
inline constexpr Rule port_errors{"port_errors"};
inline constexpr Rule port_firmware{"port_firmware"};
inline constexpr Rule runs_hot{"runs_hot"};
inline constexpr Rule broke_off{"broke_off"};
inline constexpr Rule inventory{"inventory"};
inline constexpr Rule replaced{"replaced"};

/// Those that a waiver may name, besides the rules of health.
inline constexpr std::array waivable{
    peers,      baseline,  limit,     hardware,  two_groups,
    noisy_tail, broke_off, inventory, dead_link, test_failed,
};
}  // namespace rule

/// A fact, and what its peers have or the rules want.
struct Setting {
    std::string found;
    std::string expected;
    std::string place;         // in the rules
    bool of_baseline = false;  // `expected` is a baseline's, and not the peers'
};

/// Of a figure in the slower of two groups.
struct SlowerGroup {
    std::size_t slower = 0;
    std::size_t faster = 0;
    bool power_capped = false;
    std::vector<std::pair<std::string_view, Setting>> apart;  // the facts that part the two
};

/// A figure against its peers, the baseline or a limit.
struct OffReference {
    /// Why it counts although the subject has a later one.
    enum class Stands { as_latest, as_imported, by_its_settings, until_cleared };

    double fails_at = no_value;  // of a near miss, as a share
    bool widened = false;        // their number and spread put that beyond the tolerance
    bool set_by_host = false;    // or else that it has no cause, and may be the host's doing
    bool of_itself = false;      // the baseline has this very GPU's figure
    std::optional<SlowerGroup> group;
    Stands stands = Stands::as_latest;
    std::string retested_in;  // the node whose peers are too few to clear it
    std::size_t links = 0;    // of an end that is blamed: the slow ones, whose median this is
    std::size_t groups = 0;   // the same, of a node that is blamed for its groups
};

/// A figure against its GPU's own limit, which is the finding's `reference`.
struct BelowHardware {
    double healthy_share = no_value;
};

struct LoweredClock {
    bool of_memory = false;  // or else of the SMs
};

struct NoisyTail {
    bool of_mean = false;  // or else of the 99th percentile
};

struct Fall {
    bool has_peers = false;
};

struct HashVote {
    std::string hash;
    std::size_t votes = 0;
    std::size_t voters = 0;
};

/// A counter that tells of a state, and not of a number of events.
struct Flag {
    std::string name;
};

struct Xid {
    std::uint64_t code = 0;
};

/// As the report has it: a newer driver may ask for one that RecoveryAction lacks.
struct Recovery {
    std::string action;
};

/// One of the many facts that a single rule holds against the peers'.
struct OddSetting {
    std::string_view name;
    std::string found;
    std::string usual;
};

struct Slowdown {
    double slowed_s = 0;
    double watched_s = 0;
};

struct DuringTasks {
    std::vector<std::string> tasks;
};

/// A serial number that the delivery list does not have for this node.
struct WrongSerial {
    std::string found;
    std::vector<std::string> absent;  // those that the node should have, and lacks
    std::string listed_for;           // another node
    std::string place;                // in the rules
};

/// A GPU that the rules call replaced, and that has turned up in another slot.
struct Returned {
    std::string reason;
    std::string place;  // in the rules
};

/// What a finding holds besides its figures. A Note tells of results that are not `ok`.
using Detail =
    std::variant<std::monostate, PortDown, WeakPort, OffReference, BelowHardware, LoweredClock,
                 NoisyTail, Fall, HashVote, Counter, Flag, Xid, Recovery, FabricState, OddSetting,
                 Slowdown, Setting, DuringTasks, WrongSerial, Returned, Note>;

/// The telemetry that points to a cause.
struct Evidence {
    std::string task;
    double value = no_value;  // a clock, a width, a limit, or a share of the task's time
    double reference = no_value;
    double temperature_c = no_value;
    Setting setting;
};

/// What a waiver says of a finding.
struct Waived {
    std::size_t number = 0;  // in Rules::waivers
    std::string reason;
    double until = 0;        // the start of its last day
    bool has_ended = false;  // so the finding counts again
};

/// It is about the subject whose verdict holds it.
struct Finding {
    Rule rule;
    Grade level = Grade::fail;  // warn or fail
    Against against = Against::health;
    std::string run_id;
    Key figure;  // its `metric` may be a health rule or a fact; its `unit` is that of the values
    double value = no_value;
    double reference = no_value;
    double earlier = no_value;  // the figure that a retest replaced
    Detail detail;
    Cause cause;
    std::optional<Evidence> evidence;
    std::optional<LinkFault> link;
    std::vector<QuantityId> also;  // other figures that this cause has spoilt
    std::string clause;            // the name of the limit that it misses
    std::optional<Waived> waiver;

    bool is_waived() const { return waiver && !waiver->has_ended; }
};

inline bool has_failure(const std::vector<Finding>& findings) {
    return std::ranges::count(findings, Grade::fail, &Finding::level) > 0;
}

}  // namespace shakedown::verdict
