#include "orchestrator/fabric/planner.hpp"

#include <algorithm>
#include <map>

#include "orchestrator/fabric/retests.hpp"

namespace shakedown::fabric {
namespace {

/// Two sweeps give each a partner on either side. Among few, every second one may be at fault, and
/// only a third sweep shows a good figure at all.
constexpr std::size_t most_sweeps = 3;
constexpr std::size_t few_ports = 8;
constexpr std::size_t few_leaves_to_sweep = 4;

/// Whatever is still in doubt by then, the uplinks get their turn.
constexpr std::size_t most_rounds_before_uplinks = 10;

/// A loaded round that breaks off leaves its ports in doubt, so the last rounds are theirs.
constexpr std::size_t rounds_after_uplinks = 3;

/// Places in a list. They are near each other, so that few pairs cross a switch that is not known.
std::vector<std::pair<std::size_t, std::size_t>> neighbours(std::size_t count, std::size_t sweep) {
    if (count == 2) return {{0, 1}};
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t i = 0; i + 1 < count; ++i) {
        if (sweep < 2 && i % 2 == sweep) pairs.emplace_back(i, i + 1);
        if (sweep == 2 && i % 4 < 2 && i + 2 < count) pairs.emplace_back(i, i + 2);
    }
    if (sweep == 1 && count > 0 && count % 2 == 0) pairs.emplace_back(count - 1, 0);
    return pairs;
}

/// Like ports within each leaf. Those that are alone in theirs meet each other.
std::vector<Pair> sweep_of_cables(const Layout& layout, std::size_t sweep) {
    std::vector<Pair> pairs;
    const auto add = [&](const PortList& ports) {
        for (const auto& [i, j] : neighbours(ports.size(), sweep))
            pairs.push_back({ports[i], ports[j]});
    };
    for (const PortList& kind : layout.kinds) {
        if (sweep == 2 && kind.size() > few_ports) continue;
        std::map<std::uint32_t, PortList> by_leaf;
        for (const std::uint32_t port : kind)
            if (layout.ports[port].is_usable) by_leaf[layout.places[port].leaf].push_back(port);
        PortList alone;
        for (const auto& [leaf, ports] : by_leaf) {
            if (ports.size() == 1) alone.push_back(ports.front());
            add(ports);
        }
        add(alone);
    }
    return pairs;
}

/// Leaves of a size meet, so that each is loaded in full.
std::vector<Pair> sweep_of_uplinks(const Layout& layout, const Survey& survey, std::size_t sweep) {
    std::map<std::uint32_t, std::vector<PortList>> by_rail;
    for (PortList& ports : loading_ports(layout, survey))
        if (!ports.empty()) by_rail[layout.places[ports.front()].kind].push_back(std::move(ports));
    std::vector<Pair> pairs;
    for (auto& [rail, leaves] : by_rail) {
        if (sweep == 2 && (leaves.size() == 2 || leaves.size() > few_leaves_to_sweep)) continue;
        std::ranges::stable_sort(leaves, std::greater{}, &PortList::size);
        for (const auto& [i, j] : neighbours(leaves.size(), sweep))
            add_flows(pairs, leaves[i], leaves[j]);
    }
    return pairs;
}

/// One turn of a round robin on each rail: the last place stays, and the others go round.
std::vector<Pair> turn_of_all_pairs(const Layout& layout, const Survey& survey, std::size_t turn) {
    std::vector<Pair> pairs;
    for (const PortList& rail : layout.rails) {
        const std::size_t moving = (rail.size() - 1) | 1U;
        const auto takes_part = [&](std::size_t i) {
            return i < rail.size() && layout.ports[rail[i]].is_usable &&
                   !survey.ports[rail[i]].is_silent;
        };
        for (std::size_t step = 0; turn < moving && 2 * step < moving; ++step) {
            const std::size_t i = (turn + step) % moving;
            const std::size_t j = step == 0 ? moving : (turn + moving - step) % moving;
            if (takes_part(i) && takes_part(j)) pairs.push_back({rail[i], rail[j]});
        }
    }
    return pairs;
}

std::optional<Round> round_of(Purpose purpose, std::vector<Pair> pairs, const Layout& layout) {
    if (pairs.empty()) return std::nullopt;
    std::vector<std::uint16_t> flows(layout.leaves.size());
    for (const Pair& pair : pairs)
        if (layout.crosses(pair.a, pair.b))
            for (const std::uint32_t port : {pair.a, pair.b}) ++flows[layout.places[port].leaf];
    for (Pair& pair : pairs)
        if (layout.crosses(pair.a, pair.b))
            pair.flows =
                std::max(flows[layout.places[pair.a].leaf], flows[layout.places[pair.b].leaf]);
    return Round{purpose, std::move(pairs)};
}

/// The turn after that of the last round. One in which no pair can take part is left out.
std::optional<Round> next_of_all_pairs(const Layout& layout, std::span<const Round> done) {
    const auto first = std::ranges::find(done, Purpose::pairs, &Round::purpose);
    if (first != done.end() && done.back().purpose != Purpose::pairs) return std::nullopt;
    const Survey survey(layout, {done.begin(), first});
    const std::size_t turns = std::ranges::max(layout.rails, {}, &PortList::size).size();
    for (std::size_t turn = first == done.end() ? 0 : done.back().turn + 1; turn < turns; ++turn)
        if (auto round =
                round_of(Purpose::pairs, turn_of_all_pairs(layout, survey, turn), layout)) {
            round->turn = turn;
            return round;
        }
    return std::nullopt;
}

std::size_t rounds_for(Purpose purpose, std::span<const Round> done) {
    return std::ranges::count(done, purpose, &Round::purpose);
}

/// Up to the last sweep of the uplinks.
std::optional<Round> first_look(const Layout& layout, const Survey& survey,
                                std::span<const Round> done) {
    const std::size_t loaded = rounds_for(Purpose::uplinks, done);
    std::optional<Round> round;
    if (loaded == 0 && done.size() < most_sweeps)
        round = round_of(Purpose::cables, sweep_of_cables(layout, done.size()), layout);
    if (!round && loaded == 0 && done.size() < most_rounds_before_uplinks)
        round = round_of(Purpose::cables, retests_of_ports(layout, survey, false), layout);
    if (!round && loaded < most_sweeps)
        round = round_of(Purpose::uplinks, sweep_of_uplinks(layout, survey, loaded), layout);
    return round;
}

/// Ports come first, since a port in doubt spoils its leaf's load.
std::optional<Round> second_look(const Layout& layout, const Survey& survey, std::size_t left) {
    if (left > rounds_after_uplinks && retests_of_ports(layout, survey, false).empty())
        if (auto round = round_of(Purpose::uplinks, retests_of_uplinks(layout, survey), layout))
            return round;
    // An odd pair that breaks off again leaves both its ports in doubt.
    return round_of(Purpose::cables, retests_of_ports(layout, survey, left > 1), layout);
}

}  // namespace

std::optional<Round> next_round(std::span<const Port> ports, std::span<const Round> done,
                                bool all_pairs) {
    const std::size_t turns = rounds_for(Purpose::pairs, done);
    if (ports.empty() || done.size() - turns >= most_rounds) return std::nullopt;
    const Layout layout(ports);
    if (turns > 0)
        if (auto round = next_of_all_pairs(layout, done)) return round;

    const Survey survey(layout, done);
    std::optional<Round> round;
    if (turns == 0) round = first_look(layout, survey, done);
    if (!round && turns == 0 && all_pairs) round = next_of_all_pairs(layout, done);
    return round ? round : second_look(layout, survey, most_rounds - (done.size() - turns));
}

}  // namespace shakedown::fabric
