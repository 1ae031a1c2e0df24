#include "orchestrator/fabric/planner.hpp"

#include <gmock/gmock.h>

#include <set>

#include "orchestrator/fabric/diagnosis.hpp"
#include "tests/support/generated_fabric.hpp"

namespace shakedown::fabric {
namespace {

using support::FabricSpec;
using support::generate_fabric;
using support::GeneratedFabric;
using Kind = support::FabricFault::Kind;

std::size_t count_of(Purpose purpose, const GeneratedFabric& made) {
    return std::ranges::count(made.rounds, purpose, &Round::purpose);
}

/// Of the node's port on rail0, in the order of the rounds.
std::vector<std::string> partners_of(const std::string& node, const GeneratedFabric& made,
                                     Purpose purpose = Purpose::cables) {
    std::vector<std::string> partners;
    for (const Round& round : made.rounds)
        for (const Pair& pair : round.pairs)
            for (const auto& [own, other] : {std::pair(pair.a, pair.b), std::pair(pair.b, pair.a)})
                if (round.purpose == purpose && made.ports[own].node == node &&
                    made.ports[own].name == "rail0")
                    partners.push_back(made.ports[other].node);
    return partners;
}

void expect_sound_plan(const GeneratedFabric& made) {
    std::set<std::uint32_t> measured;
    for (const Round& round : made.rounds) {
        std::set<std::uint32_t> busy;
        for (const Pair& pair : round.pairs) {
            EXPECT_TRUE(busy.insert(pair.a).second && busy.insert(pair.b).second);
            EXPECT_EQ(made.ports[pair.a].name, made.ports[pair.b].name);
        }
        if (round.purpose == Purpose::cables) measured.merge(busy);
    }
    EXPECT_EQ(measured.size(), made.ports.size());
}

TEST(Planner, MeasuresEveryPortOfAnyShapeWithOnePartnerAtATime) {
    for (std::size_t nodes = 2; nodes < 15; ++nodes)
        for (const std::size_t leaf_size : {1, 2, 3, 4, 20})
            for (const std::size_t older_nodes : {0, 1, 2}) {
                SCOPED_TRACE(testing::Message() << nodes << ' ' << leaf_size << ' ' << older_nodes);
                const GeneratedFabric made = generate_fabric({.nodes = nodes,
                                                              .rails = 1,
                                                              .leaf_size = leaf_size,
                                                              .has_topology = leaf_size != 20,
                                                              .older_nodes = older_nodes});
                expect_sound_plan(made);
                EXPECT_LE(made.rounds.size(), 8U);
            }
}

TEST(Planner, HasNothingToDoWithoutASecondNode) {
    EXPECT_FALSE(next_round({}, {}));
    EXPECT_THAT(generate_fabric({.nodes = 1, .all_pairs = true}).rounds, testing::IsEmpty());
}

TEST(Planner, KeepsToTheLeavesAndThenLoadsEveryUplinkInFull) {
    for (const std::size_t nodes : {48, 400}) {
        const GeneratedFabric made = generate_fabric({.nodes = nodes, .leaf_size = 8, .noise = 0});
        ASSERT_EQ(made.rounds.size(), 4U);
        for (std::size_t i = 0; i < 4; ++i) {
            const Round& round = made.rounds[i];
            EXPECT_EQ(round.purpose, i < 2 ? Purpose::cables : Purpose::uplinks);
            EXPECT_EQ(round.pairs.size(), nodes);
            EXPECT_EQ(std::ranges::count(round.pairs, i < 2 ? 1 : 8, &Pair::flows), nodes);
        }
    }
}

TEST(Planner, MeasuresASlowPortAgainWithOtherPartners) {
    const GeneratedFabric made = generate_fabric(
        {.nodes = 16, .leaf_size = 8, .faults = {{Kind::slow_cable, "n3", "rail0"}}});
    expect_sound_plan(made);
    const std::vector<std::string> partners = partners_of("n3", made);
    EXPECT_EQ(std::set(partners.begin(), partners.end()).size(), tries_when_slow);
    EXPECT_THAT(partners_of("n3", made, Purpose::uplinks), testing::IsEmpty());
}

TEST(Planner, LooksBeyondALeafThatHasNoSoundPort) {
    const GeneratedFabric made =
        generate_fabric({.nodes = 10, .faults = {{Kind::slow_cable, "n10", "rail0"}}});
    EXPECT_THAT(partners_of("n9", made), testing::Contains(testing::Ne("n10")));
}

TEST(Planner, SpendsFewTimeoutsOnACutCable) {
    FabricSpec spec{.nodes = 12, .faults = {{Kind::cut_cable, "n3", "rail0"}}};
    EXPECT_EQ(partners_of("n3", generate_fabric(spec)).size(), 3U);
    spec.all_pairs = true;
    EXPECT_THAT(partners_of("n3", generate_fabric(spec), Purpose::pairs), testing::IsEmpty());
}

TEST(Planner, LeavesOutAPortThatIsNoLongerUsable) {
    GeneratedFabric made = generate_fabric({.rails = 1});
    made.ports[2].is_usable = false;
    for (std::size_t done = 0; done < made.rounds.size(); ++done)
        for (const Round round = next_round(made.ports, {made.rounds.data(), done}).value();
             const Pair& pair : round.pairs)
            EXPECT_TRUE(pair.a != 2 && pair.b != 2);
}

TEST(Planner, LoadsASlowUplinkAgainButNotThoseThatAreAllOversubscribed) {
    FabricSpec spec{.nodes = 48, .leaf_size = 8, .oversubscription = 2};
    EXPECT_EQ(count_of(Purpose::uplinks, generate_fabric(spec)), 2U);
    spec.faults = {{Kind::slow_uplink, "leaf2", "rail0"}};
    EXPECT_EQ(count_of(Purpose::uplinks, generate_fabric(spec)), tries_when_slow);
}

TEST(Planner, EndsHoweverMuchIsWrong) {
    FabricSpec spec{.nodes = 40, .busy = 0.6, .faults = {{Kind::cut_uplink, "leaf2"}}};
    for (int node = 1; node < 40; node += 3)
        spec.faults.push_back({Kind::cut_cable, "n" + std::to_string(node), "rail1"});
    const GeneratedFabric made = generate_fabric(spec);
    expect_sound_plan(made);
    EXPECT_LE(made.rounds.size(), most_rounds);
    EXPECT_GE(count_of(Purpose::uplinks, made), 2U);
}

TEST(Planner, GivesEveryPairOnceOnRequest) {
    for (const std::size_t nodes : {2, 7, 8}) {
        const GeneratedFabric made = generate_fabric({.nodes = nodes, .all_pairs = true});
        expect_sound_plan(made);
        for (const ExpectedNode& node : made.manifest.nodes) {
            const std::vector<std::string> partners = partners_of(node.name, made, Purpose::pairs);
            EXPECT_EQ(partners.size(), nodes - 1);
            EXPECT_EQ(std::set(partners.begin(), partners.end()).size(), nodes - 1);
        }
    }
}

TEST(FabricRound, ComesBackFromAResultsDetails) {
    const FabricRound round{1798544695, 3, 4, Purpose::uplinks};
    const std::string details = with_round("bytes=4096", round);
    EXPECT_EQ(details, "began=1798544695 bytes=4096 flows=4 purpose=uplinks round=3");
    EXPECT_EQ(round_in(details), round);
    for (const char* foreign : {"", "round=3", "purpose=test round=3", "purpose=cables round=x"})
        EXPECT_FALSE(round_in(foreign)) << foreign;
}

}  // namespace
}  // namespace shakedown::fabric
