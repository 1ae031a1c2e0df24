#include "orchestrator/verdict/rules.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "model/text.hpp"
#include "model/units.hpp"

namespace shakedown::verdict {
namespace {

/// Results hold sizes in bytes, and people write `1MiB`.
bool same_parameter(const std::string& name, const std::string& wanted, const std::string& found) {
    if (matches(wanted, found)) return true;
    if (!name.ends_with("bytes")) return false;
    try {
        return parse_bytes(wanted) == parse_bytes(found);
    } catch (const InputError&) {
        return false;
    }
}

Grade ceiling_in(const auto& severities, Rule rule) {
    const auto set = severities.find(rule.name);
    if (set == severities.end() || set->second == Severity::fail) return Grade::fail;
    return set->second == Severity::warn ? Grade::warn : Grade::pass;
}

}  // namespace

bool matches(const std::string& pattern, std::string_view text) {
    return pattern == text ||
           fnmatch(pattern.c_str(), std::string(text).c_str(), FNM_CASEFOLD) == 0;
}

bool matches_kind(const std::string& pattern, std::string_view kind) {
    return matches(pattern, kind) && (!matches("*MIG *", kind) || matches("*MIG*", pattern));
}

bool same_unit(std::string_view a, std::string_view b) {
    const std::string lower = lower_case(a);
    if (lower != lower_case(b)) return false;
    if (a == lower || b == lower) return true;  // `gb/s` does not say
    const std::size_t mark = std::min(lower.find("b/"), lower.find("bps"));
    return mark == std::string::npos || a[mark] == b[mark];
}

bool Limit::applies_to(const Key& key) const {
    if (!matches(metric, key.metric)) return false;
    if (!backend.empty() && !matches(backend, key.backend)) return false;
    if (!unit.empty() && !same_unit(unit, key.unit)) return false;
    const Params found = split_params(key.params);
    return std::ranges::all_of(params, [&](const auto& wanted) {
        const auto value = found.find(wanted.first);
        return value != found.end() && same_parameter(wanted.first, wanted.second, value->second);
    });
}

bool Limit::applies_to(const Visit& visit) const {
    if (matches("*MIG *", visit.kind) && !matches("*MIG*", model)) return false;
    return model.empty() || matches(model, visit.kind) || matches(model, visit.model);
}

bool Limit::applies_to(const Device& device) const {
    return std::ranges::any_of(device.visits,
                               [this](const Visit& visit) { return applies_to(visit); });
}

bool InventoryEntry::is_for(const fleet::NodeAddress& node) const {
    return nodes.empty() || lists_node(nodes, node);
}

bool InventoryEntry::is_for(const Device& device) const {
    return model.empty() || matches(model, device.model) || matches(model, kind_of(device));
}

bool lists_node(const std::vector<std::string>& sorted, const fleet::NodeAddress& node) {
    return std::ranges::binary_search(sorted, node.name) ||
           std::ranges::binary_search(sorted, node.full_name());
}

std::string plain_serial(std::string_view serial) {
    while (serial.size() > 1 && serial.front() == '0') serial.remove_prefix(1);
    return lower_case(serial);
}

std::string serial_of(const Device& device) {
    const std::string_view serial = fact(device.facts, device_fact::serial);
    return std::string(serial == unavailable ? "" : serial);
}

bool names_device(const std::string& name, const Device& device) {
    const std::string id = lower_case(device.id);
    const std::string wanted = lower_case(name);
    if (id == wanted || id == "gpu-" + wanted) return true;
    if (has_uuid(device.id) && wanted.size() > 4 && id.starts_with(wanted + '-')) return true;
    const std::string serial = serial_of(device);
    return !serial.empty() && plain_serial(serial) == plain_serial(name);
}

Grade Rules::ceiling_of(Rule rule) const {
    return ceiling_in(health, rule);
}

void Rules::soften_for_health_check(std::vector<Finding>& findings) const {
    for (Finding& finding : findings)
        finding.level = std::min(finding.level, ceiling_in(health_check, finding.rule));
    std::erase_if(findings, [](const Finding& finding) { return finding.level == Grade::pass; });
}

double Rules::tolerance_of(const Metric& metric) const {
    for (const MetricTolerance& each : metric_tolerances)
        if (selects(each.pattern, metric.name)) return each.share;
    if (metric.tolerance > 0) return metric.tolerance;
    if (metric.side == Side::host) return has_value(host_tolerance) ? host_tolerance : 0.10;
    return has_value(device_tolerance) ? device_tolerance : 0.05;
}

bool Rules::names_tolerance_of(const Metric& metric) const {
    return std::ranges::any_of(
               metric_tolerances,
               [&](const auto& each) { return selects(each.pattern, metric.name); }) ||
           (metric.tolerance == 0 &&
            has_value(metric.side == Side::host ? host_tolerance : device_tolerance));
}

}  // namespace shakedown::verdict
