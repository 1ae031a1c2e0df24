#include "orchestrator/cli/run_options.hpp"

#include "model/backends.hpp"
#include "model/text.hpp"

namespace shakedown::cli {

void declare_run_options(Arguments& arguments, campaign::RunOptions& options,
                         const RunDefaults& defaults) {
    arguments.add("SUITE", options.suite,
                  "quick, full, soak, fabric, or a YAML file (default: " + defaults.suite + ")");
    arguments.add("-o,--output", options.folder,
                  "The run's folder (default: " + defaults.folder + ")");
    std::vector<std::string> backends = backend_names();
    backends.emplace_back("all");
    arguments.add_choice("--backend", options.backend, backends,
                         "Measure through this back end, or through each");
    arguments.add_choice("--device-type", options.device_type, {"gpu", "cpu", "auto"},
                         "auto takes a CPU only where no GPU should be (default: "
                         "$SHAKEDOWN_DEVICE_TYPE, else auto)");
    arguments.add("--only", options.overrides.only, "A glob on benchmark or metric; repeatable");
    arguments.add("--set", options.overrides.set, "KEY=VALUE for any suite key; repeatable");
    arguments.add("--expect-gpus", options.expect_gpus, "The GPUs that each node should have");
    arguments.add(
        "--ports", options.ports,
        "NAME,NAME: the network ports to test, which must be up (default: every RDMA port)");
    arguments.add("--worker", options.worker, "Measure with this worker, such as cuda11");
    arguments.add_flag("--idle-only", options.idle_only,
                       "Leave alone the GPUs on which a process runs");
    arguments.add_flag("--resume", options.resume, "Add to a run what it still lacks");
    arguments.add_flag("--dry-run", options.dry_run,
                       "Print the suite and who would measure what, and write nothing");
    arguments.add_flag("--prepare", options.prepare,
                       "Check everything and write run.json, for a later --resume");
    arguments.add_flag("--no-mpi", options.no_mpi,
                       "Measure this node alone, whatever the launcher");
    arguments.add_choice("--commands", options.commands, {"later", "nodes", "cluster"},
                         "For the job's steps: leave the suite's commands for later, or run "
                         "nothing but those of the nodes and devices, or of the cluster");
    arguments.add_flag("--profile", options.profile, "Mark the measured regions for a profiler");
}

std::vector<std::string> measuring_arguments(const campaign::RunOptions& options) {
    std::vector<std::string> arguments{options.suite};
    const auto add = [&](const char* name, const std::string& value) {
        if (!value.empty()) arguments.insert(arguments.end(), {name, value});
    };
    add("--backend", options.backend);
    add("--device-type", options.device_type);
    add("--worker", options.worker);
    add("--ports", options.ports);
    for (const std::string& pattern : options.overrides.only) add("--only", pattern);
    for (const std::string& setting : options.overrides.set) add("--set", setting);
    if (options.expect_gpus) add("--expect-gpus", std::to_string(*options.expect_gpus));
    if (options.idle_only) arguments.emplace_back("--idle-only");
    if (options.no_mpi) arguments.emplace_back("--no-mpi");
    if (options.profile) arguments.emplace_back("--profile");
    return arguments;
}

std::string site_suite(const campaign::RunOptions& options, const std::string& otherwise) {
    const std::string suite =
        options.suite.empty() ? environment("SHAKEDOWN_SUITE") : options.suite;
    return suite.empty() ? otherwise : suite;
}

bool measures_cpus(const campaign::RunOptions& options) {
    const std::string type =
        options.device_type.empty() ? environment("SHAKEDOWN_DEVICE_TYPE") : options.device_type;
    return lower_case(trim(type)) == name_of(campaign::DeviceChoice::cpu);
}

}  // namespace shakedown::cli
