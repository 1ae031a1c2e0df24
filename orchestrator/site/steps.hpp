#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/facts.hpp"
#include "orchestrator/cluster/mpi_library.hpp"
#include "orchestrator/site/slurm.hpp"

/// What the job starts, given its nodes and its Slurm. Every function here is pure.
namespace shakedown::site {

/// It listens on two more for each 48 nodes after the first 48.
inline constexpr std::size_t ports_of_srun = 4;

struct JobNode {
    std::string name;
    std::uint64_t gpus = 0;  // 0 too where Slurm's GPUs do not apply
};
using JobNodes = std::vector<JobNode>;

struct Step {
    std::vector<std::string> nodes;
    std::vector<std::string> srun;  // up to the program that it starts
};

/// The node of each rank of the MPI step: one for each GPU, or where there is none for each node.
/// Slurm refuses a node without a GPU in a step that asks for GPUs, so such a node is left out.
std::vector<std::string> ranks_on(const JobNodes& nodes);

/// The step with those ranks, in that order. `rank_file` lists them, since 10,000 names do not fit
/// an argument.
Step mpi_step(const JobNodes& job, const JobNodes& nodes, const std::string& plugin,
              const std::string& rank_file, SlurmVersion version);

/// Steps without MPI that have one task on each node, with all its GPUs. A node has a step to
/// itself, so that a dead one holds up no other, unless there are more nodes than `most_steps`.
std::vector<Step> node_steps(const JobNodes& job, const JobNodes& nodes, std::size_t most_steps);

/// How many `srun` can run at once on one host.
std::size_t most_steps(const Slurm& slurm);

/// The seconds that node steps may have to wait for GPUs that a stuck step still holds.
double wait_for_held_gpus(const Slurm& slurm);

/// The values of `srun --mpi` to try, best first, for an MPI that is known to speak `spoken`: the
/// site's choice if it is among those, then the MPI's own, then PMIx. SLURM_MPI_TYPE overrules all.
std::vector<std::string> mpi_plugins(const Slurm& slurm, const std::vector<std::string>& spoken,
                                     const Facts& variables);

/// Why there is no plug-in to try, with the fix.
std::string why_no_mpi(const cluster::MpiSearch& mpi);

/// Whether a variable of the job must not reach its steps: the job's own request, which would hide
/// the GPUs that --exclusive added, or the mark of a step inside which the job was submitted.
bool misleads_steps(std::string_view variable);

/// Of what `srun` wrote to standard error, its first line on a task that was lost or never began.
std::string first_lost_task(std::string_view errors);

/// When measuring must stop, so that the reports and the verdict are written before `end`.
double stop_time(double start, double end, std::size_t nodes);

/// How much of its partition the job covers. `counts` is sinfo's `%F`.
std::string describe_coverage(std::size_t covered, const std::string& partition,
                              std::string_view counts);

}  // namespace shakedown::site
