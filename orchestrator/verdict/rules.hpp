#pragma once

#include <cstdint>
#include <map>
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

    bool applies_to(const Key& key) const;
    /// To a MIG slice only if `model` says MIG: a whole GPU's figures are not a slice's.
    bool applies_to(const Visit& visit) const;
    bool applies_to(const Device& device) const;
};

struct InventoryEntry {
    std::string place;
    std::vector<std::string> nodes;  // sorted; empty: every node
    std::string model;
    std::optional<std::uint64_t> gpus;
    std::optional<std::uint64_t> ports;  // that are up
    Facts facts;            // patterns
    bool optional = false;  // the run need not hold all of `nodes`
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

}  // namespace shakedown::verdict
