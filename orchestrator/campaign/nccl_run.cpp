#include "orchestrator/campaign/nccl_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "model/clock.hpp"
#include "orchestrator/campaign/event_now.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/site/host.hpp"

namespace shakedown::campaign {
namespace {

constexpr const char* nccl_backend = collective::backend_of(collective::Library::nccl);

/// Nodes of four GPUs are no peers of those of eight.
std::string with_gpu_count(const std::string& params, std::size_t gpus) {
    Params all = split_params(params);
    all["gpus"] = std::to_string(gpus);
    return join_params(all);
}

}  // namespace

NcclRun::NcclRun(cluster::Cluster& cluster, const Orders& orders, config::Catalog catalog,
                 std::vector<Team::Place> devices, std::string model, Recorder& recorder)
    : cluster_(cluster),
      orders_(orders),
      recorder_(recorder),
      log_(recorder, orders.node.name),
      task_(GroupTask::find(orders.run.suite, catalog, collective::Library::nccl)),
      gpus_(std::move(devices)),
      model_(std::move(model)) {
    if (!task_ || std::ranges::count(orders.run.suite.backends, nccl_backend) == 0) return;
    // NCCL cannot join slices.
    std::erase_if(gpus_, [](const Team::Place& each) {
        return !has_nvidia_prefix(each.device) || is_mig_slice(each.device);
    });
    owes_own_ =
        gpus_.size() >= 2 && !orders.resume.is_done(task_of(task_->row_for({orders.node.name})));

    std::vector<std::string> nodes;
    for (const cluster::Node& node : cluster.nodes()) nodes.push_back(node.name);
    has_other_nodes_ = nodes.size() > 1;
    if (!has_other_nodes_ || std::ranges::min(nodes, hostlist::NaturalOrder{}) != orders.node.name)
        return;
    if (Result row = task_->row_for(nodes); !orders.resume.is_done(task_of(row)))
        whole_ = std::move(row);
}

void NcclRun::announce() {
    if (owes_own_) recorder_.add(store::Planned{task_->row_for({orders_.node.name})});
    if (whole_ && !gpus_.empty()) recorder_.add(store::Planned{*whole_});
}

void NcclRun::run(const ChildTerms& terms) {
    try {
        std::future<void> rounds;
        if (cluster_.rank() == 0)
            rounds = std::async(std::launch::async, [&] { nccl::lead_rounds(cluster_, terms); });
        serve(terms);
        if (rounds.valid()) rounds.get();
    } catch (const std::exception& error) {
        recorder_.add(event_now(EventKind::gap, error.what()));
    }
}

void NcclRun::serve(const ChildTerms& terms) {
    const std::string kind =
        fmt::format("{} {} {}", fact(site::read_facts(), host_fact::cpu), gpus_.size(), model_);
    cluster_.send(
        0, cluster::Topic::group_news,
        encode(nccl::Candidate{gpus_, orders_.switches, kind, owes_own_, whole_.has_value()}));
    while (const auto payload = cluster_.receive(0, cluster::Topic::group)) {
        const auto order = decode<nccl::Order>(*payload);
        if (const auto* last = std::get_if<nccl::Conclusion>(&order)) return conclude(*last);
        nccl::Outcome outcome;
        try {
            outcome = measure(std::get<nccl::Assignment>(order), terms);
        } catch (const std::exception& error) {
            recorder_.add(event_now(EventKind::gap, error.what()));
        }
        recorder_.sync();
        cluster_.send(0, cluster::Topic::group_news, encode(outcome));
    }
}

nccl::Outcome NcclRun::measure(const nccl::Assignment& group, const ChildTerms& terms) {
    const bool is_own = group.nodes.size() == 1;
    // A node that owes no figure of its own only shows whether it can take part.
    const bool is_probe = is_own && !owes_own_;
    const Task task = task_->task_for(is_probe ? groups::Purpose::split : group.purpose);
    PlannedTask planned{task, 0, task_->info(), task_->row_for(group.nodes)};
    if (!is_own && group.purpose != groups::Purpose::split)
        recorder_.add(store::Planned{planned.row});

    nccl::Outcome outcome;
    const auto record = [&](Result result) {
        outcome.status = result.status;
        outcome.rate = result.value();
        if (is_probe && result.status != Status::unsupported) return;
        if (is_own && result.params != planned.row.params)
            result.params = with_gpu_count(result.params, gpus_.size());
        log_.add(result);
    };
    Suite suite = orders_.run.suite;
    suite.timeout_s = group.timeout_s;
    const auto began = supervisor::Clock::now();
    Team team(cluster_, terms, nccl_backend, group.gpus);
    FailureCounts failures;
    TaskRun run(team, failures, suite, planned, {}, record);
    run.end_at_first_failure();
    const TaskOutcome ran = run.prepare() ? run.measure() : TaskOutcome{.halt = run.halt()};
    team.release();
    outcome.seconds = seconds_since(began);

    if (ran.halt) {
        record_halt(planned.row, *ran.halt, !is_probe);
        return {};
    }
    if (ran.measurement && !is_probe) recorder_.add(*ran.measurement);
    return outcome;
}

void NcclRun::record_halt(Result row, const Halt& halt, bool is_owed) {
    const bool is_excused = halt.state == DeviceState::not_compiled ||
                            (is_idle_only(orders_.run) && may_be_in_use(halt.state));
    set_failure(row, is_excused ? Status::unsupported : Status::not_run, halt.reason);
    row.why_not_run = is_excused ? WhyNotRun::none : halt.why;
    if (is_excused)
        recorder_.add(std::move(row));
    else if (is_owed)
        recorder_.add(store::Planned{std::move(row)});
}

void NcclRun::conclude(const nccl::Conclusion& conclusion) {
    if (conclusion.lacks_what_most_have && gpus_.size() < 2)
        recorder_.add(event_now(EventKind::gap, "it has no NCCL that works, unlike most nodes"));
    if (!whole_ || gpus_.empty()) return;
    if (conclusion.whole == nccl::Whole::smaller) recorder_.add(end_of(*whole_, wall_time()));
    if (conclusion.whole == nccl::Whole::broken)
        record_halt(*whole_,
                    {.reason = "some of its nodes break every group that they join",
                     .why = WhyNotRun::repeated_failures},
                    true);
}

}  // namespace shakedown::campaign
