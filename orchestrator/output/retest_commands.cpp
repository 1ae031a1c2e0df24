#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>

#include "model/suite_commands.hpp"
#include "model/text.hpp"
#include "orchestrator/config/suite.hpp"
#include "orchestrator/output/next_steps.hpp"
#include "orchestrator/output/retest_partners.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::output {
namespace {

using fleet::Fleet;
using Words = std::vector<std::string>;

/// jobs/soak.slurm asks for the time that a soak of this length needs.
constexpr double usual_soak_s = 3600;

void add_word(Words& words, std::string_view prefix, std::string_view value) {
    if (!value.empty()) words.push_back(std::string(prefix) + text::shell_word(value));
}

/// Of the runs that expected the node, the one with the most benchmarks, and of those the latest.
std::size_t run_to_repeat(const Fleet& fleet, const std::string& node) {
    const auto own = fleet.runs_of_node.find(node);
    std::size_t chosen = 0;
    std::size_t most = 0;
    for (std::size_t run = 0; run < fleet.runs.size(); ++run) {
        const std::size_t tasks =
            fleet.runs[run].suite.tasks.size() + fleet.runs[run].suite.commands.size();
        if (tasks < most || (own != fleet.runs_of_node.end() && !own->second.contains(run)))
            continue;
        chosen = run;
        most = tasks;
    }
    return chosen;
}

/// That of the run's nodes, if their reports name just one.
std::string partition_of(const Fleet& fleet, std::size_t run) {
    std::set<std::string_view> partitions;
    for (const fleet::Node& node : fleet.nodes)
        if (fleet.runs_of_node.at(node.name).contains(run))
            partitions.insert(fact(node.host, host_fact::slurm_partition));
    partitions.erase(unavailable);
    return partitions.size() == 1 ? std::string(*partitions.begin()) : "";
}

/// No run records these variables, but its timers show them.
std::set<std::string> timing_variables(const Fleet& fleet, std::size_t run) {
    const RunInfo& info = fleet.runs[run];
    std::set<std::string> variables;
    if (info.origin != Origin::measured || info.suite.technique.gpu_timing != GpuTiming::automatic)
        return variables;
    for (const fleet::Device& device : fleet.devices) {
        if (std::ranges::count(device.visits, run, &fleet::Visit::run) == 0) continue;
        for (const fleet::Figure& figure : device.figures) {
            const fleet::Quantity& quantity = fleet.quantities[figure.quantity];
            if (!quantity.judged || fleet.metric_of(figure.quantity).side == Side::host) continue;
            if (quantity.backend == "cuda" && quantity.timer == "events")
                variables.insert("SHAKEDOWN_ENABLE_GPU_TIMING=1");
            if (quantity.backend == "opencl" && quantity.timer == "host")
                variables.insert("SHAKEDOWN_DISABLE_GPU_TIMING=1");
        }
    }
    return variables;
}

/// Under the current folder, or else where the scripts lie for an installed or a built program.
std::string path_of_job(const std::string& script) {
    namespace fs = std::filesystem;
    std::error_code absent;
    const fs::path prefix = fs::read_symlink("/proc/self/exe", absent).parent_path().parent_path();
    for (const fs::path& home : {fs::path(), prefix / "share/shakedown", prefix.parent_path()})
        if (exists(home / script, absent)) return (home / script).string();
    return script;
}

/// Commands run only from a file that is named, so the run's own changes to it are made again.
Words changes_to_file(const RunInfo& run) {
    Words changes;
    for (const std::string& pattern : run.suite.only) add_word(changes, "--only ", pattern);
    if (run.options.contains(option::suite_set))
        for (const std::string_view each : split(fact(run.options, option::suite_set), '\n'))
            add_word(changes, "--set ", each);
    if (has_command(run.suite, CommandScope::cluster) && has_work_for_nodes(run.suite))
        changes.emplace_back("--set cluster_commands=off");
    return changes;
}

/// Their folders, with colons between them. Single reports would make the line endless.
std::string earlier_runs(const verdict::Inputs& inputs) {
    Words folders;
    for (std::filesystem::path run : inputs.all_runs()) {
        if (run.extension() == store::layout::report_extension && run.has_parent_path())
            run = run.parent_path();
        if (std::ranges::count(folders, run.native()) == 0) folders.push_back(run);
    }
    return text::join(folders, ":");
}

/// A command in two parts, between which its nodes go.
using Recipe = std::pair<std::string, std::string>;

Recipe recipe_for(const verdict::Assessment& assessment, std::size_t index) {
    const Fleet& fleet = assessment.fleet;
    const RunInfo& run = fleet.runs[index];
    const Suite& suite = run.suite;
    const bool is_soak = suite.duration_s > 0;
    std::string jobs_suite = suite.name == "fabric" ? "fabric" : "full";
    if (is_soak) jobs_suite = "soak";
    const std::string built_in = config::is_built_in(suite.name) ? suite.name : jobs_suite;

    Words before;
    for (const std::string& variable : timing_variables(fleet, index)) before.push_back(variable);
    const bool names_file = run.options.contains(option::suite_file);
    if (names_file)
        add_word(before, "SHAKEDOWN_SUITE=", fact(run.options, option::suite_file));
    else if (built_in != jobs_suite)
        add_word(before, "SHAKEDOWN_SUITE=", built_in);
    add_word(before, "SHAKEDOWN_RETEST_OF=", earlier_runs(assessment.inputs));
    add_word(before, "SHAKEDOWN_BASELINE=", assessment.inputs.baseline);
    add_word(before, "SHAKEDOWN_RULES=", assessment.inputs.rules);
    before.emplace_back("sbatch");
    add_word(before, "--partition=", partition_of(fleet, index));
    if (suite.duration_s > usual_soak_s)  // in minutes, with room for the job's own retest
        before.push_back(fmt::format("--time={:.0f}", std::ceil(2 * suite.duration_s / 60) + 30));

    const std::string script = jobs_suite == "full" ? "full_suite" : jobs_suite;
    Words after = {text::shell_word(path_of_job("jobs/" + script + ".slurm"))};
    for (const auto& [name, flag] : {std::pair{option::device_type, "--device-type "},
                                     {option::backend, "--backend "},
                                     {option::worker, "--worker "},
                                     {option::ports, "--ports "},
                                     {option::expect_gpus, "--expect-gpus "}})
        if (const auto value = fact(run.options, name); value != unavailable && value != "auto")
            add_word(after, flag, value);
    std::ranges::copy(
        names_file ? changes_to_file(run) : suite_changes(run, built_in, assessment.inputs.catalog),
        std::back_inserter(after));
    return {text::join(before, " "), text::join(after, " ")};
}

}  // namespace

std::vector<std::string> retest_commands(const verdict::Assessment& assessment,
                                         const std::vector<std::string>& nodes) {
    std::map<std::size_t, Words> by_run;
    for (const std::string& node : nodes)
        by_run[run_to_repeat(assessment.fleet, node)].push_back(node);
    std::map<Recipe, Words> by_recipe;
    for (const auto& [run, own] : by_run) {
        const Recipe recipe = recipe_for(assessment, run);
        std::ranges::copy(own, std::back_inserter(by_recipe[recipe]));
        for (const std::string& node : assessment.verdict.one_at_a_time)
            if (std::ranges::count(own, node) > 0)
                by_recipe[{recipe.first, recipe.second + " --set mode=isolated"}].push_back(node);
    }

    Words commands;
    for (const auto& [recipe, own] : by_recipe) {
        const Words all = with_partners(assessment, own);
        const auto [cluster_option, list] = slurm_nodes(all, assessment.fleet);
        commands.push_back(fmt::format("{} {}--nodes={} --nodelist={} {}", recipe.first,
                                       cluster_option, all.size(), list, recipe.second));
    }
    return commands;
}

}  // namespace shakedown::output
