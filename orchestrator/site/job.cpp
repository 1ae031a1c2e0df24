#include "orchestrator/site/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "model/clock.hpp"
#include "model/environment.hpp"
#include "model/suite_commands.hpp"
#include "model/text.hpp"
#include "orchestrator/site/allocation.hpp"
#include "orchestrator/site/job_steps.hpp"
#include "orchestrator/store/files.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/store/run_folder.hpp"
#include "orchestrator/store/sign_of_life.hpp"
#include "orchestrator/text/message.hpp"

namespace shakedown::site {
namespace {

namespace fs = std::filesystem;
using supervisor::run_command;
using supervisor::Stream;
using text::say;

class Job {
public:
    Job(const JobOptions& options, const Slurm& slurm, const Allocation& allocation,
        const Facts& submitted)
        : options_(options), steps_(options, slurm, allocation, submitted) {}

    ExitStatus run() {
        const std::string partition = environment("SLURM_JOB_PARTITION");
        const Answer counts =
            ask_slurm({"sinfo", "--noheader", "--partition=" + partition, "--format=%F"});
        const std::string coverage = describe_coverage(nodes_.size(), partition, counts.text);
        std::fputs(coverage.c_str(), stderr);

        try_criteria();
        if (const int status = steps_.prepare(folder_, options_.resume); status != 0)
            return status == 2 ? ExitStatus::bad_input : ExitStatus::incomplete;
        try {
            const store::SignOfLife sign(
                folder_, {wall_time(), steps_.stop_time(), environment("SLURM_JOB_ID")});
            steps_.fit_to(store::RunFolder::open(folder_).manifest().run);
            const auto began = supervisor::Clock::now();
            steps_.measure(folder_, nodes_);
            steps_.run_node_commands(folder_, nodes_);
            const double seconds = seconds_since(began);
            steps_.run_cluster_commands();
            const fs::path again = folder_ / store::layout::retest_folder;
            retest("suspects", again, seconds);
            // GPUs that share a PCIe uplink fail by it only after each has had it to itself.
            steps_.set_options({"--set", "mode=isolated"});
            if (fs::exists(again))
                retest("one-at-a-time", again / store::layout::retest_folder,
                       seconds *
                           static_cast<double>(std::ranges::max(nodes_, {}, &JobNode::gpus).gpus));
            steps_.set_options({});
            steps_.measure_allreduce();
        } catch (const std::exception& error) {
            say(error.what());
        }
        return conclude(coverage);
    }

private:
    /// A typing error in the rules must show before the measuring, and not after it.
    void try_criteria() const {
        if (program_.criteria().empty()) return;
        const ScratchFolder scratch;
        if (run_command({steps_.run_into(scratch / "trial", {"--prepare"})}).status != 0) return;
        const auto outcome = program_.check(scratch / "trial", "line");
        if (outcome.status == 2) throw InputError(last_message(outcome.errors));
    }

    /// Of the nodes that `check` lists in this format.
    void retest(const char* format, const fs::path& run, double seconds_needed) {
        JobNodes suspects = among(nodes_, program_.check(folder_, format).output);
        if (suspects.empty() || !has_work_for_nodes(steps_.suite())) return;
        if (!clock_.has_time_for(seconds_needed))
            return say(fmt::format("there is no time to measure the suspects {} again",
                                   host_list(suspects)));
        say(fmt::format("measuring the suspects {} again", host_list(suspects)));
        steps_.put_a_reader_first(suspects);
        // A run expects the nodes of its step, so the retest is prepared as if in one.
        if (steps_.prepare(run, true,
                           {{"SLURMD_NODENAME", suspects.front().name},
                            {"SLURM_STEP_NODELIST", host_list(suspects)}}) != 0)
            return;
        steps_.measure(run, suspects);
        steps_.run_node_commands(run, suspects);
    }

    /// Keeps a verdict in the run folder, whole or not at all. A pass that is not on file is none.
    ExitStatus save(const char* name, const supervisor::Outcome& verdict) const {
        const int status = verdict.status.value_or(-1);
        std::fputs(verdict.errors.c_str(), stderr);
        try {
            if ((status != 0 && status != 1 && status != 3) || verdict.output.empty())
                throw std::runtime_error(fmt::format("check ended with status {}", status));
            store::write_file(folder_ / name, verdict.output);
            return static_cast<ExitStatus>(status);
        } catch (const std::exception& error) {
            std::error_code ignored;
            fs::remove(folder_ / name,
                       ignored);  // that of an earlier job would pass for this one's
            say(fmt::format("{} could not be written: {}", name, error.what()));
            return status == 1 ? ExitStatus::failed : ExitStatus::incomplete;
        }
    }

    ExitStatus conclude(const std::string& coverage) const {
        supervisor::Outcome text = program_.check(folder_, "text");
        if (!text.output.empty()) {
            text.output += '\n' + coverage;
            if (!clock_.reason().empty())
                text.output += fmt::format("It stopped measuring, because {}.\n", clock_.reason());
        }
        ExitStatus status = save("verdict.txt", text);
        status = worse(status, save(store::layout::verdict_file, program_.check(folder_, "json")));
        const Words report{"report", folder_, "-o", folder_ / "report.html"};
        run_command({program_.command(report + program_.criteria()),
                     {},
                     Stream::to_errors,
                     Stream::to_errors});
        std::fputs(text.output.c_str(), stdout);
        std::fflush(stdout);
        say("the run is in " + folder_.string());
        return status;
    }

    const JobOptions& options_;
    JobSteps steps_;
    const fs::path& folder_ = steps_.folder();
    const JobNodes& nodes_ = steps_.nodes();
    const Program& program_ = steps_.program();
    JobClock& clock_ = steps_.clock();
};

}  // namespace

fs::path default_job_folder() {
    const std::string id = environment("SLURM_JOB_ID");
    if (id.empty()) throw InputError("this is not a Slurm job; submit it with sbatch");
    return fs::path("results") / id;
}

void forget_request() {
    for (const auto& [name, value] : process_variables())
        if (misleads_steps(name)) unsetenv(name.c_str());
}

ExitStatus run_job(const JobOptions& options) {
    // A closed log or a limit on file size is an error to report, and no reason to die.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    const Facts submitted = process_variables();
    forget_request();
    const Slurm slurm = find_slurm();
    if (!slurm.problem.empty()) throw InputError(slurm.problem);
    return Job(options, slurm, find_allocation().value(), submitted).run();
}

}  // namespace shakedown::site
