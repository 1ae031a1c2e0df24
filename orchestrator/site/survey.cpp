#include <dlfcn.h>

#include "model/environment.hpp"
#include "model/nccl.hpp"
#include "model/text.hpp"
#include "orchestrator/site/doctor.hpp"
#include "orchestrator/site/host.hpp"
#include "orchestrator/site/ports.hpp"
#include "orchestrator/store/run_folder.hpp"
#include "orchestrator/supervisor/child.hpp"
#include "orchestrator/supervisor/programs.hpp"

namespace shakedown::site {
namespace {

namespace fs = std::filesystem;

bool library_loads(std::string_view name) {
    void* library = dlopen(std::string(name).c_str(), RTLD_LAZY);
    return library != nullptr && dlclose(library) == 0;
}

/// Each question goes to a fresh worker, since one opens only one port.
template <class Reply>
Reply ask_port_worker(const fs::path& program, const protocol::WorkerRequest& request) {
    const supervisor::Stop never;
    return supervisor::Worker(program, {}, never, {{"CUDA_VISIBLE_DEVICES", ""}})
        .ask<Reply>(request, supervisor::Allowance(Suite{}.timeout_s));
}

NetworkTrial try_network(const std::vector<PortRecord>& ports) {
    const auto program = supervisor::find_programs(supervisor::program_folders()).fabric;
    if (!program) return {.problem = "no shakedown-fabric is beside shakedown"};
    NetworkTrial trial;
    try {
        const auto description =
            ask_port_worker<protocol::Description>(*program, protocol::Describe{});
        trial = {description.library, description.problem};
        for (const PortRecord& port : ports)
            if (trial.problem.empty() && has_rdma(port) && is_up(port))
                trial.problem =
                    ask_port_worker<protocol::Opened>(*program, protocol::Open{.device = port.name})
                        .reason;
    } catch (const supervisor::ChildLost& lost) {
        trial.problem = lost.what();
    }
    return trial;
}

}  // namespace

Survey survey_site(std::vector<WorkerTrial> workers) {
    Survey survey{.variables = process_variables(),
                  .slurm = find_slurm(),
                  .mpi = cluster::load_mpi(),
                  .workers = std::move(workers),
                  .gpus_on_bus = gpus_on_pci_bus().size(),
                  .nvidia_driver = first_line("/sys/module/nvidia/version"),
                  .ports = choose_ports({}, true)};
    survey.network = try_network(survey.ports);
    if (const auto nccl = load_nccl()) survey.nccl = nccl->version() + ", " + nccl->path;
    if (survey.slurm.problem.empty() && survey.slurm.silence.empty())
        survey.partitions = ask_slurm({"sinfo", "--noheader", "--exact", "--format=%R %D %G"});
    for (const std::string_view name : driver_libraries)
        if (library_loads(name)) survey.libraries.emplace_back(name);
    for (int major = newest_cublas; major >= oldest_cublas; --major)
        if (auto file = load_cublas("cublasLt", major)) survey.cublas.push_back(std::move(*file));

    // In a build folder only slurm/ is linked, and jobs/ lies beside the real one.
    std::error_code ignored;
    const fs::path home = fs::canonical(installed_file("share/shakedown/slurm"), ignored);
    if (const fs::path script = home.parent_path() / "jobs/full_suite.slurm";
        !home.empty() && fs::exists(script, ignored))
        survey.job_script = script;
    try {
        store::require_writable("results");
    } catch (const std::exception& error) {
        survey.folder_problem = error.what();
    }
    return survey;
}

}  // namespace shakedown::site
