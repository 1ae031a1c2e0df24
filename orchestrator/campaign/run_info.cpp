#include "orchestrator/campaign/run_info.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "model/backends.hpp"
#include "model/clock.hpp"
#include "model/fabric_run.hpp"
#include "model/suite_commands.hpp"
#include "model/text.hpp"
#include "model/version.hpp"
#include "orchestrator/campaign/task_queue.hpp"
#include "orchestrator/cluster/mpi_library.hpp"
#include "orchestrator/config/yaml.hpp"
#include "orchestrator/store/report_file.hpp"
#include "orchestrator/store/run_folder.hpp"
#include "orchestrator/supervisor/programs.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::campaign {
namespace {

/// In one form, so that a resume knows the same ports however they are written.
std::string tidy_ports(std::string_view typed) {
    const std::string list = replace_each(typed, " ", ",");
    std::set<std::string> names;
    for (const std::string_view name : split(list, ','))
        if (!name.empty()) names.emplace(name);
    if (names.empty() && !typed.empty())
        throw InputError("--ports names no port; `shakedown doctor` lists this node's");
    return text::join(std::vector(names.begin(), names.end()), ",");
}

Facts given_options(const RunOptions& options) {
    Facts given{{option::backend, options.backend},
                {option::device_type, options.device_type},
                {option::worker, options.worker},
                {option::ports, tidy_ports(options.ports)},
                {option::idle_only, options.idle_only ? "yes" : ""}};
    if (options.expect_gpus) given[option::expect_gpus] = std::to_string(*options.expect_gpus);
    std::erase_if(given, [](const auto& entry) { return entry.second.empty(); });
    return given;
}

std::string default_device_type() {
    const std::string word = lower_case(trim(environment("SHAKEDOWN_DEVICE_TYPE")));
    if (word.empty() || from_name<DeviceChoice>(word)) return word.empty() ? "auto" : word;
    throw InputError(fmt::format("SHAKEDOWN_DEVICE_TYPE is `{}`; it takes gpu, cpu or auto", word));
}

std::string backend_of_worker(std::string_view name) {
    std::vector<std::string> names;
    for (const auto& worker : supervisor::find_programs(supervisor::program_folders()).workers) {
        if (worker.name == name) return worker.backend;
        names.push_back(worker.name);
    }
    throw InputError(
        fmt::format("--worker: no shakedown-worker-{} is beside shakedown or on "
                    "SHAKEDOWN_WORKER_PATH; found {}",
                    name, names.empty() ? "none" : text::in_words(names)));
}

/// Narrows the suite's back ends to what the options ask for.
void choose_backends(RunInfo& run) {
    std::string backend(fact(run.options, option::backend));
    const bool wants_all = backend == "all";
    bool is_named = !wants_all && run.options.contains(option::backend);
    if (const auto worker = run.options.find(option::worker); worker != run.options.end()) {
        const std::string own = backend_of_worker(worker->second);
        if (is_named && backend != own)
            throw InputError(
                fmt::format("--worker {} does not serve --backend {}", worker->second, backend));
        backend = own;
        is_named = !wants_all;
    }
    if (wants_all) {
        run.suite.backends = backend_names();
        run.suite.every_backend = true;
    }
    if (is_named) run.suite.backends = {backend};
    if (device_choice(run) != DeviceChoice::cpu) return;
    const auto with_cpus = backend_names(&BackendInfo::has_cpu_devices);
    if (!is_named)
        run.suite.backends = with_cpus;
    else if (!backend_can(backend, &BackendInfo::has_cpu_devices))
        throw InputError(
            fmt::format("{} has no CPU devices; only {} has", backend, text::in_words(with_cpus)));
}

std::string first_difference(const Suite& earlier, const Suite& asked) {
    const std::string earlier_yaml = config::to_yaml(earlier) + "nothing more";
    const std::string asked_yaml = config::to_yaml(asked) + "nothing more";
    const auto had = split(earlier_yaml, '\n');
    const auto has = split(asked_yaml, '\n');
    const auto [old_line, new_line] =
        std::mismatch(had.begin(), had.end() - 1, has.begin(), has.end() - 1);
    return fmt::format("its suite has `{}` where this one has `{}`", trim(*old_line),
                       trim(*new_line));
}

}  // namespace

RunInfo new_run(const RunOptions& options, config::Catalog catalog) {
    RunInfo run{.started = wall_time(), .options = given_options(options)};
    run.id = store::new_run_id(run.started);
    run.suite = config::load_suite(options.suite.empty() ? "full" : options.suite,
                                   options.overrides, catalog);
    if (!run.suite.commands.empty()) {
        run.options[option::suite_file] =
            std::filesystem::absolute(options.suite).lexically_normal();
        if (!options.overrides.set.empty())
            run.options[option::suite_set] = text::join(options.overrides.set, "\n");
    }
    if (options.idle_only &&
        (leaves_devices_out(run.suite) || has_command(run.suite, CommandScope::cluster)))
        throw InputError(
            "--idle-only cannot keep these commands from busy GPUs: the suite looks at no GPU, or "
            "has a command for the cluster");
    if (options.device_type.empty()) run.options[option::device_type] = default_device_type();
    const auto has = [&](Scope scope) { return has_scope(run.suite, catalog, scope); };
    const bool is_of_hosts = (has(Scope::node) || has(Scope::group)) && !has(Scope::device_pair);
    if (!has(Scope::device) && (has(Scope::port_pair) || is_of_hosts))
        run.options[option::links_alone] = "yes";
    choose_backends(run);
    if (options.prepare) cluster::load_mpi();  // that which the steps will find
    run.software = {{"shakedown", std::string(version())},
                    {"hdf5", store::hdf5_version()},
                    {"mpi", cluster::mpi_version()},
                    {"compiler", __VERSION__}};
    return run;
}

RunInfo resumed_run(const RunInfo& earlier, const RunOptions& options, config::Catalog catalog) {
    const auto refuse = [&](const std::string& why) {
        throw InputError(fmt::format("cannot resume {}: {}", options.folder, why));
    };
    if (earlier.origin != Origin::measured)
        refuse(fmt::format("it was {}", name_of(earlier.origin)));

    RunInfo run = earlier;
    for (const auto& [name, value] : given_options(options)) {
        if (name != option::worker && value != fact(earlier.options, name))
            refuse(fmt::format("it was started with another --{}", replace_each(name, "_", "-")));
        run.options[name] = value;
    }
    // Resolved anew, since this release's benchmarks may have parameters that the run's had not.
    const auto stored_suite = [&](const config::Overrides& overrides) {
        return config::resolve_suite(
            config::parse_yaml(config::to_yaml(earlier.suite), options.folder + "/run.json"),
            overrides, catalog);
    };
    run.suite = options.suite.empty()
                    ? stored_suite(options.overrides)
                    : config::load_suite(options.suite, options.overrides, catalog);
    if (config::is_built_in(options.suite) && options.suite == earlier.suite.name) {
        // A built-in suite may have grown since; the run goes on with what it stored.
        const auto has = [](const Suite& suite, const Task& task) {
            return std::ranges::count(suite.tasks, task.benchmark, &Task::benchmark) > 0;
        };
        const Suite built_in = config::load_suite(options.suite, {}, catalog);
        std::erase_if(run.suite.tasks, [&](const Task& task) {
            return has(built_in, task) && !has(earlier.suite, task);
        });
    }
    choose_backends(run);
    if (!options.worker.empty()) run.suite.backends = earlier.suite.backends;

    Suite started_with = stored_suite({});
    started_with.timeout_s = run.suite.timeout_s;
    for (SiteCommand& stored : started_with.commands)
        for (const SiteCommand& named : run.suite.commands)
            if (named.does_work_of(stored)) stored.timeout_s = named.timeout_s;
    if (run.suite != started_with)
        refuse(fmt::format("{}; give no suite, --set or --only to go on with the run's own",
                           first_difference(started_with, run.suite)));
    return run;
}

}  // namespace shakedown::campaign
