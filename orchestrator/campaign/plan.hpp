#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "orchestrator/campaign/options.hpp"
#include "orchestrator/campaign/resume_state.hpp"
#include "orchestrator/site/topology.hpp"
#include "orchestrator/store/run_folder.hpp"

namespace shakedown::campaign {

/// What rank 0 makes of the command line. No other rank reads a suite or asks Slurm.
struct Plan {
    Manifest manifest;
    std::filesystem::path folder;
    std::string members;         // the run's nodes, if the suite has commands for the cluster
    bool runs_commands = false;  // the user named the suite's file, and this step is for them
    bool runs_cluster_commands = false;
    std::optional<double> stop_time;  // ahead of Slurm's time limit, in seconds since 1970
    site::Topology topology;          // only where the suite has work between nodes
};

/// Checks all that can be checked before measuring, and changes nothing. `nodes` are those that
/// have ranks. Throws InputError.
Plan make_plan(const RunOptions& options, const std::vector<std::string>& nodes,
               config::Catalog catalog);

/// Writes the manifest, or joins the run that is there and adds the nodes that it lacks.
store::RunFolder open_folder(Plan& plan, bool resume);

/// Every node that has a rank is among the plan's.
const ExpectedNode& expected_node(const Plan& plan, const std::string& name);

/// What each rank of a node needs to know.
struct Orders {
    RunInfo run;
    ExpectedNode node;
    std::string folder;
    std::string members;  // this and `runs_commands`: see Plan
    bool runs_commands = false;
    std::optional<double> stop_time;
    ResumeState resume;
    std::string switches;  // this and `holds_leaf`: see site::Position
    bool holds_leaf = false;
    /// False in a node's own step after the job's MPI step: what takes several nodes is then owed.
    bool may_be_alone = true;

    static auto fields(auto& o) {
        return std::tie(o.run, o.node, o.folder, o.members, o.runs_commands, o.stop_time, o.resume,
                        o.switches, o.holds_leaf, o.may_be_alone);
    }
};

Orders orders_for(const Plan& plan, const std::string& node);

}  // namespace shakedown::campaign
