#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "orchestrator/fabric/round.hpp"
#include "orchestrator/fabric/uplinks.hpp"

namespace shakedown::fabric {

using PortList = std::vector<std::uint32_t>;

/// The ports by rail and leaf. Every list is in the order of the switches, and then of the nodes'
/// names, so that neighbours in it are near each other in the fabric.
struct Layout {
    explicit Layout(std::span<const Port> all);

    /// The ports of one name under one switch. Without a topology, a rail is one leaf.
    struct Leaf {
        PortList ports;
        std::uint32_t main_kind = 0;  // the commonest
    };

    struct Place {
        std::uint32_t rail = 0;
        std::uint32_t kind = 0;
        std::uint32_t leaf = 0;
        std::uint32_t position = 0;  // in its rail
    };

    std::span<const Port> ports;
    std::vector<Place> places;    // by port
    std::vector<PortList> rails;  // of one name each
    std::vector<PortList> kinds;  // of one name and kind each
    std::vector<Leaf> leaves;
    std::vector<Uplink> uplinks;  // by leaf; its `rail` is the leaf's main kind

    bool crosses(std::uint32_t a, std::uint32_t b) const {
        return places[a].leaf != places[b].leaf;
    }

    /// Over TCP the hosts set it, and beyond one switch the number of hops does.
    bool has_known_latency(std::uint32_t a, std::uint32_t b) const {
        return ports[a].has_rdma && !ports[a].switches.empty() && !crosses(a, b);
    }
};

}  // namespace shakedown::fabric
