// What rank 0 spends on the fabric's rounds, and how many turns those take. The nodes are made up,
// healthy, and answer at once; each turn of real ones lasts as long as it does among eight.
//
//   rounds-benchmark NODES

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "kernels/catalog.hpp"
#include "model/clock.hpp"
#include "orchestrator/campaign/fabric_coordinator.hpp"
#include "tests/campaign/generated_ports.hpp"

int main(int count, char** words) try {
    using namespace shakedown;
    campaign::GeneratedPorts ports{
        .nodes = count > 1 ? std::stoi(words[1]) : 1000, .rails = 8, .leaf_size = 32};
    cluster::Cluster cluster(ports.world());
    cluster.send(0, cluster::Topic::outcome, encode(campaign::port::Roster{}));
    const config::Catalog catalog = kernels::benchmark_infos();
    const Suite suite = config::load_suite("fabric", {}, catalog);

    const auto start = std::chrono::steady_clock::now();
    campaign::coordinate_fabric(cluster, suite, catalog, supervisor::Stop());
    std::size_t turns = 0;
    for (const auto& [node, own] : ports.turns) turns = std::max(turns, own.size());
    fmt::print("{} nodes with {} rails: {} turns, {:.2f} s of rank 0\n", ports.nodes, ports.rails,
               turns, seconds_since(start));
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
}
