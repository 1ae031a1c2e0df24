#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>

#include "orchestrator/verdict/verdict.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/generated_fabric.hpp"

namespace shakedown::made_up {

/// Gives the labels of what is at fault: `n3 rail1`, `n3` or `leaf2 rail0`. What is slow has lost
/// 15% to 70%. No node and no leaf has two faults, and a leaf that is not full has none of its own.
inline std::set<std::string> add_random_faults(support::FabricSpec& spec, std::size_t count) {
    using enum support::FabricFault::Kind;
    constexpr std::array kinds{slow_cable, slow_cable, slow_cable, slow_sending, high_latency,
                               cut_cable,  cut_cable,  port_down,  slow_uplink,  cut_uplink};
    support::Dice dice = support::Dice(spec.seed).of(count + 1000);
    const auto below = [&](std::size_t end) {
        return static_cast<std::size_t>(dice.uniform() * static_cast<double>(end));
    };
    std::set<std::string> places;
    std::set<std::string> labels;
    while (labels.size() < count) {
        support::FabricFault fault{.kind = kinds.at(below(kinds.size())),
                                   .where = fmt::format("n{}", 1 + below(spec.nodes)),
                                   .rail = fmt::format("rail{}", below(spec.rails)),
                                   .share = 0.3 + (0.55 * dice.uniform())};
        if (fault.kind == slow_uplink || fault.kind == cut_uplink)
            fault.where = fmt::format("leaf{}", 1 + below(spec.nodes / spec.leaf_size));
        if (fault.kind == high_latency) fault.share = std::min(fault.share, 0.7);
        if (fault.kind == cut_cable) fault.from_round = 1 + below(3);
        if (fault.kind == slow_cable && below(3) == 0) fault.rail.clear();
        if (!places.insert(fault.where).second) continue;
        labels.insert(fault.rail.empty() ? fault.where : fault.where + " " + fault.rail);
        spec.faults.push_back(fault);
    }
    return labels;
}

/// The labels of what fails or is incomplete.
inline std::set<std::string> blamed_in(const verdict::Verdict& verdict) {
    std::set<std::string> labels;
    for (const verdict::SubjectVerdict& own : verdict.subjects)
        if (own.grade > verdict::Grade::warn)
            labels.insert(own.label() + (own.grade == verdict::Grade::fail ? "" : " (incomplete)"));
    return labels;
}

}  // namespace shakedown::made_up
