#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <map>

#include "model/clock.hpp"
#include "model/codec.hpp"
#include "model/text.hpp"
#include "orchestrator/campaign/campaign.hpp"
#include "orchestrator/campaign/console.hpp"
#include "orchestrator/campaign/group_task.hpp"
#include "orchestrator/campaign/mpi_journal.hpp"
#include "orchestrator/campaign/mpi_sums.hpp"
#include "orchestrator/campaign/plan.hpp"
#include "orchestrator/cluster/cluster.hpp"
#include "orchestrator/cluster/mpi_library.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/placement/launch.hpp"
#include "orchestrator/placement/topology.hpp"
#include "orchestrator/site/host.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/printer.hpp"

namespace shakedown::campaign {
namespace {

using collective::Library;

/// Rank 0 to each member of a group, which answers with the rows. One without ranks is the last.
struct SumOrder {
    std::vector<int> ranks;
    std::vector<Result> rows;
    std::vector<std::uint64_t> sizes;  // of `rows`
    Technique technique;

    static auto fields(auto& m) { return std::tie(m.ranks, m.rows, m.sizes, m.technique); }
};

std::vector<Result> carry_out(SumOrder order, int rank) {
    try {
        MpiSums sums(*cluster::load_mpi().found->module, order.ranks,
                     std::ranges::find(order.ranks, rank) - order.ranks.begin());
        for (std::size_t i = 0; i < order.rows.size(); ++i)
            sums.measure(order.rows[i], order.sizes[i], order.technique);
    } catch (const std::exception& error) {
        for (Result& row : order.rows)
            if (row.status == Status::not_run) set_failure(row, Status::error, error.what());
    }
    return std::move(order.rows);
}

GroupTask mpi_task_of(const Plan& plan, config::Catalog catalog) {
    if (auto task = GroupTask::find(plan.manifest.run.suite, catalog, Library::mpi))
        return std::move(*task);
    throw InputError(
        fmt::format("the suite of {} has no all-reduce through MPI", plan.folder.string()));
}

/// It is not called interrupted, since a plain resume could not add it.
Result owed_row(const GroupTask& task, const std::vector<std::string>& nodes) {
    Result row = task.row_for(nodes);
    row.reason = "its step did not get this far; `shakedown job --resume` tries again";
    row.why_not_run = WhyNotRun::none;
    return row;
}

Plan plan_to_add_to(RunOptions options, const std::vector<std::string>& nodes,
                    config::Catalog catalog) {
    if (!store::holds_run(options.folder))
        throw InputError("--mpi-allreduce adds to a run that has ended; name its folder: -o DIR");
    options.resume = true;
    return make_plan(options, nodes, catalog);
}

/// Rank 0's part.
class SumRounds {
public:
    SumRounds(cluster::Cluster& cluster, const Plan& plan, const store::RunFolder& folder,
              config::Catalog catalog)
        : cluster_(cluster),
          suite_(plan.manifest.run.suite),
          task_(mpi_task_of(plan, catalog)),
          journal_(folder) {
        for (const cluster::Node& node : cluster.nodes()) {
            // Its report would hold nothing else, and hide that the node was never measured.
            if (!std::filesystem::exists(folder.report_path(node.name)))
                throw InputError(
                    fmt::format("{} has no report of {}", plan.folder.string(), node.name));
            by_name_.push_back(&node);
        }
        if (by_name_.size() < 2)
            throw InputError("--mpi-allreduce takes a rank on each of two nodes or more");
        std::ranges::sort(by_name_, hostlist::NaturalOrder{}, &cluster::Node::name);

        std::vector<std::string> names;
        for (const cluster::Node* node : by_name_) {
            names.push_back(node->name);
            const Orders orders = orders_for(plan, node->name);
            const std::string cpu = cluster.receive(node->leader(), cluster::Topic::ready).value();
            nodes_.push_back(
                {orders.switches, fmt::format("{} {}", cpu, orders.node.gpus.value_or(0))});
        }
        journal_.add(names.front(), {store::Planned{owed_row(task_, names)}});
    }

    ExitStatus run() {
        const auto began = supervisor::Clock::now();
        std::vector<groups::Round> done;
        while (auto round = groups::next_round(nodes_, done, search_tolerance_of(Library::mpi))) {
            measure(*round);
            done.push_back(std::move(*round));
        }
        say(fmt::format("all-reduce through MPI: {} on {} in {}",
                        text::counted(done.size(), "round"), text::counted(nodes_.size(), "node"),
                        text::duration(seconds_since(began))));
        return worse(status_, journal_.write_reports());
    }

private:
    SumOrder order_for(const groups::Members& members, groups::Purpose purpose) const {
        SumOrder order{.sizes = task_.sizes_for(purpose), .technique = suite_.technique};
        std::vector<std::string> names;
        for (const std::uint32_t node : members) {
            order.ranks.push_back(by_name_[node]->leader());
            names.push_back(by_name_[node]->name);
        }
        Result row = task_.row_for(names);
        row.reason.clear();
        row.why_not_run = WhyNotRun::none;
        row.timer = "host";
        row.method = collective::method;
        row.details = join_params({{"ranks", std::to_string(members.size())}});
        for (const std::uint64_t bytes : order.sizes) {
            row.params = join_params(collective::params_of(Library::mpi, bytes));
            row.headline = row.judged = bytes == order.sizes.back();
            order.rows.push_back(row);
        }
        return order;
    }

    void measure(groups::Round& round) {
        const double started = wall_time();
        std::vector<SumOrder> orders;
        std::map<std::string, Result> awaited;
        for (const groups::Trial& trial : round.trials) {
            orders.push_back(order_for(trial.members, round.purpose));
            awaited[by_name_[trial.members.front()]->name] = orders.back().rows.back();
        }
        journal_.expect(std::move(awaited),
                        suite_.timeout_s * static_cast<double>(orders.front().sizes.size()));
        for (const SumOrder& order : orders)
            for (const std::string payload = encode(order); const int rank : order.ranks)
                cluster_.send(rank, cluster::Topic::group, payload);
        if (const auto own = cluster_.poll(cluster::Topic::group))
            cluster_.send(0, cluster::Topic::group_news,
                          encode(carry_out(decode<SumOrder>(own->payload), 0)));
        take_answers(orders, round.trials, started);
    }

    /// As they come, so that a group which hangs costs no other its figure.
    void take_answers(std::vector<SumOrder>& orders, std::vector<groups::Trial>& trials,
                      double started) {
        std::map<int, std::size_t> trial_of_rank;
        std::vector<std::size_t> unheard;
        for (const SumOrder& order : orders) {
            for (const int rank : order.ranks) trial_of_rank[rank] = unheard.size();
            unheard.push_back(order.ranks.size());
        }
        for (std::size_t left = trial_of_rank.size(); left > 0; --left) {
            const cluster::Message news = await_news();
            const std::size_t i = trial_of_rank.at(news.peer);
            keep_worst(orders[i].rows, news);
            if (--unheard[i] > 0) continue;
            trials[i].rate = orders[i].rows.back().value();
            record(by_name_[trials[i].members.front()]->name, orders[i].rows, started);
        }
    }

    cluster::Message await_news() {
        for (cluster::Backoff backoff;; cluster_.pause(backoff))
            if (auto news = cluster_.poll(cluster::Topic::group_news)) return std::move(*news);
    }

    void keep_worst(std::vector<Result>& rows, const cluster::Message& news) const {
        auto own = decode<std::vector<Result>>(news.payload);
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const bool is_worse =
                own.at(i).status != Status::ok &&
                (rows[i].status == Status::ok || own[i].status == Status::wrong_answer);
            if (rows[i].status != Status::not_run && !is_worse) continue;
            rows[i] = std::move(own[i]);
            if (rows[i].status != Status::ok)
                rows[i].reason = fmt::format(
                    "{}: {}",
                    (*std::ranges::find(by_name_, news.peer, &cluster::Node::leader))->name,
                    rows[i].reason);
        }
    }

    void record(const std::string& node, const std::vector<Result>& rows, double started) {
        std::vector<store::Record> records(rows.begin(), rows.end());
        records.emplace_back(end_of(rows.front(), started));
        journal_.add(node, records);
        for (const Result& row : rows) status_ = worse(status_, exit_status_of(row.status));
    }

    cluster::Cluster& cluster_;
    const Suite& suite_;
    GroupTask task_;
    MpiJournal journal_;
    std::vector<const cluster::Node*> by_name_;
    std::vector<groups::Node> nodes_;  // the same
    ExitStatus status_ = ExitStatus::done;
};

ExitStatus lead_sums(cluster::Cluster& cluster, const RunOptions& options,
                     config::Catalog catalog) {
    std::vector<std::string> names;
    for (const cluster::Node& node : cluster.nodes()) names.push_back(node.name);
    const auto dismiss_all = [&] {
        for (int rank = 1; rank < cluster.size(); ++rank)
            cluster.send(rank, cluster::Topic::group, encode(SumOrder{}));
        cluster.leave(true);
    };
    try {
        const Plan plan = plan_to_add_to(options, names, catalog);
        const ExitStatus status =
            SumRounds(cluster, plan, store::RunFolder::open(plan.folder), catalog).run();
        dismiss_all();
        return status;
    } catch (const std::exception&) {
        dismiss_all();
        throw;
    }
}

ExitStatus follow_sums(cluster::Cluster& cluster) {
    for (;;) {
        auto order = decode<SumOrder>(cluster.receive(0, cluster::Topic::group).value());
        if (order.ranks.empty()) break;
        cluster.send(0, cluster::Topic::group_news,
                     encode(carry_out(std::move(order), cluster.rank())));
    }
    cluster.leave(true);
    return ExitStatus::done;
}

/// Journals that the whole job's figure is owed, if it is, and prints the nodes that it takes.
ExitStatus announce_sums(const RunOptions& options, config::Catalog catalog) {
    const auto folder = store::RunFolder::open(options.folder);
    const auto task = GroupTask::find(folder.manifest().run.suite, catalog, Library::mpi);
    std::vector<std::string> nodes = hostlist::expand(environment("SLURM_STEP_NODELIST"));
    if (nodes.empty())
        for (const ExpectedNode& node : folder.manifest().nodes) nodes.push_back(node.name);
    std::erase_if(nodes, [&](const std::string& node) {
        return !std::filesystem::exists(folder.report_path(node));
    });
    if (!task || nodes.size() < 2 || options.no_mpi) return ExitStatus::done;

    const std::string first = std::ranges::min(nodes, hostlist::NaturalOrder{});
    const Result row = owed_row(*task, nodes);
    const NodeReport report = folder.earlier_report(first).value();
    if (store::finished_tasks(report).contains(task_of(row))) return ExitStatus::done;
    if (std::ranges::none_of(report.results,
                             [&](const Result& each) { return task_of(each) == task_of(row); }))
        MpiJournal(folder).add(first, {store::Planned{row}});
    text::standard_output().line(row.subject.members);
    return ExitStatus::done;
}

/// Left to the scheduler, like nodes would differ by the socket on which their ranks came down.
void keep_to_one_socket() {
    const placement::CpuSet allowed = placement::allowed_cpus();
    for (const placement::CpuSet& domain : placement::load_topology().domains)
        if (const placement::CpuSet own = placement::common_cpus(domain, allowed); !own.empty())
            return supervisor::pin_this_thread(own);
}

}  // namespace

ExitStatus run_mpi_allreduce(const RunOptions& options, config::Catalog catalog) {
    if (options.prepare && !options.dry_run) return announce_sums(options, catalog);
    if (options.dry_run || options.no_mpi)
        throw InputError("--mpi-allreduce goes with neither --dry-run nor --no-mpi");
    std::signal(SIGPIPE, SIG_IGN);
    placement::disable_hwloc_plugins();
    keep_to_one_socket();
    // It costs a rank with a core of its own next to nothing, and spares one that shares a core.
    setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
    cluster::Cluster cluster(cluster::join_world(placement::node_name(), cluster::Network::sites));
    if (cluster.is_leader())
        cluster.send(0, cluster::Topic::ready,
                     std::string(fact(site::read_facts(), host_fact::cpu)));
    return cluster.rank() == 0 ? lead_sums(cluster, options, catalog) : follow_sums(cluster);
}

}  // namespace shakedown::campaign
