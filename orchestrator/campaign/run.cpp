#include <fmt/format.h>

#include <cmath>
#include <csignal>
#include <set>

#include "model/clock.hpp"
#include "model/suite_commands.hpp"
#include "model/text.hpp"
#include "orchestrator/campaign/campaign.hpp"
#include "orchestrator/campaign/command_run.hpp"
#include "orchestrator/campaign/dry_run.hpp"
#include "orchestrator/campaign/gather.hpp"
#include "orchestrator/campaign/heartbeat.hpp"
#include "orchestrator/campaign/node_run.hpp"
#include "orchestrator/campaign/port_log.hpp"
#include "orchestrator/cluster/launcher.hpp"
#include "orchestrator/placement/launch.hpp"
#include "orchestrator/store/contents.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/store/sign_of_life.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::campaign {
namespace {

using cluster::Topic;

/// How long the end of the program waits for killed workers to go. One that held a GPU takes far
/// longer, and is left to it.
constexpr double teardown_s = 0.02;

/// Rank 0's last word to a node.
struct Shutdown {
    bool all_answered = true;
    bool records_kept = false;

    static auto fields(auto& f) { return std::tie(f.all_answered, f.records_kept); }
};

/// One rank from start to end. Rank 0 sends each node its orders, every rank measures, and rank 0
/// gathers, writes the reports and tells the nodes to shut down.
class Rank {
public:
    Rank(const RunOptions& options, config::Catalog catalog, cluster::World world)
        : options_(options), catalog_(catalog), cluster_(std::move(world)) {
        stop_.catch_signals();
    }

    ExitStatus lead(const SummaryPrinter& print) {
        try {
            prepare();
        } catch (const std::exception&) {
            call_off();
            throw;
        }
        if (options_.prepare && !options_.dry_run) return call_off();
        if (step_ == CommandStep::cluster && !options_.dry_run) {
            if (plan_.runs_cluster_commands) run_cluster_commands(plan_, *archive_, stop_);
            return worse(archive_->status(), call_off());
        }
        for (const cluster::Node& node : cluster_.nodes()) {
            Orders orders = orders_for(plan_, node.name);
            orders.resume = std::move(resume_states_[node.name]);
            cluster_.send(node.leader(), Topic::orders, encode(std::optional(std::move(orders))));
        }
        const Orders orders = *receive_orders();
        if (options_.dry_run) return dry_run(orders);
        const NodeRecords own = measure(orders);

        const bool all_answered = gather_reports(cluster_, own, *archive_);
        if (plan_.runs_cluster_commands) run_cluster_commands(plan_, *archive_, stop_);
        const ExitStatus status = conclude(print);
        for (const cluster::Node& node : cluster_.nodes())
            cluster_.send(node.leader(), Topic::orders,
                          encode(Shutdown{all_answered, archive_->has_kept(node.name)}));
        return worse(status, part());
    }

    ExitStatus follow() {
        const auto orders = receive_orders();
        if (!orders) return leave(true);
        if (options_.dry_run) return dry_run(*orders);
        const NodeRecords pooled = measure(*orders);
        if (cluster_.is_leader() && !hand_in(cluster_, pooled)) report_silence();
        return part();
    }

private:
    void prepare() {
        std::vector<std::string> nodes;
        // The cluster's commands may start from a login node.
        if (step_ != CommandStep::cluster)
            for (const cluster::Node& node : cluster_.nodes()) nodes.push_back(node.name);
        plan_ = make_plan(options_, nodes, catalog_);
        if (options_.dry_run) return;
        archive_.emplace(open_folder(plan_, options_.resume));
        if (!options_.prepare) show_life();
        const std::size_t covered = options_.prepare ? plan_.manifest.nodes.size() : nodes.size();
        if (step_ == CommandStep::all || step_ == CommandStep::later)
            say(fmt::format("{} the suite `{}` on {}, into {}",
                            options_.prepare ? "prepared" : "running",
                            plan_.manifest.run.suite.name, text::counted(covered, "node"),
                            plan_.folder.string()));
        if (!options_.resume || options_.prepare) return;
        for (const std::string& node : nodes)
            if (const auto report = archive_->update(node, Journals::read))
                resume_states_[node] = resume_state_of(*report);
        archive_->seal();
        if (archive_->status() != ExitStatus::done)
            throw std::runtime_error(
                "cannot resume before the earlier results are in their reports");
    }

    /// A step of `shakedown job` leaves that to the job, which outlasts it.
    void show_life() {
        const auto other = store::liveness_of(plan_.folder);
        if (!other || other->job_id.empty() || other->job_id != environment("SLURM_JOB_ID"))
            sign_of_life_.emplace(plan_.folder, store::Liveness{wall_time(), plan_.stop_time});
    }

    ExitStatus call_off() {
        for (const cluster::Node& node : cluster_.nodes())
            cluster_.send(node.leader(), Topic::orders, encode(std::optional<Orders>()));
        receive_orders();
        return leave(true);
    }

    template <class Word>
    Word hear_from_rank_0() {
        const auto payload = cluster_.spread_on_node(
            cluster_.is_leader() ? cluster_.receive(0, Topic::orders) : std::nullopt);
        if (!payload) report_silence();
        return decode<Word>(*payload);
    }

    [[noreturn]] void report_silence() const {
        throw std::runtime_error(fmt::format(
            "rank {} has fallen silent; `shakedown collect` builds the reports from the journals",
            cluster_.is_leader() ? 0 : cluster_.own_node().leader()));
    }

    /// Nothing if there is nothing to measure.
    std::optional<Orders> receive_orders() {
        auto orders = hear_from_rank_0<std::optional<Orders>>();
        if (!orders) return orders;
        // The heartbeat ticks once a second.
        cluster_.set_patience(std::lround(std::clamp(orders->run.suite.timeout_s, 10.0, 120.0)));
        if (orders->stop_time) heartbeat_->stop_at(*orders->stop_time);
        return orders;
    }

    ExitStatus dry_run(const Orders& orders) {
        DeviceAssignment assignment;
        if (!leaves_devices_out(orders.run.suite))
            assignment = NodeRun(cluster_, orders, stop_).assignment();
        if (cluster_.is_leader() && takes_ports(orders.run, catalog_))
            assignment.events.push_back({.message = describe_ports(orders)});
        const DryRunOutcome outcome = show_dry_run(cluster_, plan_, assignment);
        return worse(outcome.status, leave(outcome.all_answered));
    }

    NodeRecords measure(const Orders& orders) {
        std::optional<std::filesystem::path> journals;
        if (store::holds_run(orders.folder))
            journals = orders.folder / std::filesystem::path(store::layout::journal_folder);
        recorder_.emplace(journals,
                          store::JournalHeader{orders.run.id, orders.node.name,
                                               static_cast<std::uint64_t>(cluster_.rank())});
        CommandRun commands(cluster_, orders, stop_, *recorder_);
        if (step_ != CommandStep::nodes && leaves_devices_out(orders.run.suite)) {
            if (cluster_.is_leader()) record_host(orders, *recorder_);
            commands.announce({});
        } else if (step_ != CommandStep::nodes) {
            NodeRun node(cluster_, orders, stop_);
            commands.announce(node.assignment());
            node.measure(*recorder_, catalog_, options_.profile);
        }
        commands.run();
        return pool_on_node(cluster_, recorder_->take_records());
    }

    ExitStatus conclude(const SummaryPrinter& print) {
        // An independent step answers for its own node alone: the others may still be at work.
        const bool is_independent = options_.no_mpi && options_.resume;
        if (!is_independent) {
            std::set<std::string> gathered;
            for (const cluster::Node& node : cluster_.nodes()) gathered.insert(node.name);
            for (const ExpectedNode& node : archive_->folder().manifest().nodes)
                if (!gathered.contains(node.name))
                    archive_->add_to_fleet(node.name, Journals::read);
        }
        archive_->seal();
        sign_of_life_.reset();
        if (step_ != CommandStep::all) return archive_->status();  // the job sums up
        if (!is_independent) store::index_contents(plan_.folder);
        // The cluster's commands have added to a report since it was gathered.
        const fleet::Fleet fleet =
            plan_.runs_cluster_commands
                ? collect(plan_.folder, {}, true).fleet
                : archive_->take_fleet(is_independent ? Retest::ignore : Retest::read);
        print(fleet);
        const ExitStatus status = worse(fleet.missing.exit_status(), archive_->status());
        const std::string folder = text::shell_word(plan_.folder.string());
        if (stop_.requested())
            say(fmt::format(
                "{}; `shakedown run {}--resume -o {}` measures the rest", stop_.reason(),
                plan_.runs_commands ? text::shell_word(options_.suite) + ' ' : "", folder));
        else if (archive_->status() == ExitStatus::done)
            say(fmt::format("done in {}; `shakedown check {}` gives the verdict",
                            text::duration(seconds_since(began_)), folder));
        return status;
    }

    ExitStatus part() {
        const auto shutdown = hear_from_rank_0<Shutdown>();
        if (shutdown.records_kept) recorder_->remove_journal();
        return leave(shutdown.all_answered);
    }

    ExitStatus leave(bool all_answered) {
        heartbeat_.reset();
        cluster_.leave(all_answered);
        supervisor::reap_until(supervisor::deadline_in(teardown_s));
        return all_answered ? ExitStatus::done : ExitStatus::incomplete;
    }

    const RunOptions& options_;
    CommandStep step_ = command_step(options_);
    config::Catalog catalog_;
    supervisor::Clock::time_point began_ = supervisor::Clock::now();
    cluster::Cluster cluster_;
    supervisor::Stop stop_;
    std::optional<Heartbeat> heartbeat_{std::in_place, cluster_, stop_};
    std::optional<Recorder> recorder_;

    // Rank 0's alone.
    Plan plan_;
    std::optional<Archive> archive_;
    std::optional<store::SignOfLife> sign_of_life_;
    std::map<std::string, ResumeState> resume_states_;
};

}  // namespace

ExitStatus run(const RunOptions& options, config::Catalog catalog, const SummaryPrinter& print) {
    // A closed log or a limit on file size is an error to report, and no reason to die.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    placement::disable_hwloc_plugins();
    const std::string node = placement::node_name();
    if (options.no_mpi && cluster::this_launch().local_rank > 0) {
        say(fmt::format("with --no-mpi the first task on {} measures all its devices", node));
        return ExitStatus::done;
    }
    cluster::World world = options.no_mpi ? cluster::world_of_one(node) : cluster::join_world(node);
    if (!options.no_mpi) placement::refuse_split_world(world.node_of_rank.size());
    const bool is_first = world.rank == 0;
    Rank rank(options, catalog, std::move(world));
    return is_first ? rank.lead(print) : rank.follow();
}

}  // namespace shakedown::campaign
