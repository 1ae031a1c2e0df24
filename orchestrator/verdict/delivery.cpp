#include <algorithm>
#include <set>

#include "model/text.hpp"
#include "orchestrator/verdict/checks.hpp"

namespace shakedown::verdict {
namespace {

/// The list may give the name with its domain.
const std::vector<std::string>& serials_for(const DeliveryList& list, const std::string& node) {
    static const std::vector<std::string> none;
    const std::string name = lower_case(node);
    if (const auto exact = list.serials.find(name); exact != list.serials.end())
        return exact->second;
    const auto longer = list.serials.lower_bound(name + '.');
    return longer != list.serials.end() && longer->first.starts_with(name + '.') ? longer->second
                                                                                 : none;
}

/// Holds one node's GPUs against the lists of the entries that are for it.
class NodeDelivery {
public:
    NodeDelivery(const std::string& node, const Context& context, Verdict& verdict)
        : node_(node), context_(context), verdict_(verdict) {
        const fleet::NodeAddress address = context.fleet.address_of(node);
        for (const InventoryEntry& entry : context.rules.inventory) {
            if (!entry.delivery || !entry.is_for(address)) continue;
            entries_.push_back(&entry);
            for (const std::string& name : {address.name, address.full_name()})
                for (const std::string& serial : serials_for(*entry.delivery, name))
                    listed_.emplace(plain_serial(serial), serial);
        }
    }

    void check(const std::vector<std::size_t>& devices) {
        if (entries_.empty()) return;
        const std::string& place = entries_.front()->place;
        if (listed_.empty())
            return verdict_.missing.push_back(
                {node_, {.topic = Topic::not_on_delivery_list, .place = place}});

        // A board's GPUs, and a GPU's slices, share a serial number.
        std::map<std::string, std::vector<std::size_t>> unlisted;
        std::map<std::string, std::string> absent = listed_;
        std::size_t unknown = 0;
        for (const std::size_t i : devices) {
            const Device& device = context_.fleet.devices[i];
            const std::string serial = plain_serial(serial_of(device));
            absent.erase(serial);
            if (listed_.contains(serial) || !is_delivered(device)) continue;
            if (!serial.empty()) {
                unlisted[serial].push_back(i);
                continue;
            }
            ++unknown;
            verdict_.devices[i].lacks.push_back({.topic = Topic::fact_unavailable,
                                                 .name = device_fact::serial,
                                                 .wanted = "on the delivery list",
                                                 .place = place});
        }
        const std::vector<std::string> owed = allow_for_repairs(absent, unlisted);
        for (const auto& [serial, holders] : unlisted)
            for (const std::size_t i : holders) fail(i, owed);
        if (const std::size_t others = unlisted.size() + unknown;
            owed.size() > others && !is_health_check(context_.fleet))
            verdict_.missing.push_back({node_,
                                        {.topic = Topic::serial_missing,
                                         .place = place,
                                         .found = owed.size() - others,
                                         .expected = devices.size() + owed.size() - others,
                                         .items = owed}});
    }

private:
    bool is_delivered(const Device& device) const {
        return std::ranges::any_of(entries_,
                                   [&](const auto* entry) { return entry->is_for(device); });
    }

    /// A replaced GPU lets one other take its place: its successor, or any where no run has seen
    /// it. Gives the serial numbers that are still owed.
    std::vector<std::string> allow_for_repairs(
        const std::map<std::string, std::string>& absent,
        std::map<std::string, std::vector<std::size_t>>& unlisted) const {
        std::set<std::string> seen;
        for (const Replacement& each : verdict_.replacements) {
            seen.insert(plain_serial(each.serial));
            if (each.node == node_) unlisted.erase(plain_serial(each.successor_serial));
        }
        std::vector<std::string> owed;
        for (const auto& [plain, serial] : absent) {
            if (seen.contains(plain) && has_had_a_repair()) continue;
            if (is_called_replaced(plain) && !unlisted.empty())
                unlisted.erase(unlisted.begin());
            else
                owed.push_back(serial);
        }
        return owed;
    }

    bool has_had_a_repair() const {
        return std::ranges::count(verdict_.replacements, node_, &Replacement::node) > 0;
    }

    bool is_called_replaced(const std::string& plain) const {
        return std::ranges::any_of(context_.rules.replaced, [&](const ReplacedDevice& each) {
            return plain_serial(each.device) == plain;
        });
    }

    void fail(std::size_t index, const std::vector<std::string>& owed) {
        const Device& device = context_.fleet.devices[index];
        WrongSerial wrong{.found = serial_of(device), .absent = owed, .place = entries_[0]->place};
        for (const InventoryEntry* entry : entries_)
            if (const auto row = entry->delivery->nodes.find(plain_serial(wrong.found));
                row != entry->delivery->nodes.end())
                wrong.listed_for = row->second;
        verdict_.devices[index].findings.push_back(
            {.rule = rule::inventory,
             .against = Against::limit,
             .run_id = context_.fleet.runs[device.visits.back().run].id,
             .figure = {device_fact::serial},
             .detail = wrong,
             .cause = cause::inventory});
    }

    const std::string& node_;
    const Context& context_;
    Verdict& verdict_;
    std::vector<const InventoryEntry*> entries_;
    std::map<std::string, std::string> listed_;  // as written, by plain_serial
};

/// Where an entry names no nodes, its list does.
void check_listed_nodes(const Context& context, Verdict& verdict) {
    if (is_health_check(context.fleet)) return;
    std::set<std::string> known;
    for (const auto& [node, address] : context.fleet.addresses)
        known.insert({lower_case(address.name), lower_case(address.full_name())});
    for (const InventoryEntry& entry : context.rules.inventory)
        for (const std::string& node : entry.nodes) known.insert(lower_case(node));

    for (const InventoryEntry& entry : context.rules.inventory) {
        if (!entry.delivery) continue;
        for (const auto& [node, serials] : entry.delivery->serials) {
            if (known.contains(node) || known.contains(node.substr(0, node.find('.')))) continue;
            Note absent{.topic = Topic::node_absent, .place = entry.place};
            if (!entry.optional) absent.expected = serials.size();
            if (!entry.nodes.empty())
                context.notes[{Topic::delivery_unused}].names.insert(node);
            else if (entry.optional)
                context.notes[absent].nodes.push_back(node);
            else
                verdict.missing.push_back({node, absent});
        }
    }
}

}  // namespace

void check_delivery(const Context& context, Verdict& verdict) {
    const Fleet& fleet = context.fleet;
    check_listed_nodes(context, verdict);
    std::vector<std::vector<std::size_t>> devices(fleet.nodes.size());
    for (std::size_t i = 0; i < fleet.devices.size(); ++i)
        devices[fleet.devices[i].node].push_back(i);
    for (std::size_t i = 0; i < fleet.nodes.size(); ++i)
        NodeDelivery(fleet.nodes[i].name, context, verdict).check(devices[i]);
}

}  // namespace shakedown::verdict
