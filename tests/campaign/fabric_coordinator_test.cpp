#include "orchestrator/campaign/fabric_coordinator.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <thread>

#include "kernels/catalog.hpp"
#include "tests/campaign/generated_ports.hpp"

namespace shakedown::campaign {
namespace {

class FabricRounds : public testing::Test {
protected:
    void coordinate(const config::Overrides& overrides = {}) {
        cluster::Cluster cluster(ports.world());
        cluster.send(0, cluster::Topic::outcome, encode(port::Roster{}));
        cluster.set_patience(20);
        const std::jthread clock([&](const std::stop_token& ending) {
            for (; !ending.stop_requested();
                 std::this_thread::sleep_for(std::chrono::milliseconds(1)))
                cluster.tick();
        });
        const config::Catalog catalog = kernels::benchmark_infos();
        coordinate_fabric(cluster, config::load_suite("fabric", overrides, catalog), catalog, stop);
    }

    /// The nodes to which a port was told to send.
    std::set<std::string> receivers_of(int node, const std::string& name) {
        std::set<std::string> receivers;
        for (const port::Turn& turn : ports.turns[node])
            for (const port::End& end : turn.ends)
                if (end.port == name && end.sends) receivers.insert(end.peer_node);
        return receivers;
    }

    GeneratedPorts ports;
    supervisor::Stop stop;
};

TEST_F(FabricRounds, EveryPortSendsWithinItsLeafAndBeyondToItsPartnersAddress) {
    coordinate();
    for (int node = 1; node <= ports.nodes; ++node) {
        const std::set<std::string> receivers = receivers_of(node, "rail1");
        EXPECT_LE(*receivers.begin(), "n4");
        EXPECT_GE(*receivers.rbegin(), "n5");
        for (const port::Turn& turn : ports.turns[node])
            for (const port::End& end : turn.ends)
                EXPECT_EQ(end.peer_address, GeneratedPorts::address_of(end.peer_node, end.port));
        EXPECT_TRUE(ports.ends.at(node).all_answered);
    }
}

TEST_F(FabricRounds, TheSuiteCanAskForAllPairs) {
    coordinate({.set = {"fabric.bandwidth.pairs=all"}});
    for (int node = 1; node <= ports.nodes; ++node)
        EXPECT_EQ(receivers_of(node, "rail0").size(), 7U);
}

TEST_F(FabricRounds, APairThatBreaksOffSitsOutItsRoundAndItsFreshAddressIsPassedOn) {
    ports.rails = 1;
    ports.meddle = [](int node, const port::Turn& turn, port::Echo& echo) {
        if (node == 3) echo.address = "fresh";
        if (node == 3 && turn.round == 1) echo = {echo.port, "fresh", true};
        return true;
    };
    coordinate();
    EXPECT_EQ(std::ranges::count(ports.turns[3], 1, &port::Turn::round), 1);
    EXPECT_EQ(std::ranges::count(ports.turns[1], 1, &port::Turn::round), 4);
    std::set<std::string> later;
    for (const auto& [node, turns] : ports.turns)
        for (const port::Turn& turn : turns)
            if (turn.round > 1 && turn.ends[0].peer_node == "n3")
                later.insert(turn.ends[0].peer_address);
    EXPECT_EQ(later, std::set<std::string>{"fresh"});
}

TEST_F(FabricRounds, ASilentNodeIsLeftOutAndTheOthersGoOn) {
    ports.meddle = [](int node, const port::Turn&, port::Echo&) { return node != 3; };
    coordinate();
    EXPECT_EQ(ports.turns[3].size(), 1U);
    EXPECT_GT(receivers_of(4, "rail0").size(), 1U);
    EXPECT_FALSE(ports.ends.at(4).all_answered);
    EXPECT_EQ(ports.ends.at(4).problem, "");
}

TEST_F(FabricRounds, AStopEndsThemAndEveryNodeIsToldWhy) {
    ports.meddle = [&](int, const port::Turn& turn, port::Echo&) {
        if (turn.round == 2) stop.request(supervisor::Stop::time_limit);
        return true;
    };
    coordinate();
    EXPECT_EQ(ports.turns[1].size(), 5U);
    for (int node = 1; node <= ports.nodes; ++node)
        EXPECT_EQ(ports.ends.at(node).problem, stop.reason());
}

TEST_F(FabricRounds, AResumeThatOwesNothingMeasuresNothing) {
    ports.are_owed = false;
    coordinate();
    EXPECT_TRUE(ports.turns.empty());
    EXPECT_EQ(ports.ends.size(), 8U);
}

}  // namespace
}  // namespace shakedown::campaign
