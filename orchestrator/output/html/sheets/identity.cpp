#include <algorithm>

#include "model/port.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/output/html/sheets/parts.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/wording.hpp"

namespace shakedown::html {
namespace {

class IdentityList {
public:
    void add(std::string_view term, std::string_view value) {
        list_.add(entry(term, shortened(value, 64)));
    }

    void add_fact(std::string_view term, const Facts& facts, const char* name) {
        add(term, fact_value(facts, name));
    }

    /// `x4 (capable of x16)`: a fact beside the one that it should equal.
    void add_against(std::string_view term, const Facts& facts, const char* own, const char* full,
                     const std::string& lead, const std::string& prefix = "") {
        const std::string found = fact_value(facts, own);
        const std::string most = fact_value(facts, full);
        if (found == unavailable) return add(term, found);
        const bool differs = most != found && most != unavailable;
        add(term, prefix + found + (differs ? " (" + lead + " " + prefix + most + ")" : ""));
    }

    void add_pcie_link(const Facts& facts) {
        using namespace device_fact;
        add_against("PCIe width", facts, pcie_width, max_pcie_width, "capable of", "x");
        add_against("PCIe generation", facts, pcie_generation, max_pcie_generation, "capable of");
    }

    Markup markup() const { return list_; }

private:
    Element list_{"dl.identity"};
};

const Facts& host_facts_of(const std::string& node, const Fleet& fleet) {
    static const Facts none;
    const auto found = std::ranges::find(fleet.nodes, node, &fleet::Node::name);
    return found == fleet.nodes.end() ? none : found->host;
}

/// The versions are those of the run in which it failed.
void identify_device(IdentityList& list, const Device& device, const SubjectVerdict& own,
                     const Fleet& fleet) {
    using namespace device_fact;
    const auto failed = std::ranges::find_if(device.visits, [&](const fleet::Visit& visit) {
        return fleet.runs[visit.run].id == own.findings.front().run_id;
    });
    const fleet::Visit& visit = failed == device.visits.end() ? device.visits.back() : *failed;
    const fleet::Node& node = fleet.node_of(device);
    list.add("Node",
             visit.node == node.name ? node.name : node.name + " (then " + visit.node + ")");
    list.add_fact("Serial", device.facts, serial);
    list.add("UUID", device.id);
    list.add_fact("PCI address", device.facts, pci_address);
    list.add("Driver", visit.driver);
    list.add("VBIOS", visit.vbios);
    list.add_pcie_link(device.facts);
    list.add_fact("Host CPU", node.host, host_fact::cpu);
    list.add_against("Power limit", device.facts, power_limit_w, default_power_limit_w, "default");
    list.add_fact("Kernel", node.host, host_fact::kernel);
    list.add_fact("CUDA toolkit", device.facts, cuda_toolkit);
}

void identify_port(IdentityList& list, const SubjectVerdict& own, const Facts& facts,
                   const Facts& host) {
    list.add("Node", own.node);
    list.add("Port", own.subject.port);
    list.add_fact("Adapter", facts, port_fact::adapter);
    list.add_fact("Firmware", facts, port_fact::firmware);
    list.add_fact("PCI address", facts, device_fact::pci_address);
    list.add_fact("Link layer", facts, port_fact::link_layer);
    list.add_fact("State", facts, port_fact::state);
    list.add_fact("Rate", facts, port_fact::rate_gbit_s);
    list.add_pcie_link(facts);
    list.add_fact("Switches", host, host_fact::switches);
    list.add_fact("Kernel", host, host_fact::kernel);
}

void identify_node(IdentityList& list, const SubjectVerdict& own, const Facts& host) {
    list.add("Node", own.node);
    list.add_fact("Memory", host, host_fact::memory_bytes);
    list.add_fact("CPU", host, host_fact::cpu);
    list.add_fact("CPU count", host, host_fact::cpu_count);
    list.add_fact("OS", host, host_fact::os);
    list.add_fact("CPU governor", host, host_fact::governor);
    list.add_fact("Switches", host, host_fact::switches);
    list.add_fact("Kernel", host, host_fact::kernel);
}

void identify_uplink(IdentityList& list, const SubjectVerdict& own, const Fleet& fleet) {
    std::vector<std::string> nodes;
    std::string_view path = unavailable;
    for (const fleet::Node& node : fleet.nodes) {
        const std::string_view switches = fact(node.host, host_fact::switches);
        if (switches != own.network_switch && !switches.ends_with("." + own.network_switch))
            continue;
        nodes.push_back(node.name);
        path = switches;
    }
    list.add("Switch", own.network_switch);
    list.add("Rail", own.subject.port);
    list.add("Nodes under it", hostlist::compress(nodes));
    list.add("Switches", path);
}

/// Its two ends stand side by side.
void identify_link(IdentityList& list, const SubjectVerdict& own, const Fleet& fleet) {
    const Subject& to = own.subject;
    list.add("From node", own.node);
    list.add("To node", to.peer_node.empty() ? own.node : to.peer_node);
    if (own.device.empty()) {
        list.add("From port", to.port);
        list.add("To port", to.peer);
        for (const std::string& node : {own.node, to.peer_node})
            list.add_fact("Switches", host_facts_of(node, fleet), host_fact::switches);
        return;
    }
    list.add("From UUID", own.device);
    list.add("To UUID", to.peer);
    for (const char* name : {device_fact::serial, device_fact::pci_address, device_fact::nvlinks}) {
        for (const std::string& id : {own.device, to.peer}) {
            const auto end = std::ranges::find_if(fleet.devices, [&](const Device& device) {
                return device.id == id &&
                       (id == own.device ? own.node : to.peer_node) == fleet.node_of(device).name;
            });
            list.add(fact_title(name), end == fleet.devices.end() ? std::string(unavailable)
                                                                  : fact_value(end->facts, name));
        }
    }
}

}  // namespace

Markup sheet_identity(const PageData& page, std::size_t subject) {
    const Fleet& fleet = page.fleet;
    const SubjectVerdict& own = page.verdict.of(subject);
    IdentityList list;
    switch (own.kind()) {
        case SubjectKind::device: identify_device(list, fleet.devices[subject], own, fleet); break;
        case SubjectKind::node: identify_node(list, own, host_facts_of(own.node, fleet)); break;
        case SubjectKind::port:
            identify_port(list, own,
                          subject < fleet.subject_count() ? fleet.subject(subject).facts : Facts{},
                          host_facts_of(own.node, fleet));
            break;
        case SubjectKind::pair: identify_link(list, own, fleet); break;
        case SubjectKind::group: list.add("Nodes", own.subject.members); break;
        case SubjectKind::network_switch: identify_uplink(list, own, fleet); break;
    }
    return sheet_part(capitalised(text::noun_of(own.kind())), list.markup());
}

}  // namespace shakedown::html
