#include "orchestrator/site/steps.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>

#include "model/names.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "orchestrator/hostlist/hostlist.hpp"

namespace shakedown::site {
namespace {

constexpr std::size_t nodes_at_those_ports = 48;

bool has_gpus(const JobNodes& nodes) {
    return std::ranges::any_of(nodes, [](const JobNode& node) { return node.gpus > 0; });
}

std::vector<std::string> srun_with(const JobNodes& job, std::size_t tasks, std::uint64_t gpus_each,
                                   const std::string& plugin) {
    std::vector<std::string> srun{
        "srun", fmt::format("--ntasks={}", tasks), "--mpi=" + plugin, "--export=ALL",
        "--input=none",
        // A lost task does not end the others, and a stuck step does not hold their resources.
        "--kill-on-bad-exit=0", "--wait=0", "--overlap",
        "--mem=0",           // all that the job holds on the node
        "--cpu-bind=none"};  // the program pins each worker near its GPU
    // Unlike --gpus and --gres, --gpus-per-task reaches all GPUs of unequal nodes.
    srun.push_back(gpus_each == 0 ? "--gres=none" : fmt::format("--gpus-per-task={}", gpus_each));
    // Slurm 22.05 holds that request against nodes that are not in the step too.
    std::vector<std::string> smaller;
    for (const JobNode& node : job)
        if (node.gpus < gpus_each) smaller.push_back(node.name);
    if (!smaller.empty()) srun.push_back("--exclude=" + hostlist::compress(smaller));
    return srun;
}

/// `pmix` for `pmix_v4`.
std::string family_of(std::string_view plugin) {
    return std::string(plugin.substr(0, plugin.find("_v")));
}

}  // namespace

std::vector<std::string> ranks_on(const JobNodes& nodes) {
    const bool by_gpu = has_gpus(nodes);
    std::vector<std::string> ranks;
    for (const JobNode& node : nodes) ranks.insert(ranks.end(), by_gpu ? node.gpus : 1, node.name);
    return ranks;
}

Step mpi_step(const JobNodes& job, const JobNodes& nodes, const std::string& plugin,
              const std::string& rank_file, SlurmVersion version) {
    Step step{.nodes = ranks_on(nodes)};
    step.srun = srun_with(job, step.nodes.size(), has_gpus(nodes) ? 1 : 0, plugin);
    // From 21.08 on a task's cgroup holds its own GPU alone, and no NVLink could be tested.
    if (has_gpus(nodes) && version >= SlurmVersion{21, 8})
        step.srun.emplace_back(version >= SlurmVersion{23, 11} ? "--gres-flags=allow-task-sharing"
                                                               : "--gpu-bind=none");
    // Every version counts the nodes in the list, and from 23.11.4 on refuses --nodes beside it.
    step.srun.insert(step.srun.end(), {"--distribution=arbitrary", "--nodelist=" + rank_file});
    step.nodes.erase(std::unique(step.nodes.begin(), step.nodes.end()), step.nodes.end());
    return step;
}

std::vector<Step> node_steps(const JobNodes& job, const JobNodes& nodes, std::size_t most_steps) {
    std::map<std::uint64_t, std::vector<std::string>> by_gpus;
    for (const JobNode& node : nodes) by_gpus[node.gpus].push_back(node.name);
    const auto steps_at = [&](std::size_t size) {
        std::size_t steps = 0;
        for (const auto& kind : by_gpus) steps += (kind.second.size() + size - 1) / size;
        return steps;
    };
    std::size_t size = 1;
    while (size < nodes_at_those_ports && steps_at(size) > most_steps) ++size;

    std::vector<Step> steps;
    for (const auto& [gpus, names] : by_gpus) {
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (i % size == 0) steps.emplace_back();
            steps.back().nodes.push_back(names[i]);
            if (steps.back().nodes.size() < size && i + 1 < names.size()) continue;
            Step& step = steps.back();
            step.srun = srun_with(job, step.nodes.size(), gpus, "none");
            step.srun.insert(step.srun.end(),
                             {fmt::format("--nodes={}", step.nodes.size()), "--ntasks-per-node=1",
                              "--nodelist=" + hostlist::compress(step.nodes)});
        }
    }
    return steps;
}

std::size_t most_steps(const Slurm& slurm) {
    constexpr std::size_t most = 500;  // at some six threads each, inside a user's usual 4,096
    if (!slurm.srun_ports) return most;
    const std::size_t usable = *slurm.srun_ports * 9 / 10;  // some are still closing
    return std::clamp<std::size_t>(usable / ports_of_srun, 1, most);
}

double wait_for_held_gpus(const Slurm& slurm) {
    // Until 22.05, --overlap shares only CPUs, and a step on a dead node stays until that is down.
    return slurm.version < SlurmVersion{22, 5} ? slurm.node_timeout_s : 0;
}

std::vector<std::string> mpi_plugins(const Slurm& slurm, const std::vector<std::string>& spoken,
                                     const Facts& variables) {
    std::string sites = slurm.default_mpi;
    if (const auto asked = variables.find("SLURM_MPI_TYPE");
        asked != variables.end() && !asked->second.empty()) {
        // Inside a step srun has set it, and nobody may have asked for it.
        if (!variables.contains("SLURM_STEP_NODELIST")) return {asked->second};
        sites = asked->second;
    }
    std::vector<std::string> plugins;
    const auto consider = [&](const std::string& plugin) {
        const auto is_akin = [&](const std::string& other) {
            return family_of(other) == family_of(plugin);
        };
        if (std::ranges::any_of(slurm.mpi_plugins, is_akin) &&
            std::ranges::none_of(plugins, is_akin))
            plugins.push_back(plugin);
    };
    if (std::ranges::count(spoken, family_of(sites)) > 0) consider(sites);
    std::ranges::for_each(spoken, consider);
    consider("pmix");
    return plugins;
}

std::string why_no_mpi(const cluster::MpiSearch& mpi) {
    if (!mpi.found) return fmt::format("{}; {}", mpi.problem, cluster::how_to_get_mpi);
    return fmt::format(
        "{} needs `srun --mpi={}`, which this Slurm lacks; install that plug-in, or "
        "load another MPI",
        mpi.found->version, mpi.found->slurm_plugins.front());
}

bool misleads_steps(std::string_view variable) {
    constexpr auto patterns = words(
        // What srun takes for options.
        "SLURM_GPU*", "SLURM_GRES*", "SLURM_TRES_*", "SLURM_NTASKS*", "SLURM_NPROCS",
        "SLURM_CPUS_PER_*", "SRUN_CPUS_PER_TASK", "SLURM_CPU_BIND*", "SLURM_CPU_FREQ_REQ",
        "SLURM_MEM_*", "SLURM_HINT", "SLURM_THREADS*", "SLURM_N*_PER_*", "SLURM_DISTRIBUTION",
        "SLURM_DIST_*", "SLURM_HOSTFILE", "SLURM_ARBITRARY_NODELIST", "SLURM_EXACT",
        "SLURM_EXCLUSIVE", "SLURM_OVERCOMMIT", "SLURM_NO_KILL", "SLURM_OOM_KILL_STEP",
        "SLURM_TIMELIMIT", "SLURM_SIGNAL", "SLURM_LABELIO", "SLURM_UNBUFFEREDIO", "SLURM_STD*MODE",
        "SRUN_INPUT", "SRUN_OUTPUT", "SRUN_ERROR", "SRUN_EXPORT_ENV", "SLURM_BCAST*",
        "SLURM_WORKING_DIR", "SLURM_REMOTE_CWD", "SLURM_EXTERNAL_LAUNCHER", "SLURM_SRUN_*",
        "SLURM_MPI_TYPE",
        // What would make a process take itself for a task or a rank of that step.
        "SLURM_STEP*", "SLURM_PTY_*", "SLURM_PMIX_MAPPING_SERV", "SLURM_PMIXP_ABORT_AGENT_PORT",
        "OMPI_COMM_WORLD_*", "MPI_LOCAL*", "PALS_*", "PMI_RANK", "PMI_SIZE", "PMI_FD", "PMI_JOBID",
        "PMI_LOCAL_*", "PMIX_*");
    const std::string name(variable);
    return !name.starts_with("PMIX_MCA_") && std::ranges::any_of(patterns, [&](auto pattern) {
        return fnmatch(std::string(pattern).c_str(), name.c_str(), 0) == 0;
    });
}

std::string first_lost_task(std::string_view errors) {
    constexpr std::string_view mark = "srun: error: ";
    errors = errors.substr(0, errors.rfind('\n') + 1);
    for (const std::string_view line : split(errors, '\n'))
        for (const char* pattern : {"*srun: error: *: task*: *", "*srun: error: Task launch *"})
            if (fnmatch(pattern, std::string(line).c_str(), 0) == 0)
                return std::string(line.substr(line.find(mark) + mark.size()));
    return "";
}

double stop_time(double start, double end, std::size_t nodes) {
    return end - std::min(60 + static_cast<double>(nodes) / 4, (end - start) / 3);
}

std::string describe_coverage(std::size_t covered, const std::string& partition,
                              std::string_view counts) {
    std::vector<double> numbers;
    for (const std::string_view piece : split(trim(counts), '/'))
        if (const auto number = to_number(piece)) numbers.push_back(*number);
    if (numbers.size() != 4)
        return fmt::format("This job covers {} of an unknown number of nodes in partition {}.\n",
                           covered, partition);

    const double up = numbers[0] + numbers[1];  // allocated and idle
    const double down = numbers[2];
    const double total = numbers[3];
    std::string text = fmt::format("This job covers {} of the {} nodes of partition {}.\n", covered,
                                   total, partition);
    if (static_cast<double>(covered) >= total) return text;
    if (down > 0)
        text += fmt::format("Down or drained: {}; `sinfo -R --partition={}` names them.\n", down,
                            partition);
    if (static_cast<double>(covered) < up)
        text += fmt::format("For all that are up: sbatch --partition={} --nodes={} ...\n",
                            partition, up);
    return text;
}

}  // namespace shakedown::site
