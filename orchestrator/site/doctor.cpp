#include "orchestrator/site/doctor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "model/nccl.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "orchestrator/site/gres.hpp"
#include "orchestrator/site/steps.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::site {
namespace {

using enum Diagnosis::Level;
using text::counted;
using text::in_words;

Diagnosis of_slurm(const Slurm& slurm) {
    if (!slurm.problem.empty()) return {blocker, "Slurm", slurm.problem};
    if (!slurm.silence.empty())
        return {blocker, "Slurm", slurm.silence + "; start slurmctld, or set SLURM_CONF"};
    return {ok, "Slurm", slurm.version_text()};
}

Diagnosis of_partitions(const Answer& partitions) {
    if (!partitions.problem.empty()) return {note, "partitions", partitions.problem};
    std::map<std::string_view, std::pair<std::uint64_t, std::uint64_t>> sizes;
    for (const std::string_view line : split(partitions.text, '\n')) {
        const auto fields = split(trim(line), ' ');
        const std::uint64_t gpus = count_gpus(fields.back()).all();
        if (fields.size() != 3 || gpus == 0) continue;
        const auto nodes = static_cast<std::uint64_t>(to_number(fields[1]).value_or(0));
        sizes[fields[0]].first += nodes;
        sizes[fields[0]].second += nodes * gpus;
    }
    if (sizes.empty())
        return {note, "partitions",
                "Slurm knows no GPUs; set Gres=gpu:N in slurm.conf, or give the job "
                "--expect-gpus N so that it can miss one"};
    std::vector<std::string> each;
    each.reserve(sizes.size());
    for (const auto& [name, size] : sizes)
        each.push_back(fmt::format("{} ({} in {})", name, counted(size.second, "GPU"),
                                   counted(size.first, "node")));
    return {ok, "partitions", in_words(each)};
}

Diagnosis of_mpi(const cluster::MpiSearch& mpi) {
    if (!mpi.found)
        return {note, "MPI", why_no_mpi(mpi) + ". Without it each node gets a step of its own"};
    return {ok, "MPI", fmt::format("{}, {}", mpi.found->version, mpi.found->library.string())};
}

Diagnosis of_launcher(const Survey& survey) {
    const auto& spoken = survey.mpi.found->slurm_plugins;
    const auto plugins = mpi_plugins(survey.slurm, spoken, survey.variables);
    if (plugins.empty())
        return {note, "launcher",
                why_no_mpi(survey.mpi) + ". Without it each node gets a step of its own"};
    const auto is_first = [&](const std::string& each) {
        return plugins.front().starts_with(each);
    };
    if (std::ranges::any_of(spoken, is_first))
        return {ok, "launcher", "srun --mpi=" + plugins.front()};
    return {note, "launcher",
            fmt::format("srun --mpi={}, which this MPI is not known to speak; it needs {}",
                        plugins.front(), spoken.front())};
}

Diagnosis of_driver(const Survey& survey) {
    const std::string gpus = counted(survey.gpus_on_bus, "GPU") + " on this host's PCI bus";
    const bool any_seen = std::ranges::any_of(survey.workers, &WorkerTrial::devices);
    if (!survey.nvidia_driver.empty())
        return {ok, "driver", fmt::format("NVIDIA {}; {}", survey.nvidia_driver, gpus)};
    if (survey.gpus_on_bus == 0)
        return {note, "driver",
                "this host has no GPU; `srun --gpus=1 shakedown doctor` asks a node"};
    if (any_seen) return {ok, "driver", gpus};
    return {note, "driver", gpus + ", and no driver answers; install or load it"};
}

Diagnosis of_libraries(const Survey& survey) {
    if (survey.libraries.size() == driver_libraries.size())
        return {ok, "libraries", in_words(survey.libraries)};
    std::vector<std::string> absent;
    for (const std::string_view name : driver_libraries)
        if (std::ranges::count(survey.libraries, name) == 0) absent.emplace_back(name);
    if (survey.nvidia_driver.empty())
        return {ok, "libraries", "no " + in_words(absent) + ", which only NVIDIA nodes need"};
    return {note, "libraries",
            "no " + in_words(absent) +
                "; install the driver's own, for CUDA and for clocks and error counters"};
}

/// As 12000; the newest for a host with no driver, whose nodes may have any.
int cuda_of_driver(const std::string& version) {
    const double branch = to_number(split(version, '.').front()).value_or(1e9);
    return 1000 * (branch < 525 ? 11 : branch < 580 ? 12 : newest_cublas);
}

Diagnosis of_cublas(const Survey& survey) {
    std::vector<std::string> found;
    bool any_fits = false;
    for (const CublasFile& file : survey.cublas) {
        const std::string misfit =
            cublas_misfit(file.major, file.minor, cuda_of_driver(survey.nvidia_driver), 0);
        any_fits |= misfit.empty();
        found.push_back(fmt::format("{}, {}{}{}", file.version(), file.path,
                                    misfit.empty() ? "" : ", ", misfit));
    }
    if (any_fits) return {ok, "cuBLAS", text::join(found, "; ")};
    if (found.empty() && survey.nvidia_driver.empty())
        return {ok, "cuBLAS", "none, which only NVIDIA nodes need"};
    return {note, "cuBLAS",
            (found.empty() ? "none" : text::join(found, "; ")) +
                ". For compute.gemm, load a CUDA module, or set LD_LIBRARY_PATH or CUDA_HOME"};
}

void add_workers(const Survey& survey, std::vector<Diagnosis>& all) {
    const bool any_starts = std::ranges::any_of(survey.workers, &WorkerTrial::starts);
    if (survey.workers.empty())
        all.push_back({blocker, "workers",
                       "none is beside shakedown; install them, or set SHAKEDOWN_WORKER_PATH"});
    for (const WorkerTrial& worker : survey.workers) {
        const std::string topic = "worker " + worker.name;
        if (!worker.starts)
            all.push_back({any_starts ? note : blocker, topic, worker.problem});
        else if (worker.devices > 0 && worker.problem.empty())
            all.push_back({ok, topic, "sees " + counted(worker.devices, "device")});
        else if (survey.gpus_on_bus == 0 && survey.nvidia_driver.empty())
            all.push_back({ok, topic, "starts"});
        else
            all.push_back(
                {note, topic, worker.problem.empty() ? "sees no device" : worker.problem});
    }
}

Diagnosis of_nccl(const Survey& survey) {
    if (!survey.nccl.empty()) return {ok, "NCCL", survey.nccl};
    if (survey.nvidia_driver.empty()) return {ok, "NCCL", "none, which only NVIDIA nodes need"};
    return {note, "NCCL", fmt::format("none. For collective.allreduce, {}", how_to_get_nccl)};
}

/// Like ports are named together: `mlx5_0 and mlx5_1 (infiniband, 400 Gbit/s)`.
Diagnosis of_ports(const std::vector<PortRecord>& ports) {
    if (ports.empty()) return {ok, "ports", "this host has none to test"};
    std::map<std::string, std::vector<std::string>> by_link;
    for (const PortRecord& port : ports) {
        std::string link(fact(port.facts, port_fact::link_layer));
        const std::string_view rate = fact(port.facts, port_fact::rate_gbit_s);
        if (!is_up(port))
            link += fmt::format(", not up: {}", fact(port.facts, port_fact::link_state));
        else if (rate != unavailable)
            link += fmt::format(", {} Gbit/s", rate);
        by_link[link].push_back(port.name);
    }
    const auto groups = text::each_of(by_link, [](const auto& group) {
        return fmt::format("{} ({})", in_words(group.second, 16), group.first);
    });
    return {ok, "ports", text::join(groups, "; ")};
}

Diagnosis of_network(const NetworkTrial& trial) {
    if (trial.problem.empty()) return {ok, "network", trial.library};
    if (!trial.library.empty()) return {note, "network", trial.library + "; " + trial.problem};
    return {note, "network", trial.problem + ". Without it no port is measured"};
}

Diagnosis of_srun_ports(const Slurm& slurm) {
    if (*slurm.srun_ports < ports_of_srun)
        return {blocker, "steps",
                "SrunPortRange is too small for one srun; widen it in slurm.conf"};
    return {ok, "steps",
            fmt::format("SrunPortRange serves {} at once", counted(most_steps(slurm), "step"))};
}

Diagnosis of_job(const Survey& survey) {
    if (survey.job_script.empty())
        return {blocker, "job",
                "share/shakedown is not beside the program's folder; install it all"};
    if (!survey.folder_problem.empty())
        return {blocker, "job",
                survey.folder_problem + "; submit from a folder that you can write"};
    return {ok, "job", survey.job_script.string()};
}

}  // namespace

std::vector<Diagnosis> diagnose(const Survey& survey) {
    std::vector<Diagnosis> all{of_slurm(survey.slurm)};
    const bool has_slurm = all.front().level == ok;
    if (has_slurm) all.push_back(of_partitions(survey.partitions));
    if (survey.slurm.srun_ports) all.push_back(of_srun_ports(survey.slurm));
    all.push_back(of_mpi(survey.mpi));
    if (has_slurm && survey.mpi.found) all.push_back(of_launcher(survey));
    all.push_back(of_driver(survey));
    all.push_back(of_libraries(survey));
    all.push_back(of_cublas(survey));
    all.push_back(of_nccl(survey));
    add_workers(survey, all);
    all.push_back(of_ports(survey.ports));
    all.push_back(of_network(survey.network));
    all.push_back(of_job(survey));
    return all;
}

}  // namespace shakedown::site
