#include "orchestrator/groups/search.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace shakedown::groups {
namespace {

constexpr std::ptrdiff_t most_splits = 4, most_repeats = 2;
static_assert(most_rounds == 1 + most_splits + most_repeats + 1);

/// One more than it takes to blame a node: a busy host can be slow twice.
constexpr std::size_t enough_bad_pairs = 3;

/// Pairs of cleared nodes, which show what a suspect's pair should reach.
constexpr std::size_t control_pairs = 3;

std::vector<Members> leaves_of(std::span<const Node> nodes) {
    std::map<Node, Members> by_leaf;
    for (std::uint32_t node = 0; node < nodes.size(); ++node) by_leaf[nodes[node]].push_back(node);
    std::vector<Members> leaves;
    leaves.reserve(by_leaf.size());
    for (auto& [leaf, members] : by_leaf) leaves.push_back(std::move(members));
    return leaves;
}

Members pair_of(std::uint32_t a, std::uint32_t b) {
    return {std::min(a, b), std::max(a, b)};
}

/// Plans one round.
class Search {
public:
    Search(std::span<const Node> nodes, std::span<const Round> done, double tolerance)
        : nodes_(nodes),
          done_(done),
          leaves_(leaves_of(nodes)),
          trials_(standing_trials(done)),
          readings_(read_trials(nodes, trials_, tolerance)),
          found_(diagnose(
              nodes.size(), trials_, [this](std::size_t i) { return is(i, Pace::good); },
              [this](std::size_t i) { return is(i, Pace::slow) || is(i, Pace::broken); })),
          pairs_of_(nodes.size()),
          is_taken_(nodes.size()) {
        for (const Trial& trial : trials_) {
            tried_.insert(trial.members);
            if (trial.members.size() > 2) continue;
            for (const std::uint32_t node : trial.members) ++pairs_of_[node];
        }
    }

    std::optional<Round> next() && {
        const Purpose last = done_.empty() ? Purpose::leaves : done_.back().purpose;
        if (done_.empty()) take_leaves();
        if (!groups_.empty()) return Round{Purpose::leaves, std::move(groups_)};
        if (last <= Purpose::split && rounds_for(Purpose::split) < most_splits) split();
        if (!groups_.empty()) return Round{Purpose::split, std::move(groups_)};
        if (last <= Purpose::again && rounds_for(Purpose::again) < most_repeats) repeat();
        if (!groups_.empty()) return Round{Purpose::again, std::move(groups_)};
        if (last != Purpose::whole) take_whole();
        if (!groups_.empty()) return Round{Purpose::whole, std::move(groups_)};
        return std::nullopt;
    }

private:
    bool is(std::size_t trial, Pace pace) const { return readings_[trial].pace == pace; }

    std::ptrdiff_t rounds_for(Purpose purpose) const {
        return std::ranges::count(done_, purpose, &Round::purpose);
    }

    void take(const Members& members) {
        for (const std::uint32_t node : members) is_taken_[node] = true;
        groups_.push_back({members});
    }

    void take_leaves() {
        for (const Members& leaf : leaves_)
            if (leaf.size() >= 2) take(leaf);
    }

    bool is_open(std::uint32_t node) const {
        const auto blamed = found_.blamed.find(node);
        const bool is_proven = blamed != found_.blamed.end() && pairs_of_[node] >= enough_bad_pairs;
        return !found_.is_cleared[node] && !is_proven && !is_taken_[node];
    }

    /// With the nearest by name of those that are free, `fit`, and new to it. Without a topology,
    /// that is the likeliest to share its switch.
    bool pair_up(std::uint32_t node, const auto& fits) {
        if (is_taken_[node]) return false;
        for (std::uint32_t step = 1; step < nodes_.size(); ++step)
            for (const std::uint32_t other : {node + step, node - step}) {
                if (other >= nodes_.size() || is_taken_[other] || !fits(other) ||
                    nodes_[other].kind != nodes_[node].kind ||
                    tried_.contains(pair_of(node, other)))
                    continue;
                take(pair_of(node, other));
                return true;
            }
        return false;
    }

    bool share_leaf(std::uint32_t a, std::uint32_t b) const {
        return nodes_[a].leaf == nodes_[b].leaf;
    }

    void split() {
        for (const Members& leaf : leaves_)
            for (const std::uint32_t node : leaf) {
                const auto is_good_neighbour = [&](std::uint32_t other) {
                    return share_leaf(node, other) && found_.is_cleared[other];
                };
                if (is_open(node)) pair_up(node, is_good_neighbour);
            }
        for (const Members& leaf : leaves_)
            for (const std::uint32_t node : leaf) {
                const auto is_open_neighbour = [&](std::uint32_t other) {
                    return share_leaf(node, other) && is_open(other);
                };
                if (is_open(node)) pair_up(node, is_open_neighbour);
            }
        // Other leaves are a last resort: their uplinks are in the way. If a larger leaf has no
        // good pair, its switch is the smaller cause.
        for (const Members& leaf : leaves_)
            for (const std::uint32_t node : leaf)
                if (leaf.size() <= 2 && is_open(node) &&
                    !pair_up(node, [&](std::uint32_t other) { return found_.is_cleared[other]; }))
                    pair_up(node, [&](std::uint32_t other) { return is_open(other); });
        add_controls();
    }

    void add_controls() {
        std::set<std::pair<std::string, bool>> wanted;
        for (const Trial& pair : groups_)
            wanted.emplace(nodes_[pair.members.front()].kind, crosses_leaves(nodes_, pair.members));
        for (const auto& [kind, crosses] : wanted) add_controls(kind, crosses);
    }

    void add_controls(const std::string& kind, bool crosses) {
        std::size_t added = 0;
        for (std::uint32_t node = 0; node < nodes_.size() && added < control_pairs; ++node) {
            const auto fits = [&](std::uint32_t other) {
                return found_.is_cleared[other] && share_leaf(node, other) != crosses;
            };
            if (found_.is_cleared[node] && nodes_[node].kind == kind && pair_up(node, fits))
                ++added;
        }
    }

    void repeat() {
        std::set<Members> repeated;
        for (const Round& round : done_)
            for (const Trial& trial : round.trials)
                if (round.purpose == Purpose::again) repeated.insert(trial.members);
        const auto is_taken = [&](std::uint32_t node) -> bool { return is_taken_[node]; };
        for (const std::size_t i : found_.unexplained)
            if (const Members& members = trials_[i].members;
                is(i, Pace::slow) && !repeated.contains(members) &&
                std::ranges::none_of(members, is_taken))
                take(members);
    }

    void take_whole() {
        const Diagnosis breakers = diagnose(
            nodes_.size(), trials_, [](std::size_t /*trial*/) { return true; },
            [this](std::size_t i) { return is(i, Pace::broken); });
        Members whole;
        for (std::uint32_t node = 0; node < nodes_.size(); ++node)
            if (!breakers.blamed.contains(node)) whole.push_back(node);
        if (whole.size() >= 2 && !tried_.contains(whole)) take(whole);
    }

    std::span<const Node> nodes_;
    std::span<const Round> done_;
    std::vector<Members> leaves_;
    std::vector<Trial> trials_;
    std::vector<Reading> readings_;
    Diagnosis found_;
    std::set<Members> tried_;
    std::vector<std::size_t> pairs_of_;  // by node

    std::vector<bool> is_taken_;
    std::vector<Trial> groups_;
};

}  // namespace

std::optional<Round> next_round(std::span<const Node> nodes, std::span<const Round> done,
                                double tolerance) {
    return Search(nodes, done, tolerance).next();
}

std::vector<Trial> standing_trials(std::span<const Round> done) {
    std::vector<Trial> trials;
    std::map<Members, std::size_t> places;
    for (const Round& round : done)
        for (const Trial& trial : round.trials) {
            const auto [place, is_new] = places.try_emplace(trial.members, trials.size());
            (is_new ? trials.emplace_back() : trials[place->second]) = trial;
        }
    return trials;
}

}  // namespace shakedown::groups
