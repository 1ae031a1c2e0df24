#include "orchestrator/verdict/fabric_record.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "model/port_memory.hpp"

namespace shakedown::verdict {
namespace {

std::vector<const Link*> links_in_rounds(const Fleet& fleet) {
    std::vector<const Link*> links;
    for (const Link& link : fleet.links)
        if (link.round) links.push_back(&link);
    return links;
}

std::vector<std::size_t> ends_of(std::span<const Link* const> links, const Fleet& fleet) {
    std::vector<bool> took_part(fleet.subject_count());
    for (const Link* link : links) took_part[link->from] = took_part[link->to] = true;
    std::vector<std::size_t> subjects;
    for (std::size_t i = 0; i < took_part.size(); ++i)
        if (took_part[i]) subjects.push_back(i);
    return subjects;
}

std::vector<fabric::Port> as_ports(const std::vector<std::size_t>& subjects, const Fleet& fleet,
                                   std::optional<std::size_t> run) {
    std::vector<fabric::Port> ports;
    ports.reserve(subjects.size());
    for (const std::size_t i : subjects) {
        const Device& port = fleet.subject(i);
        const Node& node = fleet.node_of(port);
        // Two clusters may each have a leaf1.
        const std::string cluster = fleet.address_of(node.name).cluster;
        const auto then =
            std::ranges::find_if(port.visits, [&](const Visit& visit) { return visit.run == run; });
        const std::string_view switches =
            fact(then == port.visits.end() ? node.host : *then->host, host_fact::switches);
        const bool has_leaf = switches != unavailable && !switches.empty();
        ports.push_back({node.name, port.subject.port,
                         has_leaf ? cluster + "." + std::string(switches) : "",
                         kind_of(port) + std::string(fact(node.host, host_fact::cpu)),
                         has_rdma({.facts = port.facts})});
    }
    return ports;
}

/// A transfer needs its acknowledgements, so a break in one direction is one in both.
void spread_breaks(std::vector<Transfer>& transfers) {
    using Direction = std::tuple<std::uint16_t, std::uint32_t, std::uint32_t>;
    std::map<Direction, Transfer> opposites;
    for (const Transfer& each : transfers)
        if (each.break_off != nullptr)
            opposites[{each.round.number, each.to, each.from}] = {
                each.to, each.from, each.round, {}, each.break_off};
    for (Transfer& each : transfers)
        if (const auto known = opposites.extract({each.round.number, each.from, each.to});
            known && each.break_off == nullptr)
            each.break_off = known.mapped().break_off;
    for (const auto& [direction, transfer] : opposites) transfers.push_back(transfer);
}

}  // namespace

const Link* Transfer::like(const Figure& figure) const {
    const auto found = std::ranges::find_if(results, [&](const Link& link) {
        return link.status == Status::ok && link.quantity == figure.quantity &&
               link.work == figure.work;
    });
    return found == results.end() ? nullptr : &*found;
}

FabricRecord::FabricRecord(const Fleet& fleet)
    : FabricRecord(fleet, links_in_rounds(fleet), std::nullopt) {}

FabricRecord::FabricRecord(const Fleet& fleet, std::span<const Link* const> links,
                           std::optional<std::size_t> run)
    : subjects_(ends_of(links, fleet)), ports_(as_ports(subjects_, fleet, run)), layout_(ports_) {
    std::vector<std::uint32_t> places(fleet.subject_count());
    for (std::uint32_t port = 0; port < subjects_.size(); ++port) places[subjects_[port]] = port;

    std::map<std::pair<std::size_t, std::uint32_t>, std::vector<Transfer>> by_phase;
    std::set<std::pair<QuantityId, std::uint32_t>> known;
    const Link* last = nullptr;
    for (const Link* each : links) {
        const Link& link = *each;
        if (link.status != Status::ok && !link.broke_off()) continue;
        std::vector<Transfer>& transfers = by_phase[{link.run, link.round.began}];
        if (last == nullptr || last->from != link.from || last->to != link.to ||
            last->time() != link.time())
            transfers.push_back({places[link.from], places[link.to], link.round, {&link, 1}});
        last = &link;
        Transfer& transfer = transfers.back();
        transfer.results = {transfer.results.data(), &link + 1};
        if (link.broke_off() && transfer.break_off == nullptr) transfer.break_off = &link;
        if (link.status == Status::ok && known.emplace(link.quantity, link.work).second)
            examples_.push_back(&link);
    }
    for (auto& [when, transfers] : by_phase) {
        spread_breaks(transfers);
        phases_.push_back({when.first, std::move(transfers)});
    }
}

std::string FabricRecord::name_of_leaf(std::uint32_t leaf) const {
    const std::string& switches = layout_.uplinks[leaf].switches;
    return switches.substr(switches.rfind('.') + 1);
}

bool is_plain_rate(const Key& key) {
    return key.unit == "GB/s" && key.better == Better::higher && !is_from_gpu_memory(key.params);
}

}  // namespace shakedown::verdict
