#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown::site {

/// Where a node is in the fabric.
struct Position {
    std::string switches;     // from the top down: spine.leaf1. A block counts as a leaf
    bool holds_leaf = false;  // the job has every node under the last of them
};

/// By node. It lacks those of which Slurm says nothing, and so is empty without a topology.
using Topology = std::map<std::string, Position, std::less<>>;

struct TopologyAnswer {
    Topology topology;
    std::string problem;  // why it is unknown whether there is one
};

/// Of this job's nodes. It asks the controller, so only one rank should call it.
TopologyAnswer find_topology();

/// The pure part, from what `scontrol show topology` prints for a tree or for blocks.
Topology read_topology(std::string_view listing, const std::vector<std::string>& job_nodes);

}  // namespace shakedown::site
