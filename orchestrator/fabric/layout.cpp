#include "orchestrator/fabric/layout.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "orchestrator/hostlist/hostlist.hpp"

namespace shakedown::fabric {
namespace {

PortList in_fabric_order(std::span<const Port> ports) {
    PortList order(ports.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
        for (const auto text : {&Port::name, &Port::switches, &Port::node})
            if (ports[a].*text != ports[b].*text)
                return hostlist::natural_less(ports[a].*text, ports[b].*text);
        return a < b;
    });
    return order;
}

std::uint32_t last_of(const auto& list) {
    return static_cast<std::uint32_t>(list.size() - 1);
}

}  // namespace

Layout::Layout(std::span<const Port> all) : ports(all), places(all.size()) {
    std::map<std::pair<std::string_view, std::string_view>, std::uint32_t> kind_numbers;
    const Port* last = nullptr;
    for (const std::uint32_t i : in_fabric_order(ports)) {
        const Port& port = ports[i];
        const bool begins_rail = last == nullptr || last->name != port.name;
        if (begins_rail) rails.emplace_back();
        if (begins_rail || last->switches != port.switches) leaves.emplace_back();
        const auto [kind, is_new] = kind_numbers.try_emplace({port.name, port.kind}, kinds.size());
        if (is_new) kinds.emplace_back();
        rails.back().push_back(i);
        kinds[kind->second].push_back(i);
        leaves.back().ports.push_back(i);
        places[i] = {last_of(rails), kind->second, last_of(leaves), last_of(rails.back())};
        last = &port;
    }
    for (Leaf& leaf : leaves) {
        std::map<std::uint32_t, std::size_t> counts;
        for (const std::uint32_t port : leaf.ports) ++counts[places[port].kind];
        leaf.main_kind = std::ranges::max_element(counts, {}, [](const auto& each) {
                             return each.second;
                         })->first;
        uplinks.push_back({leaf.main_kind, ports[leaf.ports.front()].switches});
    }
}

}  // namespace shakedown::fabric
