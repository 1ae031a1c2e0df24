#include "orchestrator/verdict/baseline.hpp"

#include <algorithm>
#include <cmath>

#include "orchestrator/verdict/scale.hpp"

namespace shakedown::verdict {
namespace {

/// On either side: a figure that is too good is no reference either.
void drop_outliers(std::vector<double>& values, const PeerGroup& group, const Rules& rules) {
    if (values.size() < rules.min_group) return;
    const Scale scale = scale_of(values);
    const double reach =
        std::max(rules.distance * scale.spread, group.tolerance / 2 * std::abs(scale.centre));
    std::erase_if(values, [&](double value) { return std::abs(value - scale.centre) > reach; });
}

bool is_version(std::string_view name) {
    using namespace device_fact;
    return std::ranges::count(words(driver, vbios, cuda_driver, cuda_toolkit, opencl_driver),
                              name) > 0 ||
           name.starts_with("cublas") || name.starts_with("nccl");
}

/// These can explain a later loss.
bool is_setting(std::string_view name) {
    using namespace device_fact;
    return std::ranges::count(words(ecc_mode, power_limit_w, pcie_width, pcie_generation), name) >
           0;
}

/// What the healthy members of one peer group gave.
struct Healthy {
    std::vector<double> values;
    std::set<std::string_view> hosts;
    std::map<std::string, double> own;
};

/// Of two groups of GPUs, the faster shows what the model can do. Of two kinds of host or slot, the
/// slower must still pass.
bool sets_the_value(double value, const PeerGroup& group, Better better) {
    return !has_value(group.border) ||
           (worse_by(value, group.border, better) > 0) == group.set_by_host;
}

/// `healthy` is by peer group.
void add_figures(std::vector<Healthy>& healthy, const SubjectVerdict& device, const Fleet& fleet,
                 const Verdict& verdict, bool per_gpu) {
    for (const Deviation& figure : device.deviations) {
        // A port passes where its node is blamed, and is slow all the same.
        if (figure.grade == Grade::fail && !device.is_device()) continue;
        Healthy& group = healthy[figure.group];
        if (per_gpu && has_uuid(device.device)) group.own[device.device] = figure.value;
        if (!sets_the_value(figure.value, verdict.groups[figure.group],
                            fleet.quantities[figure.quantity].better))
            continue;
        group.values.push_back(figure.value);
        if (verdict.groups[figure.group].set_by_host) group.hosts.insert(device.node);
    }
}

Reference reference_for(const PeerGroup& group, const Key& key, Healthy healthy,
                        const Rules& rules) {
    std::vector<double> values = healthy.values;
    drop_outliers(values, group, rules);
    const Scale scale = scale_of(values);
    const bool has_spread = scale.size >= rules.min_group && scale.centre != 0;
    // Among a few devices, either estimate alone is often too small.
    const double spread = std::max(scale.spread, summarize(values).stddev);
    return {.kind = group.kind,
            .metric = key.metric,
            .params = key.params,
            .backend = key.backend,
            .timer = key.timer,
            .method = key.method,
            .mode = key.mode,
            .unit = key.unit,
            .cpu = group.cpu,
            .value = scale.centre,
            .spread = has_spread ? spread / std::abs(scale.centre) : no_value,
            .devices = scale.size,
            .slowest = group.set_by_host
                           ? slowest_of(std::move(healthy.values), healthy.hosts.size(),
                                        scale.centre, key.better)
                           : no_value,
            .own = std::move(healthy.own)};
}

void add_settings(FactValues& facts, const Device& device) {
    for (const auto& [name, value] : device.facts)
        if (value != unavailable && (is_version(name) || is_setting(name)))
            facts[name].insert(value);
}

}  // namespace

ReferenceIndex::ReferenceIndex(const Baseline& baseline) {
    for (const Reference& reference : baseline.references)
        by_name_.insert({{reference.metric, reference.params}, &reference});
}

bool ReferenceIndex::has_metric(std::string_view metric) const {
    const auto first = by_name_.lower_bound({metric, ""});
    return first != by_name_.end() && first->first.first == metric;
}

std::vector<const Reference*> ReferenceIndex::about(const Key& key) const {
    std::vector<const Reference*> found;
    for (auto [each, end] = by_name_.equal_range({key.metric, key.params}); each != end; ++each)
        if (each->second->backend.empty() || matches(each->second->backend, key.backend))
            found.push_back(each->second);
    return found;
}

std::string_view Reference::obstacle(const Key& key, std::string_view host_cpu) const {
    if (!unit.empty() && !same_unit(unit, key.unit)) return "unit";
    if (!method.empty() && !matches(method, key.method)) return "method";
    if (!timer.empty() && !matches(timer, key.timer)) return "timer";
    if (mode && mode != key.mode) return "mode";
    if (!cpu.empty() && !matches(cpu, host_cpu)) return "host CPU";
    return {};
}

Baseline make_baseline(const Fleet& fleet, const Verdict& verdict, const Rules& rules,
                       bool per_gpu) {
    Baseline baseline;
    for (const RunInfo& run : fleet.runs) {
        baseline.runs.push_back(run.id);
        baseline.origin = std::max(baseline.origin, run.origin);
    }

    std::vector<Healthy> healthy(verdict.groups.size());
    for (std::size_t i = 0; i < verdict.size(); ++i) {
        const SubjectVerdict& device = verdict.of(i);
        if (device.grade > Grade::warn) continue;
        add_figures(healthy, device, fleet, verdict, per_gpu);
        if (i < fleet.devices.size())
            add_settings(baseline.facts[kind_of(fleet.devices[i])], fleet.devices[i]);
    }

    for (std::size_t i = 0; i < healthy.size(); ++i) {
        const PeerGroup& group = verdict.groups[i];
        const Quantity& quantity = fleet.quantities[group.quantity];
        if (healthy[i].values.empty() || !quantity.judged || quantity.better == Better::neither)
            continue;
        if (group.variant > 0) continue;  // a baseline has one value for a figure
        baseline.references.push_back(reference_for(group, quantity, std::move(healthy[i]), rules));
    }
    std::ranges::stable_sort(baseline.references, {}, &Reference::kind);
    return baseline;
}

void note_other_versions(const Baseline& baseline, const Fleet& fleet, Notes& notes) {
    for (const Device& device : fleet.devices) {
        const std::string kind = kind_of(device);
        for (const auto& [model, facts] : baseline.facts) {
            if (!matches_kind(model, kind)) continue;
            for (const auto& [name, values] : facts)
                if (const std::string own(fact(device.facts, name));
                    is_version(name) && own != unavailable && !values.contains(own))
                    ++notes[{.topic = Topic::baseline_versions,
                             .kind = kind,
                             .name = name,
                             .wanted = own,
                             .items = {values.begin(), values.end()}}]
                          .devices;
        }
    }
}

}  // namespace shakedown::verdict
