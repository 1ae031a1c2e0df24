#include "orchestrator/site/topology.hpp"

#include <gtest/gtest.h>

#include "orchestrator/hostlist/hostlist.hpp"

namespace shakedown::site {
namespace {

/// In the form of Slurm 22.05.
constexpr std::string_view fat_tree = R"(SwitchName=leaf1 Level=0 LinkSpeed=1 Nodes=n[1-4]
SwitchName=leaf2 Level=0 LinkSpeed=1 Nodes=n[5-8]
SwitchName=core Level=2 LinkSpeed=1 Nodes=n[1-8] Switches=spine[1-2]
SwitchName=spine1 Level=1 LinkSpeed=1 Nodes=n[1-8] Switches=leaf[1-2]
SwitchName=spine2 Level=1 LinkSpeed=1 Nodes=n[1-8] Switches=leaf[1-2]
)";

TEST(Topology, GivesEachNodeItsSwitchesFromTheTop) {
    const Topology topology = read_topology(fat_tree, hostlist::expand("n[4-5]"));
    ASSERT_EQ(topology.size(), 2U);
    EXPECT_EQ(topology.at("n4").switches, "core.spine1.leaf1");
    EXPECT_EQ(topology.at("n5").switches, "core.spine1.leaf2");
}

TEST(Topology, KnowsWhichLeavesTheJobHoldsWhole) {
    const Topology topology = read_topology(fat_tree, hostlist::expand("n[1-7]"));
    EXPECT_TRUE(topology.at("n1").holds_leaf);
    EXPECT_FALSE(topology.at("n7").holds_leaf);
}

TEST(Topology, TakesABlockForALeaf) {
    const Topology topology = read_topology(
        "BlockName=rack.1 BlockIndex=0 Nodes=n[1-2] BlockSize=2\n"
        "BlockName=rack.2 BlockIndex=1 Nodes=n[3-4]\n"
        "BlockName=empty BlockIndex=2\n"
        "AggregatedBlock=rack.[1-2] BlockIndex=3 Nodes=n[1-4] BlockSize=4\n",
        hostlist::expand("n[1-3]"));
    EXPECT_EQ(topology.at("n2").switches, "rack_1");
    EXPECT_TRUE(topology.at("n2").holds_leaf);
    EXPECT_FALSE(topology.at("n3").holds_leaf);
}

TEST(Topology, LacksTheNodesOfWhichSlurmSaysNothing) {
    EXPECT_TRUE(read_topology("", {"n1"}).empty());
    EXPECT_TRUE(read_topology("No topology information available\n", {"n1"}).empty());
    EXPECT_FALSE(read_topology(fat_tree, {"n1", "login"}).contains("login"));
}

}  // namespace
}  // namespace shakedown::site
