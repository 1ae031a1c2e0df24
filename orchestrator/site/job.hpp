#pragma once

#include <filesystem>

#include "model/exit_status.hpp"
#include "orchestrator/site/program.hpp"

namespace shakedown::site {

struct JobOptions {
    Words run;  // the arguments of `shakedown run`, but for its folder and --resume
    std::filesystem::path folder;
    bool resume = false;
    bool on_cpus = false;  // Slurm's GPUs do not apply
    Words between_nodes;   // the benchmarks that no node can measure alone
};

/// Set in a node's own step, where the job has tried an MPI step of several nodes before it.
inline constexpr const char* after_mpi_step_variable = "SHAKEDOWN_AFTER_MPI_STEP";

/// `results/JOB_ID`. Throws InputError outside a Slurm job.
std::filesystem::path default_job_folder();

/// Removes from the environment all that `misleads_steps`.
void forget_request();

/// All that the job scripts do: measure, judge, measure the suspects again, and leave the verdict.
/// Once measuring has begun it goes on to a verdict on what it has, whatever fails.
ExitStatus run_job(const JobOptions& options);

}  // namespace shakedown::site
