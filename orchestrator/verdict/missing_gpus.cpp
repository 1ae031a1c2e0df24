#include "orchestrator/verdict/missing_gpus.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "orchestrator/hostlist/hostlist.hpp"

namespace shakedown::verdict {
namespace {

/// The PCI addresses of a node's devices.
using Slots = std::multiset<std::string>;

std::size_t gpus_expected_by(const Note& note, const Rules& rules) {
    if (note.topic == Topic::node_absent) {
        const auto entry = std::ranges::find(rules.inventory, note.place, &InventoryEntry::place);
        return entry == rules.inventory.end() ? 0 : entry->gpus.value_or(note.expected);
    }
    const bool counts_gpus =
        note.topic == Topic::no_node_report || note.topic == Topic::recorded ||
        note.topic == Topic::gpus_not_found || note.topic == Topic::too_few_gpus ||
        note.topic == Topic::no_successor || note.topic == Topic::serial_missing;
    return counts_gpus ? note.expected : 0;
}

std::vector<std::string> empty_slots(const Slots& own, std::size_t expected,
                                     const std::set<Slots>& layouts) {
    const auto fits = [&](const Slots& layout) {
        return layout.size() == expected && !layout.contains(std::string(unavailable)) &&
               std::ranges::includes(layout, own);
    };
    std::vector<std::string> slots;
    if (!own.empty() && std::ranges::count_if(layouts, fits) == 1)
        std::ranges::set_difference(*std::ranges::find_if(layouts, fits), own,
                                    std::back_inserter(slots));
    return slots;
}

}  // namespace

std::vector<MissingGpus> missing_gpus(const Assessment& assessment) {
    std::map<std::string, std::size_t, hostlist::NaturalOrder> expected;
    for (const auto& [node, what] : assessment.verdict.missing)
        if (!node.empty())
            expected[node] = std::max(expected[node], gpus_expected_by(what, assessment.rules));
    if (expected.empty()) return {};

    std::map<std::string, Slots> slots;
    for (const Device& device : assessment.fleet.devices)
        slots[assessment.fleet.node_of(device).name].emplace(
            fact(device.facts, device_fact::pci_address));
    std::set<Slots> layouts;
    for (const auto& [node, layout] : slots) layouts.insert(layout);

    std::vector<MissingGpus> missing;
    for (const auto& [node, gpus] : expected)
        if (const Slots& own = slots[node]; own.size() < gpus)
            missing.push_back({node, gpus - own.size(), gpus, empty_slots(own, gpus, layouts)});
    return missing;
}

std::size_t total_of(const std::vector<MissingGpus>& missing) {
    std::size_t total = 0;
    for (const MissingGpus& each : missing) total += each.count;
    return total;
}

}  // namespace shakedown::verdict
