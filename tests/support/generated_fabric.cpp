#include "tests/support/generated_fabric.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <map>

#include "orchestrator/fabric/planner.hpp"
#include "tests/support/dice.hpp"

namespace shakedown::support {
namespace {

using Kind = FabricFault::Kind;

constexpr double payload = 0.96;
constexpr double latency_us = 1.2;
constexpr double two_hops_us = 0.6;

const Metric bandwidth{.name = "fabric.bandwidth",
                       .title = "Bandwidth between ports",
                       .unit = "GB/s",
                       .better = Better::higher,
                       .side = Side::host,
                       .tolerance = 0.10};
const Metric latency{.name = "fabric.latency",
                     .title = "Latency between ports",
                     .unit = "us",
                     .better = Better::lower,
                     .side = Side::host,
                     .tolerance = 0.25};

class FabricModel {
public:
    explicit FabricModel(const FabricSpec& spec)
        : spec_(spec), dice_(Dice(spec.seed).of(spec.run)) {
        for (const FabricFault& fault : spec.faults) faults_.emplace(fault.where, fault);
        made_.manifest.run = {.id = fmt::format("generated-fabric-{}-{}", spec.seed, spec.run),
                              .started = 1.7e9 + (86400 * static_cast<double>(spec.run)),
                              .origin = Origin::generated,
                              .suite = {.name = "fabric"}};
        made_.manifest.run.suite.backends.clear();
        for (std::size_t node = 0; node < spec.nodes; ++node) add_node(node);
    }

    GeneratedFabric measure() && {
        while (true) {
            const auto start = std::chrono::steady_clock::now();
            auto round = fabric::next_round(made_.ports, made_.rounds, spec_.all_pairs);
            made_.planning_s +=
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
            if (!round) return std::move(made_);
            play(made_.rounds.emplace_back(std::move(*round)));
        }
    }

private:
    struct Wiring {
        std::size_t report = 0;
        std::string leaf;
        double rate = 0;  // in GB/s
    };

    void add_node(std::size_t node) {
        const std::string name = fmt::format("n{}", node + 1);
        if (!spec_.only.empty() && std::ranges::count(spec_.only, name) == 0) return;
        const std::string leaf = fmt::format("leaf{}", (node / spec_.leaf_size) + 1);
        const bool is_older = node + spec_.older_nodes >= spec_.nodes;
        const double gbit_s = is_older ? spec_.gbit_s / 2 : spec_.gbit_s;
        const std::string adapter = is_older ? "MT4123" : "MT4129";
        const std::string switches = spec_.has_topology ? "spine." + leaf : "";

        made_.manifest.nodes.push_back({name});
        NodeReport& report = made_.reports.emplace_back(NodeReport{made_.manifest.run, {name}});
        report.metrics = {bandwidth, latency};
        report.host = {{host_fact::cpu, "Generated CPU"}};
        if (spec_.has_topology) {
            report.host[host_fact::switches] = switches;
            report.host[host_fact::holds_leaf] = spec_.holds_leaves ? "yes" : "no";
        }
        const LinkLayer layer = spec_.has_rdma ? LinkLayer::infiniband : LinkLayer::ethernet;
        for (std::size_t rail = 0; rail < spec_.rails; ++rail) {
            const std::string port = fmt::format("rail{}", rail);
            const bool is_up = find(Kind::port_down, name, port) == nullptr;
            report.ports.push_back(
                {port,
                 {{port_fact::link_layer, std::string(name_of(layer))},
                  {port_fact::state, is_up ? "up" : "down"},
                  {port_fact::rate_gbit_s,
                   is_up ? fmt::to_string(gbit_s) : std::string(unavailable)},
                  {port_fact::adapter, adapter},
                  {port_fact::firmware, "28.39.1002"},
                  {device_fact::pcie_generation, "5"},
                  {device_fact::pcie_width, "16"}},
                 {{port_counter::link_downed, 0, 0}, {port_counter::symbol_errors, 0, 0}}});
            if (!is_up) continue;
            made_.ports.push_back({name, port, switches, adapter, spec_.has_rdma});
            wiring_.push_back({made_.reports.size() - 1, leaf, payload * gbit_s / 8});
        }
    }

    const FabricFault* find(Kind kind, const std::string& where, const std::string& rail,
                            const std::string& other = {}) const {
        const auto [first, last] = faults_.equal_range(where);
        const auto found = std::find_if(first, last, [&](const auto& entry) {
            const FabricFault& fault = entry.second;
            return fault.kind == kind && (fault.rail.empty() || fault.rail == rail) &&
                   fault.other == other &&
                   fault.from_round <= std::max<std::size_t>(made_.rounds.size(), 1);
        });
        return found == last ? nullptr : &found->second;
    }

    /// What is left of a rate after a fault that slows it, and one that cuts it.
    double left_by(Kind slow, Kind cut, const std::string& where, const std::string& rail,
                   const std::string& other = {}) const {
        if (find(cut, where, rail, other) != nullptr) return 0;
        const FabricFault* fault = find(slow, where, rail, other);
        return fault == nullptr ? 1 : fault->share;
    }

    double rate_alone(std::uint32_t from, std::uint32_t to) const {
        const fabric::Port& sender = made_.ports[from];
        const std::string& receiver = made_.ports[to].node;
        const auto of_cable = [&](Kind slow, std::uint32_t port) {
            return wiring_[port].rate *
                   left_by(slow, Kind::cut_cable, made_.ports[port].node, sender.name);
        };
        return std::min({of_cable(Kind::slow_cable, from), of_cable(Kind::slow_cable, to),
                         of_cable(Kind::slow_sending, from)}) *
               left_by(Kind::slow_pair, Kind::cut_pair, sender.node, sender.name, receiver) *
               left_by(Kind::slow_pair, Kind::cut_pair, receiver, sender.name, sender.node);
    }

    double uplink_rate(std::uint32_t port) const {
        return static_cast<double>(spec_.leaf_size) * payload * spec_.gbit_s / 8 /
               spec_.oversubscription *
               left_by(Kind::slow_uplink, Kind::cut_uplink, wiring_[port].leaf,
                       made_.ports[port].name);
    }

    /// A full uplink is shared unfairly: on a real one, four flows of 100 read 95 to 115.
    void play(fabric::Round& round) {
        struct Demand {
            double rates = 0;
            double weights = 0;
        };
        std::map<std::pair<std::string_view, std::string_view>, Demand> demands;
        const auto demand_on = [&](std::uint32_t port) -> Demand& {
            return demands[{wiring_[port].leaf, made_.ports[port].name}];
        };
        const auto crosses = [&](const fabric::Pair& pair) {
            return wiring_[pair.a].leaf != wiring_[pair.b].leaf;
        };
        std::vector<double> weights;
        for (const fabric::Pair& pair : round.pairs) {
            const double rate = rate_alone(pair.a, pair.b);
            weights.push_back(rate * (0.9 + (0.2 * dice_.uniform())));
            if (!crosses(pair)) continue;
            for (const std::uint32_t port : {pair.a, pair.b}) {
                demand_on(port).rates += rate;
                demand_on(port).weights += weights.back();
            }
        }
        for (std::size_t i = 0; i < round.pairs.size(); ++i) {
            fabric::Pair& pair = round.pairs[i];
            double most = std::numeric_limits<double>::max();
            for (const std::uint32_t port : {pair.a, pair.b})
                if (crosses(pair) && demand_on(port).rates > uplink_rate(port))
                    most = std::min(most, uplink_rate(port) * weights[i] / demand_on(port).weights);
            const FabricRound when{static_cast<std::uint32_t>(made_.manifest.run.started),
                                   static_cast<std::uint16_t>(made_.rounds.size()), pair.flows,
                                   round.purpose};
            pair.from_a = send(pair.a, pair.b, most, when);
            if (!pair.from_a.broke_off) pair.from_b = send(pair.b, pair.a, most, when);
        }
    }

    fabric::Outcome send(std::uint32_t from, std::uint32_t to, double most,
                         const FabricRound& when) {
        const auto noise = [&] { return 1 + (spec_.noise * dice_.normal()); };
        const double rate = std::min(rate_alone(from, to), most);
        if (rate == 0) {
            record(bandwidth, from, to, no_value, when);
            return {.broke_off = true};
        }
        const double free = dice_.uniform() < spec_.busy ? 1 - (dice_.uniform() / 4) : 1;
        fabric::Outcome outcome{.bandwidth = rate * free * noise()};
        record(bandwidth, from, to, outcome.bandwidth, when);
        if (when.purpose == Purpose::uplinks) return outcome;

        outcome.latency = latency_us * noise() / free;
        if (wiring_[from].leaf != wiring_[to].leaf) outcome.latency += two_hops_us;
        for (const std::uint32_t port : {from, to})
            if (const auto* fault =
                    find(Kind::high_latency, made_.ports[port].node, made_.ports[port].name))
                outcome.latency /= fault->share;
        record(latency, from, to, outcome.latency, when);
        return outcome;
    }

    void record(const Metric& metric, std::uint32_t from, std::uint32_t to, double value,
                const FabricRound& when) {
        const fabric::Port& receiver = made_.ports[to];
        Result& result = made_.reports[wiring_[from].report].results.emplace_back(
            Result{.backend = "ucx",
                   .task = metric.name,
                   .metric = metric.name,
                   .params = "memory=host",
                   .unit = metric.unit,
                   .better = metric.better,
                   .timer = "host",
                   .method = "generated/1",
                   .headline = true,
                   .judged = spec_.has_rdma || metric.better == Better::higher,
                   .details = with_round({}, when),
                   .subject = {receiver.name, receiver.node, receiver.name}});
        if (has_value(value))
            set_samples(result, {value});
        else
            set_failure(result, Status::timeout, "the link carried nothing for 5 s");
    }

    const FabricSpec& spec_;
    Dice dice_;
    std::multimap<std::string, FabricFault> faults_;  // by where they are
    std::vector<Wiring> wiring_;                      // by port
    GeneratedFabric made_;
};

}  // namespace

GeneratedFabric generate_fabric(const FabricSpec& spec) {
    return FabricModel(spec).measure();
}

}  // namespace shakedown::support
