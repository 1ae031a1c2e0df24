#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/params.hpp"
#include "orchestrator/verdict/finding.hpp"

/// What a site asks of its devices. jobs/acceptance.yaml holds the defaults and says what each
/// member means.
namespace shakedown::verdict {

enum class Severity { off, warn, fail };
constexpr auto names_of(Severity) {
    return words("off", "warn", "fail");
}

/// Whether the text is the pattern, or matches it as a glob in any letter case.
bool matches(const std::string& pattern, std::string_view text);

/// For a kind of device; a MIG slice only where the pattern says MIG.
bool matches_kind(const std::string& pattern, std::string_view kind);

/// In any letter case, but that `Gb/s` is not `GB/s`.
bool same_unit(std::string_view a, std::string_view b);

/// By its name, with its cluster's or without.
bool lists_node(const std::vector<std::string>& sorted, const fleet::NodeAddress& node);

/// Empty where it is unknown.
std::string serial_of(const Device& device);

/// Whether `name` is the device's UUID, the first group of that, or its serial number.
bool names_device(const std::string& name, const Device& device);

/// An absolute limit. Its empty members match anything.
struct Limit {
    std::string place;  // FILE:LINE
    std::string model;
    std::string metric;
    Params params;  // a result may have more
    std::string backend;
    std::string unit;
    double min = no_value;
    double max = no_value;
    bool optional = false;  // it need not match a result
    std::string name;       // the contract's: `Clause 4.2`

    bool is_missed_by(double value) const { return value < min || value > max; }
    bool applies_to(const Key& key) const;
    /// To a MIG slice only if `model` says MIG: a whole GPU's figures are not a slice's.
    bool applies_to(const Visit& visit) const;
    bool applies_to(const Device& device) const;
};

/// What the vendor says is in each node.
struct DeliveryList {
    std::filesystem::path file;
    std::map<std::string, std::vector<std::string>> serials;  // by node, in lower case
    std::map<std::string, std::string> nodes;                 // by plain_serial
};

/// As serial numbers are compared: in lower case, and without the zeros that a spreadsheet drops.
std::string plain_serial(std::string_view serial);

/// A table with the columns `node` and `serial`. Throws InputError.
DeliveryList read_delivery_list(const std::filesystem::path& file);

struct InventoryEntry {
    std::string place;
    std::vector<std::string> nodes;  // sorted; empty: every node
    std::string model;
    std::optional<std::uint64_t> gpus;
    std::optional<std::uint64_t> ports;  // that are up
    Facts facts;                         // patterns
    bool optional = false;               // the run need not hold all of `nodes`
    std::shared_ptr<const DeliveryList> delivery;

    bool is_for(const fleet::NodeAddress& node) const;
    bool is_for(const Device& device) const;  // by its model
};

struct ReplacedDevice {
    std::string place;
    std::string device;  // see names_device
    std::string reason;
};

/// A fault that both sides accept. Its empty members match anything.
struct Waiver {
    std::string place;
    std::vector<std::string> nodes;  // sorted
    std::string device;              // see names_device
    std::string port;
    std::string network_switch;
    std::string rule;
    std::string metric;
    std::string clause;  // a limit's name
    std::string reason;
    double until = 0;  // the start of its last day, in UTC

    bool has_ended(double now) const { return now >= until + (24 * 60 * 60); }
};

struct MetricTolerance {
    std::string place;
    std::string pattern;
    double share = 0;
};

struct Rules {
    double device_tolerance = no_value;  // this and the next have none for `auto`
    double host_tolerance = no_value;
    std::vector<MetricTolerance> metric_tolerances;  // the narrowest name first

    Severity hardware = Severity::fail;
    double hardware_warn = 0;
    double hardware_fail = 0;
    double gross_loss = 0;

    double distance = 0;
    std::size_t min_group = 0;
    double tail = 0;

    std::map<std::string_view, Severity> health;  // by the names in health.cpp's table
    std::map<std::string, Severity, std::less<>> health_check;  // by any rule's name
    double slowdown_warn = 0;
    double slowdown_fail = 0;
    double falling_load = 0;
    double shared_core = 0;
    std::uint64_t corrected_error_storm = 0;
    std::uint64_t retired_pages = 0;
    std::uint64_t remapped_rows = 0;
    std::vector<std::uint64_t> application_xids;

    std::vector<Limit> limits;
    std::vector<InventoryEntry> inventory;
    std::vector<ReplacedDevice> replaced;
    std::vector<Waiver> waivers;
    double now = 0;  // when they are applied, which settles the waivers that have ended

    /// The site's word on the metric, else the benchmark's own, else its side's.
    double tolerance_of(const Metric& metric) const;

    /// Whether that is the site's word, which is binding.
    bool names_tolerance_of(const Metric& metric) const;

    /// The worst that a health rule may give.
    Grade ceiling_of(Rule rule) const;

    /// A health check drains nodes, so there each finding is held to its level in `health_check`.
    void soften_for_health_check(std::vector<Finding>& findings) const;
};

Rules default_rules();

/// The defaults, with what the file changes; an empty name changes nothing. Throws InputError.
Rules read_rules(const std::string& file);

/// The same for text in memory; `name` stands for the file in messages.
Rules parse_rules(std::string_view text, const std::string& name);

/// Those in a sign-off. They read the same wherever it lies, and a check that was added to
/// Shakedown after the signing is off.
Rules read_signed_rules(const std::filesystem::path& file);

/// Rules that depend on no default and on no file outside their folder.
struct SelfContainedRules {
    std::string yaml;
    std::map<std::string, std::filesystem::path> tables;  // by the name that `yaml` gives each
};

/// Of the rules that `read_rules` gives for the file, with `also_replaced` added.
SelfContainedRules fill_in_rules(const std::string& file,
                                 const std::vector<ReplacedDevice>& also_replaced = {});

}  // namespace shakedown::verdict
