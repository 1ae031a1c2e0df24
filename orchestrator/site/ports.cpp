#include "orchestrator/site/ports.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <ifaddrs.h>
#include <net/if_arp.h>
#include <netinet/in.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <tuple>

#include "model/port_files.hpp"
#include "model/sysfs.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "orchestrator/site/host.hpp"

namespace shakedown::site {
namespace {

namespace fs = std::filesystem;

constexpr auto rdma_error_counters =
    words(port_counter::buffer_overruns, port_counter::link_integrity, port_counter::symbol_errors,
          "link_error_recovery", "port_rcv_errors", "port_xmit_discards");
constexpr auto interface_error_counters = words("rx_crc_errors", "rx_errors", "tx_errors");

/// 400 of `400 Gb/sec (4X NDR)`; 0 of `Unknown`.
double leading_number(const fs::path& file) {
    const std::string text = first_line(file);
    return to_number(split(text, ' ').front()).value_or(0);
}

/// `ACTIVE` of `4: ACTIVE`.
std::string state_word(const fs::path& file) {
    const std::string text = first_line(file);
    return std::string(trim(split(text, ':').back()));
}

std::string if_positive(double number) {
    return number > 0 ? fmt::format("{:g}", number) : "";
}

/// A device's path down the PCI tree, from its host bridge; empty if it is not on that bus.
std::vector<std::string> pci_path(const fs::path& device) {
    std::error_code absent;
    std::vector<std::string> path;
    for (const fs::path& part : fs::canonical(device, absent))
        if (fnmatch("pci*:??", part.c_str(), 0) == 0 || fnmatch("*:??:??.?", part.c_str(), 0) == 0)
            path.push_back(part);
    return path;
}

fs::path pci_folder(std::string_view address, const fs::path& root) {
    return root / "sys/bus/pci/devices" / lower_case(address);
}

Facts pci_facts(const PortFiles& port, const fs::path& root) {
    const std::vector<std::string> path = pci_path(port.adapter / "device");
    const std::string address = path.empty() ? "" : path.back();
    const fs::path folder = pci_folder(address, root);
    const auto generation = [&](const char* file) {
        // 2.5, 5 and 8 GT/s; from there on each generation doubles it.
        const double rate = leading_number(folder / file);
        return if_positive(rate < 8 ? rate / 2.5 : std::log2(rate));
    };
    const auto width = [&](const char* file) {
        const double lanes = leading_number(folder / file);
        return if_positive(lanes <= 32 ? lanes : 0);  // a virtual function may say 63 or 255
    };
    const auto numa_node = numa_node_of(address, root);
    return {{device_fact::pci_address, address},
            {device_fact::numa_node, numa_node ? std::to_string(*numa_node) : ""},
            {device_fact::pcie_generation, generation("current_link_speed")},
            {device_fact::pcie_width, width("current_link_width")},
            {device_fact::max_pcie_generation, generation("max_link_speed")},
            {device_fact::max_pcie_width, width("max_link_width")}};
}

/// Of IPoIB, or the one under RoCE.
std::string interface_of(const PortFiles& port) {
    if (auto name = first_line(port.folder / "gid_attrs/ndevs/0"); !name.empty()) return name;
    for (const fs::path& interface : entries_of(port.adapter / "device/net"))
        if (std::to_string(count_in(interface / "dev_port").value_or(0) + 1) ==
            port.folder.filename())
            return interface.filename();
    return "";
}

void add_counter(PortRecord& port, std::string_view name, const fs::path& file) {
    if (const auto count = count_in(file)) port.counters.push_back({std::string(name), count});
}

void set_link(PortRecord& port, LinkLayer layer, bool is_active, double gbit_s) {
    port.facts[port_fact::link_layer] = name_of(layer);
    port.facts[port_fact::state] = is_active ? "up" : "down";
    port.facts[port_fact::rate_gbit_s] = if_positive(is_active ? gbit_s : 0);
}

void read_rdma_port(PortRecord& port, const PortFiles& files, const fs::path& root) {
    const bool is_roce = first_line(files.folder / "link_layer") == "Ethernet";
    const std::string state = state_word(files.folder / "state");
    const std::string interface = interface_of(files);
    set_link(port, is_roce ? LinkLayer::roce : LinkLayer::infiniband, state == "ACTIVE",
             leading_number(files.folder / "rate"));
    port.facts[port_fact::link_state] = state + ", " + state_word(files.folder / "phys_state");
    port.facts[port_fact::adapter] = first_line(files.adapter / "hca_type");
    port.facts[port_fact::firmware] = first_line(files.adapter / "fw_ver");
    port.facts[port_fact::interface] = interface;

    // Under RoCE it is Ethernet that trains the link, and counts its losses.
    add_counter(port, port_counter::link_downed,
                is_roce && !interface.empty()
                    ? root / "sys/class/net" / interface / "carrier_down_count"
                    : files.folder / "counters/link_downed");
    for (const std::string_view name : rdma_error_counters)
        add_counter(port, name, files.folder / "counters" / name);
}

void read_interface(PortRecord& port, const PortFiles& files) {
    const std::string state = first_line(files.folder / "operstate");
    const bool is_active =
        state == "up" || (state == "unknown" && count_in(files.folder / "carrier") == 1U);
    set_link(port, LinkLayer::ethernet, is_active, leading_number(files.folder / "speed") / 1000);
    port.facts[port_fact::link_state] = state;
    port.facts[port_fact::interface] = files.name;

    add_counter(port, port_counter::link_downed, files.folder / "carrier_down_count");
    for (const std::string_view name : interface_error_counters)
        add_counter(port, name, files.folder / "statistics" / name);
}

PortRecord read_port(const PortFiles& files, const fs::path& root) {
    PortRecord port{files.name, pci_facts(files, root)};
    if (files.has_rdma)
        read_rdma_port(port, files, root);
    else
        read_interface(port, files);
    for (auto& [name, value] : port.facts)
        if (value.empty()) value = unavailable;
    return port;
}

PortRecord absent_port(const std::string& name) {
    return {name, {{port_fact::state, "down"}, {port_fact::link_state, "absent"}}};
}

/// Not so a virtual function beside its physical one, a ConnectX-8's device for subnet management,
/// or the ConnectX-7 through which a B200 or B300 board reaches its own NVSwitches.
bool has_own_cable(const PortFiles& port) {
    const std::string board = first_line(port.adapter / "board_id");
    return board != "MT_0000001121" && board != "NVD0000000079" && !port.name.starts_with("smi") &&
           entries_of(port.adapter / "device/physfn/infiniband").empty();
}

/// Itself, or as a bond, a VLAN or a bridge over one that has. A container engine's bridges and
/// tunnels have addresses too.
bool has_adapter(const fs::path& interface) {
    return std::ranges::any_of(entries_of(interface), [](const fs::path& entry) {
        const std::string name = entry.filename();
        return name == "device" || (name.starts_with("lower_") && has_adapter(entry));
    });
}

bool reaches_other_nodes(const sockaddr& address) {
    if (address.sa_family == AF_INET)  // 169.254 leads to the node's own BMC
        return ntohl(reinterpret_cast<const sockaddr_in&>(address).sin_addr.s_addr) >> 16 != 0xa9fe;
    return address.sa_family == AF_INET6 &&
           !IN6_IS_ADDR_LINKLOCAL(&reinterpret_cast<const sockaddr_in6&>(address).sin6_addr);
}

}  // namespace

std::set<std::string> interfaces_with_address() {
    ifaddrs* first = nullptr;
    if (getifaddrs(&first) != 0) return {};
    const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(first, freeifaddrs);
    std::set<std::string> names;
    for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next)
        if (each->ifa_addr != nullptr && reaches_other_nodes(*each->ifa_addr))
            names.emplace(each->ifa_name);
    return names;
}

std::vector<PortRecord> choose_ports(const std::vector<std::string>& named, bool or_ethernet,
                                     const fs::path& root, const std::set<std::string>& addressed) {
    const std::vector<PortFiles> all = list_port_files(root);
    std::vector<PortRecord> ports;
    const auto take = [&](const auto& is_wanted) {
        for (const PortFiles& files : all)
            if (is_wanted(files)) ports.push_back(read_port(files, root));
        return std::ranges::any_of(all, is_wanted);
    };
    for (const std::string& name : named) {
        const auto has_name = [&](const PortFiles& files) {
            return files.full_name == name || files.adapter.filename() == name;
        };
        if (!take(has_name)) ports.push_back(absent_port(name));
    }
    if (ports.empty())
        take([](const PortFiles& files) { return files.has_rdma && has_own_cable(files); });
    const auto is_candidate = [&](const PortFiles& files) {
        return or_ethernet && addressed.contains(files.name) &&
               count_in(files.folder / "type") == unsigned{ARPHRD_ETHER};
    };
    if (ports.empty())
        take([&](const PortFiles& files) {
            return is_candidate(files) && has_adapter(files.folder);
        });
    if (ports.empty()) take(is_candidate);  // inside a container, none has an adapter

    std::ranges::sort(ports, [](const PortRecord& a, const PortRecord& b) {
        return strverscmp(a.name.c_str(), b.name.c_str()) < 0;
    });
    ports.erase(std::ranges::unique(ports, {}, &PortRecord::name).begin(), ports.end());
    return ports;
}

void read_again(PortRecord& port, const fs::path& root) {
    const auto files = find_port_files(port.name, root);
    const PortRecord now = files ? read_port(*files, root) : absent_port(port.name);
    for (Counter& counter : port.counters) {
        const auto later = std::ranges::find(now.counters, counter.name, &Counter::name);
        if (later != now.counters.end()) counter.after = later->before;
    }
    const bool is_slower = numeric_fact(now.facts, port_fact::rate_gbit_s) <
                           numeric_fact(port.facts, port_fact::rate_gbit_s);
    if (is_up(port) && (is_slower || !is_up(now)))
        for (const char* name : {port_fact::state, port_fact::link_state, port_fact::rate_gbit_s})
            port.facts[name] = fact(now.facts, name);
}

std::vector<std::string> nearest_gpus(const std::vector<PortRecord>& ports,
                                      const std::vector<DeviceRecord>& gpus, const fs::path& root) {
    std::vector<std::string> nearest;
    for (const PortRecord& port : ports) {
        const std::string_view own = fact(port.facts, device_fact::pci_address);
        const std::vector<std::string> path = pci_path(pci_folder(own, root));
        const auto nearness = [&](const DeviceRecord& gpu) {
            const std::string_view other = fact(gpu.facts, device_fact::pci_address);
            const std::vector<std::string> other_path = pci_path(pci_folder(other, root));
            return std::tuple(std::ranges::mismatch(path, other_path).in1 - path.begin(),
                              numa_node_of(own, root) == numa_node_of(other, root),
                              -std::ranges::count(nearest, gpu.id));
        };
        const auto best = std::ranges::max_element(gpus, {}, nearness);
        nearest.push_back(best == gpus.end() ? "" : best->id);
    }
    return nearest;
}

}  // namespace shakedown::site
