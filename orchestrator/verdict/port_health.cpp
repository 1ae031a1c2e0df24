#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "model/fabric_run.hpp"
#include "orchestrator/fabric/diagnosis.hpp"
#include "orchestrator/fleet/coverage.hpp"
#include "orchestrator/verdict/fabric_checks.hpp"

namespace shakedown::verdict {
namespace {

/// By the InfiniBand specification's bit error rate, as NVSentinel has it.
constexpr double symbol_errors_an_hour = 120;

bool is_known_port(const Device& other) {
    return other.subject_kind() == SubjectKind::port && other.facts.contains(port_fact::state);
}

bool is_up_now(const Device& port) {
    return fact(port.facts, port_fact::state) == "up";
}

/// Nodes are alike if they have one CPU model, and as many GPUs.
using NodeKind = std::pair<std::string_view, std::uint64_t>;

NodeKind kind_of_node(const Node& node) {
    std::uint64_t gpus = 0;
    for (const Node::Report& report : node.reports)
        gpus = std::max(gpus, report.expected_gpus.value_or(0));
    return {fact(node.host, host_fact::cpu), gpus};
}

/// The ports of one name on like nodes.
class PortPeers {
public:
    std::vector<const Device*> ports;
    std::size_t up = 0;
    std::map<std::size_t, std::ptrdiff_t> measured_less_unmeasured;  // by run

    /// Among the ports that are up, and have its adapter.
    double usual_number(const Device& port, const char* name) {
        const auto [known, is_new] = numbers_.try_emplace({adapter_of(port), name});
        if (is_new) {
            std::vector<double> values;
            for (const Device* peer : ports)
                if (is_up_now(*peer) && adapter_of(*peer) == adapter_of(port))
                    values.push_back(numeric_fact(peer->facts, name));
            known->second = fabric::usual_of(std::move(values));
        }
        return known->second;
    }

    /// The commonest value, if more peers have that than have the port's own.
    std::optional<std::string_view> rival(const Device& port, std::string_view name) {
        const auto is_like = [&](const Device& peer) {
            return name == port_fact::adapter || adapter_of(peer) == adapter_of(port);
        };
        const auto [known, is_new] = tallies_.try_emplace({adapter_of(port), name});
        PeerSettings::Tally& tally = known->second;
        if (is_new)
            for (const Device* peer : ports)
                if (const auto value = fact(peer->facts, name);
                    value != unavailable && is_like(*peer))
                    ++tally[value];
        const auto own = tally.find(fact(port.facts, name));
        if (own == tally.end()) return std::nullopt;
        const auto commonest =
            std::ranges::max_element(tally, {}, [](const auto& each) { return each.second; });
        return commonest->second > own->second ? std::optional(commonest->first) : std::nullopt;
    }

private:
    using ByAdapter = std::pair<std::string_view, std::string_view>;

    static std::string_view adapter_of(const Device& port) {
        return fact(port.facts, port_fact::adapter);
    }

    std::map<ByAdapter, double> numbers_;
    std::map<ByAdapter, PeerSettings::Tally> tallies_;
};

/// Every rule put to one port.
class PortCheckup {
public:
    PortCheckup(const Device& port, PortPeers& peers, const Context& context,
                SubjectVerdict& verdict)
        : port_(port), peers_(peers), context_(context), verdict_(verdict) {}

    void check() {
        if (!is_up_now(port_)) check_down();
        check_counters();
        if (!is_up_now(port_)) return;
        hold_to_peers(rule::port_rate, port_fact::rate_gbit_s);
        hold_to_peers(rule::port_pcie, device_fact::pcie_generation);
        if (!hold_to_peers(rule::port_pcie, device_fact::pcie_width)) check_lanes();
        for (const char* name : {port_fact::adapter, port_fact::firmware})
            if (const auto usual = peers_.rival(port_, name))
                report(rule::port_firmware,
                       {.detail = OddSetting{name, std::string(fact(port_.facts, name)),
                                             std::string(*usual)}});
    }

private:
    const RunInfo& run_of(const Visit& visit) const { return context_.fleet.runs[visit.run]; }

    void report(Rule rule, Finding finding, const Visit* visit = nullptr, bool is_cleared = false) {
        finding.level = std::min(finding.level, context_.rules.ceiling_of(rule));
        finding.rule = rule;
        finding.run_id = run_of(visit != nullptr ? *visit : port_.visits.back()).id;
        finding.figure.metric = rule.name;
        finding.cause = is_cleared ? cause::did_not_recur : Cause{rule.name};
        if (finding.level > (is_cleared ? Grade::warn : Grade::pass))
            (is_cleared ? verdict_.cleared : verdict_.findings).push_back(std::move(finding));
    }

    /// Spare ports are down on every node.
    void check_down() {
        const Visit& visit = port_.visits.back();
        const std::vector<std::string> named = named_ports(run_of(visit));
        PortDown down{.node = visit.node,
                      .port = port_.subject.port,
                      .link_state = std::string(fact(port_.facts, port_fact::link_state)),
                      .peers_up = peers_.up,
                      .peers = peers_.ports.size() - 1,
                      .was_named = std::ranges::count(named, port_.subject.port) > 0};
        if (down.was_named || visit.measured || 2 * down.peers_up > down.peers)
            report(rule::port_down, {.detail = std::move(down)});
    }

    bool hold_to_peers(Rule rule, const char* name) {
        const double own = numeric_fact(port_.facts, name);
        const double usual = peers_.usual_number(port_, name);
        if (own < usual) report(rule, {.value = own, .reference = usual, .detail = WeakPort{name}});
        return own < usual;
    }

    /// Where its peers are as narrow, that may be what the slot is wired for.
    void check_lanes() {
        const double own = numeric_fact(port_.facts, device_fact::pcie_width);
        const double most = numeric_fact(port_.facts, device_fact::max_pcie_width);
        if (own < most)
            report(rule::port_pcie, {.level = Grade::warn,
                                     .value = own,
                                     .reference = most,
                                     .detail = WeakPort{device_fact::max_pcie_width}});
    }

    Grade level_of(const Counter& counter, const Visit& visit) const {
        using namespace port_counter;
        if (counter.rise() == 0) return Grade::pass;
        if (std::ranges::count(words(link_downed, buffer_overruns, link_integrity), counter.name) >
            0)
            return Grade::fail;
        if (counter.name != symbol_errors) return Grade::pass;
        const double hours = std::max(run_of(visit).suite.duration_s / 3600, 1.0);
        return static_cast<double>(counter.rise()) > symbol_errors_an_hour * hours ? Grade::fail
                                                                                   : Grade::warn;
    }

    /// A cable has no serial number by which to tell a new one. But within one job nobody has
    /// touched it.
    bool was_tested_since(const Visit& visit) const {
        return std::any_of(&visit + 1, std::to_address(port_.visits.end()),
                           [&](const Visit& later) {
                               const std::string& job = run_of(later).job_id;
                               return later.measured && !later.counters.empty() &&
                                      (job.empty() || job != run_of(visit).job_id);
                           });
    }

    void check_counters() {
        for (const Visit& visit : port_.visits)
            for (const Counter& counter : visit.counters)
                if (const Grade level = level_of(counter, visit); level != Grade::pass)
                    report(rule::port_errors,
                           {.level = level,
                            .value = static_cast<double>(*counter.after),
                            .reference = static_cast<double>(*counter.before),
                            .detail = counter},
                           &visit, was_tested_since(visit));
        if (std::ranges::count(verdict_.findings, rule::port_errors, &Finding::rule) > 0)
            verdict_.cleared.clear();
    }

    const Device& port_;
    PortPeers& peers_;
    const Context& context_;
    SubjectVerdict& verdict_;
};

using Rails = std::map<std::string_view, PortPeers>;

/// Nodes of one kind, in runs that recorded ports.
struct LikeNodes {
    std::vector<std::size_t> nodes;
    Rails rails;
};

std::map<NodeKind, LikeNodes> like_nodes_in(const Fleet& fleet) {
    std::map<NodeKind, LikeNodes> kinds;
    std::set<std::size_t> runs;
    for (const Device& port : fleet.others) {
        if (!is_known_port(port)) continue;
        PortPeers& peers = kinds[kind_of_node(fleet.node_of(port))].rails[port.subject.port];
        peers.ports.push_back(&port);
        peers.up += is_up_now(port) ? 1 : 0;
        for (const Visit& visit : port.visits) {
            runs.insert(visit.run);
            peers.measured_less_unmeasured[visit.run] += visit.measured ? 1 : -1;
        }
    }
    for (std::size_t i = 0; i < fleet.nodes.size(); ++i)
        if (std::ranges::any_of(fleet.nodes[i].reports,
                                [&](const Node::Report& each) { return runs.contains(each.run); }))
            kinds[kind_of_node(fleet.nodes[i])].nodes.push_back(i);
    return kinds;
}

/// A node that has as many ports as its peers, under other names, lacks none.
void find_absent_ports(const LikeNodes& like, const Fleet& fleet, Verdict& verdict) {
    std::vector<std::string_view> usual;
    for (const auto& [name, peers] : like.rails)
        if (2 * peers.up >= like.nodes.size() &&
            (peers.up > 1 || has_rdma({.facts = peers.ports[0]->facts})))
            usual.push_back(name);
    for (const std::size_t node : like.nodes) {
        Note absent{.topic = Topic::ports_absent, .items = {usual.begin(), usual.end()}};
        std::size_t others_up = 0;
        for (const Device& port : others_of_node(node, fleet))
            if (is_known_port(port) && std::erase(absent.items, port.subject.port) == 0)
                others_up += is_up_now(port) ? 1 : 0;
        if (absent.items.size() > others_up)
            verdict.missing.push_back({fleet.nodes[node].name, std::move(absent)});
    }
}

/// Whether it has no figure, although a run that expected its node measured most of its peers.
bool was_passed_over(const Device& port, PortPeers& peers, const Fleet& fleet) {
    return !port.measured && is_up_now(port) &&
           std::ranges::any_of(
               fleet.runs_of_node.at(fleet.node_of(port).name),
               [&](std::size_t run) { return peers.measured_less_unmeasured[run] > 0; });
}

/// The functions of one adapter share its slot.
std::string_view slot_of(const Device& port) {
    const std::string_view address = fact(port.facts, device_fact::pci_address);
    return address.substr(0, address.rfind('.'));
}

}  // namespace

std::span<const Device> others_of_node(std::size_t node, const Fleet& fleet) {
    return std::ranges::equal_range(fleet.others, node, {}, &Device::node);
}

void check_port_health(const Context& context, Verdict& verdict) {
    const Fleet& fleet = context.fleet;
    for (auto& [kind, like] : like_nodes_in(fleet)) {
        for (auto& [name, peers] : like.rails)
            for (const Device* port : peers.ports) {
                SubjectVerdict& own = verdict.subjects[port - fleet.others.data()];
                PortCheckup(*port, peers, context, own).check();
                if (fleet::only_health_checked(*port, fleet))
                    context.rules.soften_for_health_check(own.findings);
            }
        find_absent_ports(like, fleet, verdict);
    }
}

void check_ports_are_measured(const Context& context, Verdict& verdict) {
    const Fleet& fleet = context.fleet;
    std::set<std::string> cut_off;
    for (const SubjectVerdict& own : verdict.subjects)
        if (own.kind() == SubjectKind::node &&
            std::ranges::count(own.findings, rule::dead_link, &Finding::rule) > 0)
            cut_off.insert(own.node);
    for (auto& [kind, like] : like_nodes_in(fleet))
        for (auto& [name, peers] : like.rails)
            for (const Device* port : peers.ports) {
                SubjectVerdict& own = verdict.subjects[port - fleet.others.data()];
                if (was_passed_over(*port, peers, fleet) && own.lacks.empty() &&
                    !has_failure(own.findings) && !cut_off.contains(own.node))
                    own.lacks.push_back({Topic::nothing_measured});
            }
}

void check_port_count(std::size_t node, const InventoryEntry& entry, const Context& context,
                      Verdict& verdict) {
    const auto up = static_cast<std::uint64_t>(
        std::ranges::count_if(others_of_node(node, context.fleet), is_up_now));
    if (up < entry.ports.value_or(0) && !std::ranges::all_of(context.fleet.runs, is_idle_only))
        verdict.missing.push_back({context.fleet.nodes[node].name,
                                   {.topic = Topic::too_few_ports,
                                    .place = entry.place,
                                    .found = up,
                                    .expected = *entry.ports}});
}

std::optional<HardwareLimit> limit_of_port(const Device& port, const Fleet& fleet) {
    // Headers and PCIe's own packets take their part. docs/rules.md has the source.
    constexpr double healthy_share = 0.8;
    constexpr double fastest_8b10b_gbit_s = 40;

    const double gbit_s = numeric_fact(port.facts, port_fact::rate_gbit_s);
    if (!has_rdma({.facts = port.facts}) || !has_value(gbit_s)) return std::nullopt;
    const bool counts_its_code =
        fact(port.facts, port_fact::link_layer) == name_of(LinkLayer::infiniband) &&
        gbit_s <= fastest_8b10b_gbit_s;
    const double slot = kernels::limit_of(
        kernels::Bound::link,
        {.pcie_generation = numeric_fact(port.facts, device_fact::pcie_generation),
         .pcie_width = numeric_fact(port.facts, device_fact::pcie_width)});
    const auto sharers =
        std::ranges::count_if(others_of_node(port.node, fleet), [&](const Device& other) {
            return &other == &port || (other.measured && slot_of(other) != unavailable &&
                                       slot_of(other) == slot_of(port));
        });
    const double most =
        std::fmin(gbit_s / (counts_its_code ? 10 : 8), slot / static_cast<double>(sharers));
    // Without its PCIe link, nothing says that the line is what limits it.
    return HardwareLimit{most, healthy_share * most, has_value(slot)};
}

}  // namespace shakedown::verdict
