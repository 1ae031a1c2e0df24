#include "orchestrator/fabric/retests.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

namespace shakedown::fabric {
namespace {

using Standing = Survey::Standing;

/// Those that were tried least come first, since sound partners may be few.
std::vector<std::uint32_t> in_doubt(const std::vector<Standing>& ends) {
    std::vector<std::uint32_t> doubtful;
    for (std::uint32_t i = 0; i < ends.size(); ++i)
        if (ends[i].needs_witness) doubtful.push_back(i);
    std::ranges::stable_sort(doubtful, {}, [&](std::uint32_t i) { return ends[i].repeats; });
    return doubtful;
}

/// The candidate with the lowest rank. `rank_of` gives none for one that will not do.
std::optional<std::uint32_t> best_of(const std::vector<std::uint32_t>& candidates,
                                     const auto& rank_of) {
    std::optional<std::uint32_t> best;
    decltype(rank_of(0)) best_rank;
    for (const std::uint32_t candidate : candidates)
        if (const auto rank = rank_of(candidate); rank && (!best_rank || *rank < *best_rank)) {
            best = candidate;
            best_rank = rank;
        }
    return best;
}

/// Fills one round, in which no two pairs share a port or an uplink.
class PortMatcher {
public:
    PortMatcher(const Layout& layout, const Survey& survey)
        : layout_(layout),
          survey_(survey),
          is_taken_(layout.ports.size()),
          is_uplink_taken_(layout.leaves.size()),
          far_pairs_(layout.rails.size()) {}

    void find_partner(std::uint32_t port) {
        if (!is_free(port)) return;
        const auto partner = best_of(layout_.rails[layout_.places[port].rail],
                                     [&](std::uint32_t other) { return rank_of(other, port); });
        if (partner) take(port, *partner);
    }

    void repeat(std::uint32_t a, std::uint32_t b) {
        if (!can_meet(a, b)) return;
        // Without a topology, ports that are far apart may share an uplink that nobody knows of.
        const bool is_far = layout_.ports[a].switches.empty() && distance(a, b) > 2;
        if (!is_far || far_pairs_[layout_.places[a].rail]++ == 0) take(a, b);
    }

    std::vector<Pair> pairs() && { return std::move(pairs_); }

private:
    enum class Partner { sound_neighbour, untried_neighbour, sound, doubtful, unlike };
    using Rank = std::tuple<Partner, bool, std::ptrdiff_t, std::uint32_t>;

    bool is_free(std::uint32_t port) const {
        return layout_.ports[port].is_usable && !is_taken_[port];
    }

    bool can_meet(std::uint32_t a, std::uint32_t b) const {
        if (a == b || !is_free(a) || !is_free(b)) return false;
        return !layout_.crosses(a, b) || (!is_uplink_taken_[layout_.places[a].leaf] &&
                                          !is_uplink_taken_[layout_.places[b].leaf]);
    }

    std::uint32_t distance(std::uint32_t a, std::uint32_t b) const {
        const auto [low, high] =
            std::minmax(layout_.places[a].position, layout_.places[b].position);
        return high - low;
    }

    std::optional<Partner> role_of(std::uint32_t other, std::uint32_t port) const {
        const Standing& own = survey_.ports[port];
        const Standing& theirs = survey_.ports[other];
        const bool is_neighbour = !layout_.crosses(port, other);
        if (layout_.places[other].kind != layout_.places[port].kind) {
            if (own.needs_repeat && !own.is_slow && theirs.repeats == 0) return Partner::unlike;
            return std::nullopt;
        }
        if (theirs.is_sound) return is_neighbour ? Partner::sound_neighbour : Partner::sound;
        // So are all the ports of a leaf whose uplink is cut.
        if (is_neighbour && own.repeats + theirs.repeats == 0) return Partner::untried_neighbour;
        if (own.needs_repeat && theirs.needs_witness) return Partner::doubtful;
        return std::nullopt;
    }

    /// A new partner tells more, and beyond the port's own leaf a new leaf does.
    std::optional<Rank> rank_of(std::uint32_t other, std::uint32_t port) const {
        if (!can_meet(port, other)) return std::nullopt;
        const std::optional<Partner> role = role_of(other, port);
        if (!role) return std::nullopt;
        const bool crosses = layout_.crosses(port, other);
        const auto met =
            std::ranges::count_if(survey_.ports[port].partners, [&](std::uint32_t each) {
                return crosses ? !layout_.crosses(each, other) : each == other;
            });
        return Rank{*role, crosses, met, distance(port, other)};
    }

    void take(std::uint32_t a, std::uint32_t b) {
        pairs_.push_back({a, b});
        for (const std::uint32_t port : {a, b}) {
            is_taken_[port] = true;
            if (layout_.crosses(a, b)) is_uplink_taken_[layout_.places[port].leaf] = true;
        }
    }

    const Layout& layout_;
    const Survey& survey_;
    std::vector<bool> is_taken_;
    std::vector<bool> is_uplink_taken_;
    std::vector<std::size_t> far_pairs_;  // by rail
    std::vector<Pair> pairs_;
};

}  // namespace

std::vector<Pair> retests_of_ports(const Layout& layout, const Survey& survey,
                                   bool with_odd_pairs) {
    PortMatcher matcher(layout, survey);
    for (const std::uint32_t port : in_doubt(survey.ports)) matcher.find_partner(port);
    if (with_odd_pairs)
        for (const Pair& pair : survey.odd_pairs) matcher.repeat(pair.a, pair.b);
    return std::move(matcher).pairs();
}

std::vector<PortList> loading_ports(const Layout& layout, const Survey& survey) {
    std::vector<PortList> by_leaf;
    by_leaf.reserve(layout.leaves.size());
    for (const Layout::Leaf& leaf : layout.leaves)
        std::erase_if(by_leaf.emplace_back(leaf.ports), [&](std::uint32_t i) {
            const Port& port = layout.ports[i];
            return !port.is_usable || port.switches.empty() || !survey.ports[i].can_load() ||
                   layout.places[i].kind != leaf.main_kind;
        });
    return by_leaf;
}

void add_flows(std::vector<Pair>& pairs, const PortList& from, const PortList& to) {
    for (std::size_t i = 0; i < std::min(from.size(), to.size()); ++i)
        pairs.push_back({from[i], to[i]});
}

std::vector<Pair> retests_of_uplinks(const Layout& layout, const Survey& survey) {
    std::vector<PortList> free_ports = loading_ports(layout, survey);
    std::vector<std::uint32_t> leaves(layout.leaves.size());
    std::iota(leaves.begin(), leaves.end(), 0);

    std::vector<Pair> pairs;
    for (const std::uint32_t leaf : in_doubt(survey.uplinks)) {
        const Standing& own = survey.uplinks[leaf];
        const std::size_t size = free_ports[leaf].size();
        if (size == 0) continue;
        using Rank = std::tuple<std::size_t, bool, std::ptrdiff_t>;
        const auto partner = best_of(leaves, [&](std::uint32_t other) -> std::optional<Rank> {
            const Standing& theirs = survey.uplinks[other];
            if (other == leaf || free_ports[other].empty() ||
                layout.uplinks[other].rail != layout.uplinks[leaf].rail)
                return std::nullopt;
            // Half a load would neither clear it nor blame it.
            const bool is_witness =
                theirs.is_sound && (own.is_silent || 2 * free_ports[other].size() > size);
            if (!is_witness && !own.needs_repeat) return std::nullopt;
            return Rank{is_witness ? size - std::min(size, free_ports[other].size()) : size,
                        free_ports[other].size() < size, std::ranges::count(own.partners, other)};
        });
        if (partner)
            add_flows(pairs, std::exchange(free_ports[leaf], {}),
                      std::exchange(free_ports[*partner], {}));
    }
    return pairs;
}

}  // namespace shakedown::fabric
