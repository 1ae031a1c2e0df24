#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/benchmark.hpp"
#include "model/report.hpp"
#include "orchestrator/verdict/assess.hpp"

/// Lines for an administrator to paste. Shakedown itself never changes a node's state.
namespace shakedown::output {

/// Slurm's host list of the nodes. It leaves out a name that Slurm would take for something else,
/// such as `ALL` or `gpu[1-9]` (an imported table can hold any), or for another machine. In a fleet
/// of several clusters it reads `theirs/gpu02`, which no Slurm command takes.
std::string host_list(std::vector<std::string> nodes, const fleet::Fleet& fleet);

/// Nodes of one cluster, for a Slurm command.
struct SlurmNodes {
    std::string cluster_option;  // `--clusters=NAME ` in a fleet of several; otherwise empty
    std::string list;            // quoted for a shell
};

SlurmNodes slurm_nodes(const std::vector<std::string>& nodes, const fleet::Fleet& fleet);

/// All empty where no node is to be excluded.
struct NextSteps {
    std::vector<std::string> exclude;    // --exclude='gpu[01-02]', for each cluster
    std::vector<std::string> drain;      // an scontrol command for each reason
    std::string cluster;                 // whose nodes they are, where the commands do not say
    std::string retest;                  // sbatch commands, on one line
    std::vector<std::string> unusable;   // nodes that these leave out: no host names,
    std::vector<std::string> ambiguous;  // and names of several machines
};

NextSteps next_steps(const verdict::Assessment& assessment);

/// `sbatch` commands that measure one cluster's nodes again just as they were measured, so that the
/// new figures replace the old. Nodes share a command where their partition and settings agree.
std::vector<std::string> retest_commands(const verdict::Assessment& assessment,
                                         const std::vector<std::string>& nodes);

/// The `--only` and `--set` options, quoted for a shell, that make the run's suite of a built-in
/// one. A run records its suite with every option applied, and neither the options nor its file.
std::vector<std::string> suite_changes(const RunInfo& run, const std::string& built_in,
                                       std::span<const BenchmarkInfo> catalog);

/// Those from the built-in suite whose name the run bears; empty for a site's own suite.
std::string departures_of(const RunInfo& run, std::span<const BenchmarkInfo> catalog);

}  // namespace shakedown::output
