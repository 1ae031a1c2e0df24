#include "orchestrator/campaign/fabric_run.hpp"

#include <algorithm>
#include <iterator>
#include <thread>

#include "orchestrator/campaign/fabric_coordinator.hpp"
#include "orchestrator/placement/cpu_set.hpp"
#include "orchestrator/site/host.hpp"
#include "orchestrator/site/ports.hpp"

namespace shakedown::campaign {
namespace {

struct PortPlace {
    std::string port;
    std::string gpu;
    int rank = 0;
    placement::CpuSet near_cpus;

    static auto fields(auto& p) { return std::tie(p.port, p.gpu, p.rank, p.near_cpus); }
};

/// `devices` holds those of each of the node's ranks, encoded.
std::vector<PortPlace> place_ports(const std::vector<PortRecord>& ports, const cluster::Node& node,
                                   const std::vector<std::optional<std::string>>& devices) {
    std::vector<DeviceRecord> gpus;
    std::vector<int> ranks;
    for (std::size_t i = 0; i < devices.size(); ++i) {
        if (!devices[i]) continue;
        for (DeviceRecord& device : decode<std::vector<DeviceRecord>>(*devices[i])) {
            if (!has_nvidia_prefix(device.id) || is_mig_slice(device.id)) continue;
            gpus.push_back(std::move(device));
            ranks.push_back(node.ranks[i]);
        }
    }
    const std::vector<std::string> nearest = site::nearest_gpus(ports, gpus);
    std::vector<PortPlace> places;
    for (std::size_t i = 0; i < ports.size(); ++i) {
        // No other GPU stands in for one that is busy or sick: its figure would be lower.
        const auto gpu = std::ranges::find(gpus, nearest[i], &DeviceRecord::id);
        const bool has_gpu = gpu != gpus.end() && gpu->state == DeviceState::ready;
        places.push_back({.port = ports[i].name,
                          .gpu = has_gpu ? gpu->id : "",
                          .rank = has_gpu ? ranks[gpu - gpus.begin()] : node.leader(),
                          .near_cpus = placement::parse_cpus(
                              site::cpus_near(fact(ports[i].facts, device_fact::pci_address)))});
    }
    return places;
}

}  // namespace

FabricRun::FabricRun(cluster::Cluster& cluster, const Orders& orders, config::Catalog catalog,
                     const ChildTerms& terms, Recorder& recorder)
    : cluster_(cluster), orders_(orders), catalog_(catalog), terms_(terms), recorder_(recorder) {
    if (cluster.is_leader() && takes_ports(orders.run, catalog))
        log_.emplace(orders, catalog, !has_rounds(), recorder);
}

bool FabricRun::has_rounds() const {
    return cluster_.nodes().size() > 1 && has_scope(orders_.run.suite, catalog_, Scope::port_pair);
}

void FabricRun::measure(std::list<DeviceRun>& runs,
                        const std::optional<std::filesystem::path>& program) {
    std::jthread coordinator;
    if (cluster_.rank() == 0)
        coordinator = std::jthread(
            [&] { coordinate_fabric(cluster_, orders_.run.suite, catalog_, terms_.stop); });
    recorder_.flush();
    std::vector<DeviceRecord> devices;
    devices.reserve(runs.size());
    for (DeviceRun& run : runs) {
        run.end_workers(0);  // a GPU in exclusive mode takes one process
        devices.push_back(run.device());
    }
    open_ports(devices, program);
    if (cluster_.is_leader())
        lead();
    else
        follow();
    links_.clear();
}

void FabricRun::open_ports(const std::vector<DeviceRecord>& devices,
                           const std::optional<std::filesystem::path>& program) {
    const auto of_ranks = cluster_.gather_on_node(encode(devices));
    std::optional<std::string> places;
    if (log_) places = encode(place_ports(log_->ports_to_measure(), cluster_.own_node(), of_ranks));
    places = cluster_.spread_on_node(std::move(places));
    if (!places) return;
    for (const PortPlace& place : decode<std::vector<PortPlace>>(*places)) {
        if (place.rank != cluster_.rank()) continue;
        ChildTerms pinned = terms_;
        if (auto near = placement::common_cpus(place.near_cpus, terms_.cpus); !near.empty())
            pinned.cpus = std::move(near);
        links_.emplace_back(program, place.port, place.gpu, std::move(pinned));
    }
}

void FabricRun::lead() {
    const port::Roster roster = log_->enrol(pool_news(), fact(site::read_facts(), host_fact::cpu));
    cluster_.send(0, cluster::Topic::outcome, encode(roster));
    for (;;) {
        std::optional<std::string> payload = encode(port::Order());
        if (!roster.ports.empty()) payload = cluster_.receive(0, cluster::Topic::round);
        if (!payload) payload = encode(port::Order(port::Over{.problem = "rank 0 fell silent"}));
        auto order = decode<port::Order>(*cluster_.spread_on_node(std::move(payload)));
        if (auto* over = std::get_if<port::Over>(&order)) {
            if (terms_.stop.requested()) over->problem = terms_.stop.reason();
            return log_->close(*over);
        }
        const auto& turn = std::get<port::Turn>(order);
        take_turn(turn);
        port::Echoes echoes = log_->add(turn, pool_news());
        if (terms_.stop.requested())
            for (port::Echo& echo : echoes) echo.address.clear();
        recorder_.sync();
        cluster_.send(0, cluster::Topic::outcome, encode(echoes));
    }
}

void FabricRun::follow() {
    pool_news();
    while (const auto payload = cluster_.spread_on_node(std::nullopt)) {
        const auto order = decode<port::Order>(*payload);
        if (std::holds_alternative<port::Over>(order)) return;
        take_turn(std::get<port::Turn>(order));
        pool_news();
    }
}

void FabricRun::take_turn(const port::Turn& turn) {
    const Suite& suite = orders_.run.suite;
    const Task& task = suite.tasks.at(turn.task);
    const BenchmarkInfo& info = info_of(task, catalog_);
    std::vector<std::jthread> threads;
    for (const port::End& end : turn.ends) {
        const auto link = std::ranges::find(links_, end.port, &PortLink::port);
        if (link == links_.end()) continue;
        const Result whose{
            .backend = port_backend,
            .subject = {.port = end.port, .peer_node = end.peer_node, .peer = end.port}};
        threads.emplace_back([&, link, whose] {
            link->measure(suite, {task, turn.task, info, row_for(task, info, suite, whose)}, end);
        });
    }
}

/// Lost workers are replaced first, side by side, so that the news has their addresses.
std::vector<PortNews> FabricRun::pool_news() {
    std::ranges::for_each(links_, &PortLink::start);
    std::vector<PortNews> own;
    own.reserve(links_.size());
    for (PortLink& link : links_) own.push_back(link.take_news());
    std::vector<PortNews> pooled;
    for (const auto& payload : cluster_.gather_on_node(encode(own)))
        if (payload)
            std::ranges::move(decode<std::vector<PortNews>>(*payload), std::back_inserter(pooled));
    return pooled;
}

void FabricRun::finish() {
    if (log_) log_->read_again();
}

}  // namespace shakedown::campaign
