#include "orchestrator/campaign/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <set>

#include "model/clock.hpp"
#include "model/fabric_run.hpp"
#include "model/suite_commands.hpp"
#include "model/units.hpp"
#include "orchestrator/campaign/console.hpp"
#include "orchestrator/campaign/run_info.hpp"
#include "orchestrator/campaign/task_queue.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/site/allocation.hpp"
#include "orchestrator/site/job.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/store/signoff.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::campaign {
namespace {

std::filesystem::path dated_folder() {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    std::array<char, 64> name{};
    std::strftime(name.data(), name.size(), "results/%Y-%m-%d_%H-%M-%S", localtime_r(&now, &local));
    std::string folder = name.data();
    for (int twin = 2; store::holds_run(folder); ++twin)
        folder = fmt::format("{}_{}", name.data(), twin);
    return folder;
}

/// After `-o results`, `check results` would judge that one run and seem to speak for them all.
void refuse_folder_of_runs(const std::filesystem::path& folder) {
    if (store::is_signoff(folder))
        throw InputError(folder.string() + " is a sign-off; choose another folder");
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored))
        if (std::filesystem::exists(entry.path() / store::layout::manifest_file, ignored))
            throw InputError(
                fmt::format("{} holds other runs; give this one a folder of its own, such as {}",
                            folder.string(), (folder / "NAME").string()));
}

void add_lacking(std::vector<ExpectedNode>& nodes, const std::vector<ExpectedNode>& more) {
    std::set<std::string> known;
    for (const ExpectedNode& node : nodes) known.insert(node.name);
    for (const ExpectedNode& node : more)
        if (known.insert(node.name).second) nodes.push_back(node);
}

std::vector<ExpectedNode> expected_nodes(const RunInfo& run, std::vector<ExpectedNode> allocated,
                                         const std::vector<std::string>& with_ranks) {
    std::vector<ExpectedNode> present;
    present.reserve(with_ranks.size());
    for (const std::string& name : with_ranks) present.push_back({.name = name});
    add_lacking(allocated, present);

    const double count = numeric_fact(run.options, option::expect_gpus);
    for (ExpectedNode& node : allocated) {
        if (device_choice(run) == DeviceChoice::cpu || needs_no_device(run) ||
            leaves_devices_out(run.suite))
            node.gpus.reset();
        if (has_value(count)) node.gpus = static_cast<std::uint64_t>(count);
    }
    return allocated;
}

/// A job's run that is resumed on a login node by mistake would expect that node for ever after.
void refuse_strangers(const Plan& plan, const std::vector<std::string>& nodes) {
    for (const std::string& node : nodes)
        if (std::ranges::count(plan.manifest.nodes, node, &ExpectedNode::name) == 0)
            throw InputError(fmt::format("cannot resume {} here: {} was no node of job {}",
                                         plan.folder.string(), node, plan.manifest.run.job_id));
}

/// Leaves time to gather and write every report, but never takes more than a quarter of the job.
double stop_time_for(double end_time, std::size_t nodes) {
    const double needed = 45 + 0.1 * static_cast<double>(nodes);
    return end_time - std::min(needed, (end_time - wall_time()) / 4);
}

site::Topology topology_for(const Suite& suite, config::Catalog catalog) {
    if (!has_scope(suite, catalog, Scope::port_pair) && !has_scope(suite, catalog, Scope::group))
        return {};
    site::TopologyAnswer answer = site::find_topology();
    if (!answer.problem.empty())
        say("no uplink is tested, since the topology is unknown: " + answer.problem);
    return std::move(answer.topology);
}

void plan_commands(Plan& plan, const RunOptions& options, std::size_t nodes_present) {
    const CommandStep step = command_step(options);
    const bool is_alone = step == CommandStep::nodes || step == CommandStep::cluster;
    if (is_alone && !(options.resume && options.no_mpi && store::holds_run(plan.folder)))
        throw InputError(fmt::format("--commands {} adds to a run, with --resume and --no-mpi",
                                     options.commands));
    const Suite& suite = plan.manifest.run.suite;
    if (suite.commands.empty()) return;

    // A stored run may be anybody's, so its commands are only a record.
    const bool is_named = !options.suite.empty();
    if (!is_named)
        say("the run's commands are left out; they run only where the suite's file is named");
    plan.runs_commands = is_named && (step == CommandStep::all || step == CommandStep::nodes);
    if (!has_command(suite, CommandScope::cluster)) return;

    plan.members = hostlist::compress(text::each_of(plan.manifest.nodes, &ExpectedNode::name));
    if (!is_named || (step != CommandStep::all && step != CommandStep::cluster)) return;
    // Without MPI, every node may have a process like this one.
    const bool is_one_of_many = step == CommandStep::all && options.no_mpi && nodes_present > 1;
    plan.runs_cluster_commands = nodes_present == plan.manifest.nodes.size() && !is_one_of_many;
    if (!plan.runs_cluster_commands)
        say("the cluster's commands are left out; they need one run on all of " + plan.members);
}

}  // namespace

Plan make_plan(const RunOptions& options, const std::vector<std::string>& nodes,
               config::Catalog catalog) {
    if (options.resume && options.folder.empty())
        throw InputError("--resume needs the run's folder: -o DIR");
    Plan plan{.folder = options.folder};
    if (options.folder.empty()) plan.folder = dated_folder();

    if (!store::holds_run(plan.folder)) {
        refuse_folder_of_runs(plan.folder);
        plan.manifest.run = new_run(options, catalog);
    } else if (options.resume) {
        plan.manifest = store::RunFolder::open(plan.folder).manifest();
        plan.manifest.run = resumed_run(plan.manifest.run, options, catalog);
    } else {
        throw InputError(
            fmt::format("{} already holds a run; choose another folder, or add to it "
                        "with --resume",
                        plan.folder.string()));
    }
    store::require_writable(plan.folder);

    // A health check in a prolog has a job's variables, and nothing to do with that job.
    RunInfo& run = plan.manifest.run;
    const auto job =
        (is_idle_only(run) ? std::nullopt : site::find_allocation()).value_or(site::Allocation{});
    if (!job.problem.empty() && device_choice(run) != DeviceChoice::cpu) say(job.problem);
    if (!run.job_id.empty() && job.job_id.empty()) refuse_strangers(plan, nodes);
    if (run.job_id.empty()) run.job_id = job.job_id;
    const std::vector<ExpectedNode> present = expected_nodes(run, job.nodes, nodes);
    add_lacking(plan.manifest.nodes, present);
    plan_commands(plan, options, present.size());
    if (job.end_time) plan.stop_time = stop_time_for(*job.end_time, nodes.size());
    if (nodes.size() > 1 && !job.job_id.empty()) plan.topology = topology_for(run.suite, catalog);
    if (plan.stop_time && run.suite.duration_s > std::max(*plan.stop_time - wall_time(), 0.0))
        say(
            fmt::format("the suite lasts {}, which is past the job's time limit, so the run will "
                        "be incomplete; raise sbatch's --time, or lower --set duration",
                        format_seconds(run.suite.duration_s)));
    return plan;
}

store::RunFolder open_folder(Plan& plan, bool resume) {
    if (!resume) return store::RunFolder::create(plan.folder, plan.manifest);
    auto folder = store::RunFolder::open_or_create(plan.folder, plan.manifest);
    // Another node's step may have started the run a moment before this one.
    plan.manifest.run.id = folder.manifest().run.id;
    std::vector<ExpectedNode> nodes = folder.manifest().nodes;
    add_lacking(nodes, plan.manifest.nodes);
    if (nodes.size() > folder.manifest().nodes.size())
        folder.update_manifest([&](Manifest& stored) { add_lacking(stored.nodes, nodes); });
    return folder;
}

const ExpectedNode& expected_node(const Plan& plan, const std::string& name) {
    return *std::ranges::find(plan.manifest.nodes, name, &ExpectedNode::name);
}

Orders orders_for(const Plan& plan, const std::string& node) {
    const auto known = plan.topology.find(node);
    const site::Position position = known == plan.topology.end() ? site::Position{} : known->second;
    return {.run = plan.manifest.run,
            .node = expected_node(plan, node),
            .folder = plan.folder.string(),
            .members = plan.members,
            .runs_commands = plan.runs_commands,
            .stop_time = plan.stop_time,
            .switches = position.switches,
            .holds_leaf = position.holds_leaf,
            .may_be_alone = environment(site::after_mpi_step_variable).empty()};
}

}  // namespace shakedown::campaign
