#include "orchestrator/site/job_steps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "model/clock.hpp"
#include "model/collective.hpp"
#include "model/environment.hpp"
#include "model/fabric_run.hpp"
#include "model/suite_commands.hpp"
#include "model/text.hpp"
#include "orchestrator/cluster/mpi_network.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/store/files.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/store/journal.hpp"
#include "orchestrator/store/run_folder.hpp"
#include "orchestrator/text/message.hpp"

namespace shakedown::site {
namespace {

namespace fs = std::filesystem;
using supervisor::run_command;
using supervisor::Stream;
using text::say;

/// Open MPI 4.1 crashes in up to 7% of its starts on a loaded host.
constexpr std::size_t most_mpi_starts = 5;

/// What a node's own step gets on top, as nothing follows it.
constexpr double last_resort_patience_s = 60;

std::optional<double> stop_time_of(const Allocation& job) {
    if (!job.start_time || !job.end_time) return std::nullopt;
    return stop_time(*job.start_time, *job.end_time, job.nodes.size());
}

/// This process's own node first: rank 0 must see the run folder.
JobNodes nodes_of(const Allocation& job, bool on_cpus) {
    if (!on_cpus && !job.problem.empty()) throw std::runtime_error(job.problem);
    JobNodes nodes;
    for (const ExpectedNode& node : job.nodes)
        nodes.push_back({node.name, on_cpus ? 0 : node.gpus.value_or(0)});
    if (nodes.empty()) throw InputError("SLURM_JOB_NODELIST names no node");
    const std::string own = environment("SLURMD_NODENAME");
    std::ranges::stable_partition(nodes, [&](const JobNode& node) { return node.name == own; });
    return nodes;
}

}  // namespace

std::string host_list(const JobNodes& nodes) {
    std::vector<std::string> names(nodes.size());
    std::ranges::transform(nodes, names.begin(), &JobNode::name);
    return hostlist::compress(names);
}

JobNodes among(JobNodes nodes, std::string_view list) {
    const std::vector<std::string> names = hostlist::expand(trim(list));
    const std::set<std::string> listed(names.begin(), names.end());
    std::erase_if(nodes, [&](const JobNode& node) { return !listed.contains(node.name); });
    return nodes;
}

JobSteps::JobSteps(const JobOptions& options, const Slurm& slurm, const Allocation& allocation,
                   const Facts& submitted)
    : options_(options),
      slurm_(slurm),
      nodes_(nodes_of(allocation, options.on_cpus)),
      plugins_(mpi_.found ? mpi_plugins(slurm, mpi_.found->slurm_plugins, submitted) : Words()),
      stop_time_(stop_time_of(allocation)),
      clock_(stop_time_, [] { return stop_time_of(*find_allocation()); }) {}

Words JobSteps::run_into(const fs::path& folder, Words more, const char* commands) const {
    if (!suite_.commands.empty()) more = more + Words{"--commands", commands};
    if (folder != folder_ && has_command(suite_, CommandScope::cluster))
        more = more + Words{"--set", "cluster_commands=off"};
    return program_.command(Words{"run", "-o", folder} + more + options_.run + more_options_);
}

int JobSteps::prepare(const fs::path& folder, bool resume,
                      const supervisor::Variables& variables) const {
    const Words flags = resume ? Words{"--prepare", "--resume"} : Words{"--prepare"};
    const auto outcome =
        run_command({run_into(folder, flags), variables, Stream::to_errors, Stream::kept});
    std::fputs(outcome.errors.c_str(), stderr);
    return outcome.status.value_or(-1);
}

void JobSteps::fit_to(const RunInfo& run) {
    suite_ = run.suite;
    has_links_ = std::ranges::any_of(run.suite.tasks, [&](const Task& task) {
        return std::ranges::count(options_.between_nodes, task.benchmark) > 0;
    });
    const auto [fewest, most] = std::ranges::minmax(nodes_, {}, &JobNode::gpus);
    // A step that asks for GPUs would leave out the nodes that have none, and their ports.
    if (needs_no_device(run) && fewest.gpus == 0)
        for (JobNode& node : nodes_) node.gpus = 0;
    else if (!options_.on_cpus && most.gpus == 0 && !leaves_devices_out(run.suite))
        say("Slurm gave this job no GPUs; for some, choose a --partition or add --gres=gpu:N");
}

void JobSteps::measure(const fs::path& run, const JobNodes& nodes) {
    const std::string cause = clock_.must_stop() ? "" : measure_under_mpi(run, nodes);
    const JobNodes lacking = unmeasured(run, nodes);
    if (lacking.empty() || clock_.must_stop()) return;

    note(fmt::format("{}{}{} got a step of its own, without MPI, because {}",
                     run == folder_ ? "" : "in the retest, ", lacking.size() > 1 ? "each of " : "",
                     host_list(lacking), cause));
    const std::vector<std::string> lifeless = measure_each_alone(run, nodes, lacking);
    if (has_links_ && !plugins_.empty()) measure_links_among(run, nodes, lifeless);
    run_command({program_.command({"collect", run}), {}, Stream::to_output, Stream::to_errors});
}

void JobSteps::run_node_commands(const fs::path& run, JobNodes nodes) {
    if (!has_command(suite_, CommandScope::device) && !has_command(suite_, CommandScope::node))
        return;
    const auto folder = store::RunFolder::open(run);
    std::erase_if(nodes,
                  [&](const JobNode& node) { return !fs::exists(folder.report_path(node.name)); });
    if (nodes.empty() || clock_.must_stop()) return;
    say("running the suite's commands on " + host_list(nodes));
    const std::size_t at_once = most_steps(slurm_);
    run_node_steps(node_steps(nodes_, nodes, at_once), at_once,
                   {run_into(run, {"--resume", "--no-mpi"}, "nodes"), run,
                    patience_s_ + last_resort_patience_s},
                   clock_);
    run_command({program_.command({"collect", run}), {}, Stream::dropped, Stream::to_errors});
}

void JobSteps::run_cluster_commands() {
    if (has_command(suite_, CommandScope::cluster) && !clock_.must_stop())
        run_node_steps({Step{}}, 1,
                       {run_into(folder_, {"--resume", "--no-mpi"}, "cluster"), folder_}, clock_);
}

void JobSteps::measure_allreduce() {
    const auto asks_for_it = [](const Task& task) {
        return collective::is_through(task, collective::Library::mpi);
    };
    if (plugins_.empty() || nodes_.size() < 2 ||
        std::ranges::none_of(store::RunFolder::open(folder_).manifest().run.suite.tasks,
                             asks_for_it))
        return;
    JobNodes nodes = sound_nodes();
    put_a_reader_first(nodes);
    const Words announce = run_into(folder_, {"--resume", "--mpi-allreduce", "--prepare"});
    nodes = among(nodes, run_command({announce,
                                      {{"SLURM_STEP_NODELIST", host_list(nodes)}},
                                      Stream::kept,
                                      Stream::to_errors})
                             .output);
    if (nodes.empty()) return;
    if (nodes.size() < nodes_.size())
        note("the all-reduce through MPI took only the sound nodes, " + host_list(nodes));
    for (JobNode& node : nodes) node.gpus = 0;  // one rank on each
    if (has_mpi_started_ && !clock_.must_stop())
        measure_under_mpi(folder_, nodes, {"--mpi-allreduce"});
    // A step that ends in order leaves no journal.
    if (!store::find_journals(folder_ / store::layout::journal_folder).empty())
        run_command({program_.command({"collect", folder_})});
}

void JobSteps::put_a_reader_first(JobNodes& nodes) const {
    const std::string first = nodes.front().name;
    if (first == nodes_.front().name || sees_its_report(first)) return;
    say(fmt::format("{} cannot read {}, so {} takes part too, as rank 0", first, folder_.string(),
                    nodes_.front().name));
    nodes.insert(nodes.begin(), nodes_.front());
}

JobNodes JobSteps::unmeasured(const fs::path& run, const JobNodes& nodes) const {
    const Words collect = program_.command({"collect", run, "--unmeasured"});
    return among(nodes, run_command({.words = collect, .errors = Stream::to_errors}).output);
}

std::vector<std::string> JobSteps::measure_each_alone(const fs::path& run, const JobNodes& nodes,
                                                      const JobNodes& lacking) {
    const ScopedVariable mark(after_mpi_step_variable,
                              nodes.size() > 1 && !plugins_.empty() ? "yes" : "");
    const std::size_t at_once = most_steps(slurm_);
    const StepWork work{run_into(run, {"--resume", "--no-mpi"}), run,
                        patience_s_ + last_resort_patience_s + wait_for_held_gpus(slurm_)};
    const std::vector<Step> steps = node_steps(nodes_, lacking, at_once);
    std::vector<std::string> lifeless = run_node_steps(steps, at_once, work, clock_);
    // Where nodes had to share a step, a dead one may have held up the others.
    if (steps.size() == lacking.size() || clock_.must_stop()) return lifeless;
    return run_node_steps(node_steps(nodes_, unmeasured(run, lacking), lacking.size()), at_once,
                          work, clock_);
}

void JobSteps::measure_links_among(const fs::path& run, JobNodes nodes,
                                   const std::vector<std::string>& lifeless) {
    const std::set<std::string> dead(lifeless.begin(), lifeless.end());
    std::erase_if(nodes, [&](const JobNode& node) { return dead.contains(node.name); });
    if (nodes.size() < 2 || clock_.must_stop() || unmeasured(run, nodes).empty()) return;
    say(fmt::format("measuring the links of {} in another MPI step", host_list(nodes)));
    // With every node alive, it may be the management network that keeps the ranks apart.
    const bool try_any = dead.empty() && !has_mpi_started_;
    const std::string asked = environment(cluster::mpi_network_variable);
    const ScopedVariable network(cluster::mpi_network_variable,
                                 try_any && asked.empty() ? "any" : asked);
    measure_under_mpi(run, nodes);
}

JobNodes JobSteps::sound_nodes() const {
    const Words check = program_.command({"check", folder_, "--format", "unsound"});
    std::set<std::string> unsound;
    for (const JobNode& node : among(nodes_, run_command({check}).output))
        unsound.insert(node.name);
    JobNodes sound = nodes_;
    if (2 * unsound.size() <= nodes_.size())
        std::erase_if(sound, [&](const JobNode& node) { return unsound.contains(node.name); });
    return sound;
}

std::string JobSteps::measure_under_mpi(const fs::path& run, const JobNodes& nodes,
                                        const Words& flags) {
    const Words ranks = ranks_on(nodes);
    const Words plugins = ranks.size() == 1 ? Words{"none"} : plugins_;
    if (plugins.empty()) return why_no_mpi(mpi_);
    store::write_file(scratch_ / "ranks", fmt::format("{}\n", fmt::join(ranks, "\n")));

    const Words command = run_into(run, Words{"--resume"} + flags);
    // The ranks load the MPI that the plug-in was chosen for.
    const std::string asked = environment("SHAKEDOWN_MPI");
    const ScopedVariable choice("SHAKEDOWN_MPI", asked.empty() && mpi_.found
                                                     ? std::string(name_of(mpi_.found->abi))
                                                     : asked);
    const auto began = supervisor::Clock::now();
    for (std::size_t starts = 1;; ++starts) {
        const std::string& plugin = plugins[(starts - 1) % plugins.size()];
        const auto [kind, loss] =
            run_mpi_step(mpi_step(nodes_, nodes, plugin, scratch_ / "ranks", slurm_.version),
                         {command, run, patience_s_, !flags.empty()}, clock_);
        has_mpi_started_ = kind == MpiOutcome::Kind::ran;
        if (has_mpi_started_)
            return "the MPI step left results lacking" + (loss.empty() ? "" : " (" + loss + ")");
        if (kind == MpiOutcome::Kind::never_started)
            return fmt::format("the MPI step has not started within {:g} s", patience_s_);
        if (starts == most_mpi_starts * plugins.size() || clock_.must_stop() ||
            seconds_since(began) > patience_s_)
            return fmt::format(
                "the MPI step died at its start {} times, the last under "
                "--mpi={} ({})",
                starts, plugin, loss);
        say(fmt::format("the MPI step died at its start ({}); trying again", loss));
    }
}

void JobSteps::note(const std::string& text) const {
    say(text);
    try {
        store::RunFolder::open(folder_).update_manifest([&](Manifest& manifest) {
            if (std::ranges::count(manifest.notes, text) == 0) manifest.notes.push_back(text);
        });
    } catch (const std::exception& error) {
        say(error.what());
    }
}

bool JobSteps::sees_its_report(const std::string& node) const {
    const fs::path report = store::RunFolder::open(folder_).report_path(node);
    const Words srun = node_steps(nodes_, {{node}}, 1).front().srun;
    return run_command({srun + program_.command({"verify", report})}, 30).status == 0;
}

}  // namespace shakedown::site
