#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/report.hpp"
#include "orchestrator/cluster/mpi_library.hpp"
#include "orchestrator/site/allocation.hpp"
#include "orchestrator/site/job.hpp"
#include "orchestrator/site/step_runner.hpp"

namespace shakedown::site {

std::string host_list(const JobNodes& nodes);

/// Those of `nodes` that are in a host list which one of the program's commands printed.
JobNodes among(JobNodes nodes, std::string_view list);

/// The Slurm steps by which a job measures, and what it falls back on when one fails.
class JobSteps {
public:
    /// `submitted` is the environment before `forget_request`.
    JobSteps(const JobOptions& options, const Slurm& slurm, const Allocation& allocation,
             const Facts& submitted);

    const std::filesystem::path& folder() const { return folder_; }
    const JobNodes& nodes() const { return nodes_; }
    const Suite& suite() const { return suite_; }
    const Program& program() const { return program_; }
    std::optional<double> stop_time() const { return stop_time_; }
    JobClock& clock() { return clock_; }

    /// For `run` in the steps that follow, after the user's.
    void set_options(Words options) { more_options_ = std::move(options); }

    /// `commands` says which of the suite's this step is for.
    Words run_into(const std::filesystem::path& folder, Words more,
                   const char* commands = "later") const;
    int prepare(const std::filesystem::path& folder, bool resume,
                const supervisor::Variables& variables = {}) const;
    void fit_to(const RunInfo& run);

    /// Under MPI, and then node by node whatever that left undone.
    void measure(const std::filesystem::path& run, const JobNodes& nodes);

    /// In steps of their own, where one task has all of a node's GPUs.
    void run_node_commands(const std::filesystem::path& run, JobNodes nodes);

    /// Outside any step, so that a command's own srun has the whole allocation.
    void run_cluster_commands();

    /// Through the site's MPI, on the fabric. That may crash or hang, so all else is stored first.
    void measure_allreduce();
    void put_a_reader_first(JobNodes& nodes) const;

private:
    JobNodes unmeasured(const std::filesystem::path& run, const JobNodes& nodes) const;

    /// Gives the nodes that showed no sign of life.
    std::vector<std::string> measure_each_alone(const std::filesystem::path& run,
                                                const JobNodes& nodes, const JobNodes& lacking);

    /// No node can measure its links alone, and a dead one must not cost the others theirs.
    void measure_links_among(const std::filesystem::path& run, JobNodes nodes,
                             const std::vector<std::string>& lifeless);

    /// One cable that is cut would hang every group with its node. The site's rules do not count,
    /// and nor does what most nodes have in common.
    JobNodes sound_nodes() const;

    /// Gives the reason why results may be lacking afterwards. A step with `flags` is of no use
    /// once it has lost a rank.
    std::string measure_under_mpi(const std::filesystem::path& run, const JobNodes& nodes,
                                  const Words& flags = {});

    /// For the log, and for the verdict's notes.
    void note(const std::string& text) const;
    bool sees_its_report(const std::string& node) const;

    const JobOptions& options_;
    const Slurm& slurm_;
    std::filesystem::path folder_ = std::filesystem::absolute(options_.folder);
    double patience_s_ = cluster::start_timeout();
    const cluster::MpiSearch& mpi_ = cluster::load_mpi();
    JobNodes nodes_;
    Words plugins_;
    bool has_links_ = false;
    bool has_mpi_started_ = false;  // in the latest step
    Suite suite_;                   // once the run is prepared
    Words more_options_;
    Program program_;
    ScratchFolder scratch_;
    std::optional<double> stop_time_;  // as it was at the start
    JobClock clock_;
};

}  // namespace shakedown::site
