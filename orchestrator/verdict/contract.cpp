#include <algorithm>
#include <set>
#include <utility>

#include "model/units.hpp"
#include "orchestrator/config/node.hpp"
#include "orchestrator/fleet/coverage.hpp"
#include "orchestrator/verdict/checks.hpp"

namespace shakedown::verdict {
namespace {

std::vector<std::string> nearest_of(std::string_view word,
                                    const std::set<std::string_view>& known) {
    if (known.empty()) return {};
    const std::vector<std::string_view> names(known.begin(), known.end());
    return {std::string(config::nearest(word, names))};
}

/// The first of the limit's keys that fits nothing, and what the run has in its place.
std::pair<std::string, std::vector<std::string>> why_unmatched(const Limit& limit,
                                                               const Fleet& fleet) {
    std::set<std::string_view> metrics;
    for (const auto& [name, metric] : fleet.metrics) metrics.insert(name);
    if (std::ranges::none_of(metrics, [&](auto name) { return matches(limit.metric, name); }))
        return {"metric", nearest_of(limit.metric, metrics)};

    Limit so_far{.metric = limit.metric};
    std::set<std::string> found;
    const auto misfits = [&](auto Limit::* wanted, std::string Key::* own) {
        const auto fits = [&](const Key& key) { return so_far.applies_to(key); };
        found.clear();
        for (const Quantity& quantity : fleet.quantities)
            if (fits(quantity)) found.insert(quantity.*own);
        so_far.*wanted = limit.*wanted;
        return !found.empty() && std::ranges::none_of(fleet.quantities, fits);
    };
    const auto at = [&](const char* key) {
        return std::pair(key, std::vector<std::string>(found.begin(), found.end()));
    };
    if (misfits(&Limit::unit, &Key::unit)) return at("unit");
    if (misfits(&Limit::backend, &Key::backend)) return at("backend");
    if (misfits(&Limit::params, &Key::params)) return at("params");

    found.clear();
    for (std::size_t i = 0; i < fleet.subject_count(); ++i) {
        if (limit.applies_to(fleet.subject(i))) return {};
        found.insert(kind_of(fleet.subject(i)));
    }
    return at(found.empty() ? "" : "model");
}

std::set<std::string> nodes_without(SubjectKind kind, const Fleet& fleet) {
    std::set<std::string> nodes;
    for (const Node& node : fleet.nodes) nodes.insert(node.name);
    for (const Device& other : fleet.others)
        if (other.measured && other.subject_kind() == kind) nodes.erase(fleet.node_of(other).name);
    return nodes;
}

/// For each subject, whether it or one of its links has a figure that the limit is about.
std::vector<bool> subjects_held_to(const Limit& limit, const Fleet& fleet) {
    std::vector<bool> limited;
    limited.reserve(fleet.quantities.size());
    for (const Quantity& quantity : fleet.quantities) limited.push_back(limit.applies_to(quantity));

    std::vector<bool> held(fleet.subject_count());
    for (const Link& link : fleet.links)
        if (link.status == Status::ok && limited[link.quantity])
            held[link.from] = held[link.to] = true;
    for (std::size_t i = 0; i < held.size(); ++i)
        for (const Figure& figure : fleet.subject(i).figures)
            if (limited[figure.quantity]) held[i] = true;
    return held;
}

void check_limit(const Limit& limit, const Context& context, Verdict& verdict) {
    const Fleet& fleet = context.fleet;
    const std::vector<bool> held = subjects_held_to(limit, fleet);
    // A limit is owed only by the kinds of subject that have its figure.
    std::set<SubjectKind> matched;
    std::vector<std::size_t> unmeasured;
    for (std::size_t i = 0; i < fleet.subject_count(); ++i) {
        const Device& subject = fleet.subject(i);
        if (!subject.measured || !limit.applies_to(subject)) continue;
        if (held[i])
            matched.insert(subject.subject_kind());
        else if (subject.subject_kind() != SubjectKind::group)
            unmeasured.push_back(i);
    }

    Note note{.topic = matched.empty() ? Topic::limit_unmatched : Topic::limit_unmeasured,
              .kind = limit.model,
              .figure = {.metric = limit.metric,
                         .params = join_params(limit.params),
                         .backend = limit.backend,
                         .unit = limit.unit},
              .wanted = limit.name,
              .place = limit.place};
    const bool required = !limit.optional && !is_health_check(fleet);
    if (matched.empty()) {
        // A rule that fits nothing is the rule's fault or the suite's, and no reason to drain a
        // node.
        std::tie(note.name, note.items) = why_unmatched(limit, fleet);
        if (required)
            verdict.missing.push_back({"", note});
        else
            context.notes[note];
    }
    for (const std::size_t i : unmeasured) {
        if (!matched.contains(fleet.subject(i).subject_kind())) continue;
        if (required)
            verdict.of(i).lacks.push_back(note);
        else
            ++context.notes[note].devices;
    }
    for (const SubjectKind kind : {SubjectKind::node, SubjectKind::port})
        if (required && limit.model.empty() && matched.contains(kind))
            for (const std::string& node : nodes_without(kind, fleet))
                verdict.missing.push_back({node, note});
}

using Entries = std::vector<const InventoryEntry*>;

void check_device_inventory(const Device& device, const Entries& entries, const Context& context,
                            SubjectVerdict& verdict) {
    const auto fail = [&](const std::string& name, const Setting& setting) {
        verdict.findings.push_back({.rule = rule::inventory,
                                    .against = Against::limit,
                                    .run_id = context.fleet.runs[device.visits.back().run].id,
                                    .figure = {name},
                                    .value = to_number(setting.found).value_or(no_value),
                                    .reference = to_number(setting.expected).value_or(no_value),
                                    .detail = setting,
                                    .cause = cause::inventory});
    };
    const InventoryEntry* other_model = nullptr;
    bool model_expected = false;
    for (const InventoryEntry* entry : entries) {
        if (!entry->is_for(device)) {
            other_model = entry;
            continue;
        }
        model_expected |= !entry->model.empty();
        for (const auto& [name, wanted] : entry->facts) {
            const std::string_view found = context.settings.setting(device, name);
            if (found == unavailable)
                verdict.lacks.push_back({.topic = Topic::fact_unavailable,
                                         .name = name,
                                         .wanted = wanted,
                                         .place = entry->place});
            else if (!matches(wanted, found))
                fail(name, {std::string(found), wanted, entry->place});
        }
    }
    if (other_model != nullptr && !model_expected && !device.model.empty())
        fail("model", {device.model, other_model->model, other_model->place});
}

void check_gpu_count(const std::string& node, const std::vector<const Device*>& devices,
                     const InventoryEntry& entry, const Context& context, Verdict& verdict) {
    if (!entry.gpus || is_health_check(context.fleet)) return;
    const auto found = static_cast<std::uint64_t>(std::ranges::count_if(
        devices, [&](const Device* device) { return entry.is_for(*device); }));
    if (found < *entry.gpus)
        verdict.missing.push_back({node,
                                   {.topic = Topic::too_few_gpus,
                                    .kind = entry.model,
                                    .place = entry.place,
                                    .found = found,
                                    .expected = *entry.gpus}});
    if (found > *entry.gpus)
        context.notes[{.topic = Topic::extra_gpus, .place = entry.place}].nodes.push_back(node);
}

void check_nodes_are_there(const Context& context, Verdict& verdict) {
    if (is_health_check(context.fleet)) return;
    std::set<std::string> accounted_for;
    for (const Node& node : context.fleet.nodes) accounted_for.insert(node.name);
    for (const Absence& gap : about(context.fleet.missing.gaps, {})) accounted_for.insert(gap.node);
    for (const auto& [node, address] : context.fleet.addresses)
        if (accounted_for.contains(node)) accounted_for.insert({address.name, address.full_name()});
    for (const InventoryEntry& entry : context.rules.inventory) {
        for (const std::string& node : entry.nodes) {
            if (accounted_for.contains(node)) continue;
            const Note absent{.topic = Topic::node_absent, .place = entry.place};
            if (entry.optional)
                context.notes[absent].nodes.push_back(node);
            else
                verdict.missing.push_back({node, absent});
        }
    }
}

/// The inventory without the facts that no report names. Those are likely misspelt, which leaves
/// the run incomplete but is no reason to drain a node.
std::vector<InventoryEntry> checkable_inventory(const Context& context, Verdict& verdict) {
    std::set<std::string_view> known;
    for (const Device& device : context.fleet.devices)
        for (const auto& [name, value] : device.facts) known.insert(name);
    for (const Node& node : context.fleet.nodes)
        for (const auto& [name, value] : node.host) known.insert(name);

    std::vector<InventoryEntry> inventory = context.rules.inventory;
    for (InventoryEntry& entry : inventory) {
        const bool applies = std::ranges::any_of(context.fleet.devices, [&](const Device& device) {
            return entry.is_for(context.fleet.address_of(context.fleet.node_of(device).name)) &&
                   entry.is_for(device);
        });
        if (!applies) continue;
        for (const auto& [name, wanted] : std::exchange(entry.facts, {})) {
            if (known.contains(name))
                entry.facts[name] = wanted;
            else
                verdict.missing.push_back({"",
                                           {.topic = Topic::unknown_fact,
                                            .name = name,
                                            .place = entry.place,
                                            .items = nearest_of(name, known)}});
        }
    }
    return inventory;
}

}  // namespace

bool is_health_check(const Fleet& fleet) {
    return std::ranges::all_of(fleet.runs, is_idle_only);
}

void check_limits_are_measured(const Context& context, Verdict& verdict) {
    for (const Limit& limit : context.rules.limits) check_limit(limit, context, verdict);
}

void check_baseline_is_used(const Baseline& baseline, const Peers& peers, const Context& context,
                            Verdict& verdict) {
    if (baseline.references.empty() || peers.yardsticks().empty()) return;
    note_other_versions(baseline, context.fleet, context.notes);
    if (std::ranges::any_of(peers.yardsticks(), &Yardstick::reference)) return;

    Note why{Topic::baseline_unused};
    for (const auto& [note, concerned] : context.notes) {
        if (note.topic == Topic::unlike_baseline) why.name = note.name;
        if (note.topic == Topic::only_in_baseline && why.kind.empty()) why.kind = note.kind;
    }
    std::set<std::string> kinds;
    for (const Reference& reference : baseline.references) kinds.insert(reference.kind);
    why.items.assign(kinds.begin(), kinds.end());
    if (is_health_check(context.fleet))
        context.notes[why];
    else
        verdict.missing.push_back({"", why});
}

void check_inventory(const Context& context, Verdict& verdict) {
    if (context.rules.inventory.empty()) return;
    const Fleet& fleet = context.fleet;
    check_nodes_are_there(context, verdict);
    check_delivery(context, verdict);
    const std::vector<InventoryEntry> inventory = checkable_inventory(context, verdict);

    std::vector<std::vector<const Device*>> devices(fleet.nodes.size());
    for (const Device& device : fleet.devices) devices[device.node].push_back(&device);
    for (std::size_t i = 0; i < fleet.nodes.size(); ++i) {
        const std::string& node = fleet.nodes[i].name;
        Entries entries;
        for (const InventoryEntry& entry : inventory)
            if (entry.is_for(fleet.address_of(node))) entries.push_back(&entry);
        if (entries.empty()) context.notes[{Topic::not_in_inventory}].nodes.push_back(node);
        for (const InventoryEntry* entry : entries)
            check_gpu_count(node, devices[i], *entry, context, verdict);
        for (const InventoryEntry* entry : entries) check_port_count(i, *entry, context, verdict);
        for (const Device* device : devices[i])
            check_device_inventory(*device, entries, context,
                                   verdict.devices[device - fleet.devices.data()]);
    }
}

}  // namespace shakedown::verdict
