#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/verdict/cause.hpp"

namespace shakedown::verdict {

/// Where in the fabric a finding lies, and what points there.
struct LinkFault {
    enum class Part { cable, node, uplink, route };
    enum class Way { both, sending, receiving };

    Part part = Part::cable;
    std::string owner;                  // a node, or a leaf
    std::vector<std::string> rails;     // several, of a node
    std::vector<std::string> partners;  // in the bad tries
    std::size_t tries = 0;
    Way way = Way::both;
    bool or_partners = false;  // nothing tells it from them
    std::string or_leaf;  // every try left its leaf, so that this uplink would explain them too
    bool is_unsteady = false;  // its tries scatter too much to fail it

    // Of an uplink.
    std::size_t flows = 0;
    bool by_other_rails = false;  // its reference is its own leaves' or, of a cable, its node's
    bool is_shared = false;       // other jobs may have loaded it
};

struct PortDown {
    std::string node;
    std::string port;
    std::string link_state;  // in the kernel's words
    std::size_t peers_up = 0;
    std::size_t peers = 0;
    bool was_named = false;  // by `--ports`
};

/// A fact of a port that is lower than its peers'; or its PCIe link, than the maximum so named.
struct WeakPort {
    std::string_view fact;
};

inline Cause cause_of(const LinkFault& fault, bool is_dead) {
    using enum LinkFault::Part;
    const LinkFault::Part part = fault.part;
    if (!is_dead && fault.or_partners && fault.partners.size() > 1)
        return {.name = "like_its_partners", .is_known = false};
    if (part == cable) return {is_dead ? "dead_cable" : "slow_cable"};
    if (part == uplink) return {is_dead ? "dead_uplink" : "slow_uplink"};
    return {part == node ? "all_its_ports" : "bad_route"};
}

}  // namespace shakedown::verdict
