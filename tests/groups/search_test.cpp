#include "orchestrator/groups/search.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

namespace shakedown::groups {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr double search_tolerance = 0.07, verdict_tolerance = 0.1;

/// A made-up cluster, in which a group goes at the pace of its slowest node, a little slower the
/// larger it is, and slower again between leaves.
class ModelCluster {
public:
    ModelCluster(const std::vector<std::size_t>& leaf_sizes, double noise = 0, unsigned seed = 1)
        : dice_(seed), noise_(noise) {
        for (std::size_t leaf = 0; leaf < leaf_sizes.size(); ++leaf)
            nodes.insert(nodes.end(), leaf_sizes[leaf], {"leaf" + std::to_string(leaf), "kind"});
        speeds.assign(nodes.size(), 1);
    }

    std::vector<Node> nodes;
    std::vector<double> speeds;  // 0 breaks every group
    std::vector<Round> rounds;
    std::size_t busy_rounds = 0;  // in these first ones, node 0 is slow

    /// Gives the nodes that a verdict would blame.
    std::set<std::uint32_t> search() {
        while (auto round = next_round(nodes, rounds, search_tolerance)) {
            std::set<std::uint32_t> at_work;
            for (Trial& trial : round->trials) {
                for (const std::uint32_t node : trial.members)
                    EXPECT_TRUE(at_work.insert(node).second) << "in two groups at once: " << node;
                trial.rate = rate_of(trial.members);
            }
            rounds.push_back(std::move(*round));
            if (rounds.size() > most_rounds) throw std::logic_error("too many rounds");
        }
        std::set<std::uint32_t> blamed;
        for (const auto& [node, trials] : diagnosis().blamed) blamed.insert(node);
        return blamed;
    }

    Diagnosis diagnosis() const {
        const std::vector<Trial> trials = standing_trials(rounds);
        const std::vector<Reading> read = read_trials(nodes, trials, verdict_tolerance);
        return diagnose(
            nodes.size(), trials, [&](std::size_t i) { return read[i].pace == Pace::good; },
            [&](std::size_t i) { return read[i].pace >= Pace::slow; });
    }

private:
    double rate_of(const Members& members) {
        double rate = rounds.size() < busy_rounds && members.front() == 0 ? 0.5 : 1;
        for (const std::uint32_t node : members) rate = std::min(rate, speeds[node]);
        if (rate == 0) return no_value;
        rate *= std::pow(static_cast<double>(members.size()), -0.1);
        if (crosses_leaves(nodes, members)) rate *= 0.6;
        return 400 * rate * (1 + (noise_ * normal_(dice_)));
    }

    std::mt19937 dice_;
    std::normal_distribution<double> normal_;
    double noise_;
};

TEST(GroupSearch, AHealthyClusterTakesItsLeavesAndThenTheWhole) {
    ModelCluster cluster(std::vector<std::size_t>(32, 32), 0.01);
    EXPECT_THAT(cluster.search(), IsEmpty());
    ASSERT_EQ(cluster.rounds.size(), 2U);
    EXPECT_EQ(cluster.rounds[0].trials.size(), 32U);
    EXPECT_EQ(cluster.rounds[1].trials.at(0).members.size(), 1024U);
}

TEST(GroupSearch, AnyOneSlowOrBrokenNodeIsFoundWhateverTheLeaves) {
    const std::vector<std::vector<std::size_t>> layouts{
        {4}, {5}, {9}, {4, 4}, {4, 4, 4}, {3, 4, 7}, {2, 2, 2, 2}, {1, 6, 6}, {1, 1, 1, 1, 1, 1}};
    for (const auto& layout : layouts)
        for (const double speed : {0.8, 0.0})
            for (std::uint32_t sick = 0; sick < ModelCluster(layout).nodes.size(); ++sick) {
                SCOPED_TRACE(testing::PrintToString(std::tuple(layout, speed, sick)));
                ModelCluster cluster(layout);
                cluster.speeds[sick] = speed;
                EXPECT_THAT(cluster.search(), ElementsAre(sick));
                EXPECT_THAT(cluster.diagnosis().unexplained, IsEmpty());
            }
}

TEST(GroupSearch, ThreeNodesAreEnoughAndTwoAreMeasuredOnce) {
    ModelCluster three({3});
    three.speeds[1] = 0.8;
    EXPECT_THAT(three.search(), ElementsAre(1));

    ModelCluster two({2});
    two.speeds[1] = 0.8;
    EXPECT_THAT(two.search(), IsEmpty());
    EXPECT_EQ(two.rounds.size(), 1U);
}

TEST(GroupSearch, TheWholeGoesWithoutANodeThatBreaksGroupsAndWithOneThatIsSlow) {
    ModelCluster cluster({4, 4});
    cluster.speeds[2] = 0;
    cluster.speeds[5] = 0.7;
    EXPECT_THAT(cluster.search(), ElementsAre(2, 5));
    EXPECT_EQ(cluster.rounds.back().trials.at(0).members, (Members{0, 1, 3, 4, 5, 6, 7}));
}

TEST(GroupSearch, ANodeThatWasBusyForAWhileLeavesNothingBehind) {
    for (const std::size_t rounds : {1U, 2U, 3U}) {
        ModelCluster cluster({6, 6, 6});
        cluster.busy_rounds = rounds;
        EXPECT_THAT(cluster.search(), IsEmpty()) << rounds;
        EXPECT_TRUE(rounds == 3 || cluster.diagnosis().unexplained.empty()) << rounds;
    }
}

TEST(GroupSearch, ALeafThatIsSlowThroughoutIsNotLaidOnItsNodes) {
    ModelCluster cluster({4, 4, 4, 4});
    std::fill_n(cluster.speeds.begin(), 4, 0.7);
    EXPECT_THAT(cluster.search(), IsEmpty());
    EXPECT_THAT(cluster.diagnosis().unexplained, testing::Contains(0));
}

TEST(GroupSearch, NodesOfASlowerKindAreHeldOnlyAgainstEachOther) {
    ModelCluster cluster({8, 8});
    for (const std::size_t older : {1U, 3U, 5U, 6U}) {
        cluster.nodes[older].kind = "older";
        cluster.speeds[older] = 0.4;
    }
    cluster.speeds[5] = 0.2;
    EXPECT_THAT(cluster.search(), ElementsAre(5));
}

TEST(GroupSearch, RandomFaultsAmongAThousandNoisyNodesAreNamedExactly) {
    for (unsigned seed = 1; seed <= 20; ++seed) {
        ModelCluster cluster(std::vector<std::size_t>(32, 32), 0.01, seed);
        std::mt19937 dice(seed);
        std::set<std::uint32_t> sick;
        while (sick.size() < 1 + (seed % 10))
            sick.insert(static_cast<std::uint32_t>(dice() % 1024));
        for (const std::uint32_t node : sick)
            cluster.speeds[node] = static_cast<double>(dice() % 9) / 10;
        EXPECT_EQ(cluster.search(), sick) << "seed " << seed;
    }
}

}  // namespace
}  // namespace shakedown::groups
