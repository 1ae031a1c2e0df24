#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "model/fabric_round.hpp"
#include "model/port.hpp"
#include "orchestrator/output/html/sections/sections.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/findings.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::html {
namespace {

/// One fact over many owners: its value, or each value with its count, so that an odd one shows.
Markup tally_of(const std::vector<const Facts*>& owners, const std::string& name) {
    constexpr std::size_t most_values = 4;
    std::map<std::string, std::size_t> counts;
    for (const Facts* facts : owners) ++counts[fact_value(*facts, name)];
    if (counts.size() == 1) return counts.begin()->first;
    if (counts.size() > most_values) return tag("span.muted", whole(counts.size()), " different");
    std::vector<std::pair<std::string, std::size_t>> commonest_first(counts.begin(), counts.end());
    std::ranges::stable_sort(commonest_first, std::greater{},
                             [](const auto& each) { return each.second; });
    Markup values;
    for (const auto& [value, count] : commonest_first)
        values += tag("div", value, tag("small", "on ", whole(count)));
    return values;
}

Markup facts_card(std::string_view title, const std::vector<const Facts*>& owners,
                  std::string_view noun) {
    std::set<std::string> names;
    for (const Facts* facts : owners)
        for (const auto& [name, value] : *facts) names.insert(name);
    if (owners.size() > 1)
        for (const char* own : {device_fact::serial, device_fact::pci_address,
                                device_fact::cpu_binding, host_fact::hostname})
            names.erase(own);
    names.erase(host_fact::holds_leaf);  // of the job, and not of the host
    if (names.empty()) return {};
    Element list("dl.facts");
    for (const std::string& name : names) list.add(entry(fact_title(name), tally_of(owners, name)));
    return card(title, text::counted(owners.size(), noun), list);
}

/// So that a search for a node never finds less than the verdict knows.
void add_missing_rows(Table& table, const PageData& page) {
    std::map<std::string, const verdict::MissingGpus*> gpus_of;
    for (const verdict::MissingGpus& gpus : page.missing_gpus) gpus_of[gpus.node] = &gpus;
    std::string node_above;
    for (const auto& [node, what] : page.verdict.missing) {
        if (node.empty() || std::exchange(node_above, node) == node) continue;
        const verdict::MissingGpus* gpus = gpus_of[node];
        table.add_row({node,
                       gpus != nullptr ? text::counted(gpus->count, page.device_noun) : "",
                       {},
                       {},
                       gpus != nullptr ? text::in_words(gpus->slots, 2) : "",
                       gpus != nullptr ? Markup(tag("b.badge.incomplete", "Missing"))
                                       : badge(Grade::incomplete),
                       {},
                       shortened(text::sentence(what), 120)});
    }
}

/// Its name within its node, its model, its serial number and its PCI address.
std::vector<Markup> identity_cells(const PageData& page, std::size_t subject) {
    const SubjectVerdict& own = page.verdict.of(subject);
    if (subject >= page.fleet.subject_count()) return {page.name_of_part(subject), {}, {}, {}};
    const Device& part = page.fleet.subject(subject);
    if (own.is_device())
        return {part.id, fleet::kind_of(part), fact(part.facts, device_fact::serial),
                fact(part.facts, device_fact::pci_address)};
    const auto known = [](const Facts& facts, const char* name) {
        return facts.contains(name) ? fact(facts, name) : "";
    };
    return {page.name_of_part(subject),
            own.kind() == SubjectKind::node ? known(page.fleet.node_of(part).host, host_fact::cpu)
                                            : known(part.facts, port_fact::adapter),
            {},
            known(part.facts, device_fact::pci_address)};
}

Markup table_of_parts(const PageData& page) {
    Table table({{"Node"},
                 {"Part", Holds::codes},
                 {"Model"},
                 {"Serial", Holds::codes},
                 {"PCI address", Holds::codes},
                 {"Verdict"},
                 {"Worst figure", Holds::figures},
                 {"Cause"}});
    for (std::size_t i = 0; i < page.verdict.size(); ++i) {
        const SubjectVerdict& own = page.verdict.of(i);
        if (!own.is_listed()) continue;
        const Deviation* worst = page.worst_of(i);
        std::vector<Markup> cells = identity_cells(page, i);
        cells.insert(cells.begin(), own.node);
        cells.insert(
            cells.end(),
            {own.left_alone && own.grade == Grade::pass ? "left alone" : badge(own.grade),
             worst ? against_reference(worst->worse_by) : "", shortened(page.cause_of(i), 64)});
        table.add_row(std::move(cells), fmt::format("d{}", i));
    }
    add_missing_rows(table, page);
    if (table.size() == 0) return {};
    return tag("div.card.devices", table.sortable(16));
}

}  // namespace

Section inventory_section(const PageData& page) {
    if (page.fleet.nodes.empty()) return {};
    constexpr std::size_t most_cards = 32;
    Element cards("div");
    for (std::size_t i = 0; i < std::min(page.kinds.size(), most_cards); ++i) {
        std::vector<const Facts*> owners;
        for (const std::size_t device : page.kinds[i].devices)
            owners.push_back(&page.fleet.devices[device].facts);
        cards.add(facts_card(page.kinds[i].name, owners, page.device_noun));
    }
    std::vector<const Facts*> ports;
    for (const Device& other : page.fleet.others)
        if (other.subject_kind() == SubjectKind::port) ports.push_back(&other.facts);
    cards.add(facts_card("Ports", ports, "port"));
    std::vector<const Facts*> hosts;
    hosts.reserve(page.fleet.nodes.size());
    for (const fleet::Node& node : page.fleet.nodes) hosts.push_back(&node.host);
    cards.add(facts_card("Hosts", hosts, "node"));
    return {"inventory", "Inventory", "", table_of_parts(page) += cards};
}

}  // namespace shakedown::html
