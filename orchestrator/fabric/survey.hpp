#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "orchestrator/fabric/layout.hpp"

namespace shakedown::fabric {

/// What the rounds so far have settled, and what they leave in doubt. It doubts more readily than a
/// verdict does, so that nothing is blamed that was not measured again.
struct Survey {
    Survey(const Layout& layout, std::span<const Round> done);

    /// Of a port or an uplink.
    struct Standing {
        bool has_worked = false;
        bool is_sound = true;    // nothing speaks against it
        bool is_silent = false;  // the last tries that count brought nothing through
        bool is_slow = false;
        bool needs_witness = false;  // a try with a sound partner would tell more
        bool needs_repeat = false;   // so would one with any partner
        std::size_t repeats = 0;     // of its bad tries
        std::vector<std::uint32_t> partners;

        /// Whether its figures under load would be those of its uplink.
        bool can_load() const { return has_worked && !is_silent && !is_slow; }
    };

    std::vector<Standing> ports;
    std::vector<Standing> uplinks;  // by leaf
    std::vector<Pair> odd_pairs;    // bad, of ports that do well elsewhere; the most telling first
};

}  // namespace shakedown::fabric
