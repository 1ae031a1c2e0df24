#include "orchestrator/campaign/task_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/clock.hpp"
#include "orchestrator/campaign/sensor_results.hpp"

namespace shakedown::campaign {
namespace {

/// Far above any sweep that a suite may ask for. A worker that says more would never end.
constexpr int most_replies = 1'000'000;

bool same_point(const Result& a, const Result& b) {
    return a.metric == b.metric && a.params == b.params;
}

bool is_failure(const Result& result) {
    return exit_status_of(result.status) != ExitStatus::done;
}

}  // namespace

TaskRun::TaskRun(TaskWorkers& workers, FailureCounts& failures, const Suite& suite,
                 const PlannedTask& planned, std::vector<Result> settled, Sink sink)
    : workers_(workers),
      failures_(failures),
      request_{planned.task, suite.technique, suite.mode},
      stand_in_(planned.row),
      suite_(suite),
      sensors_(planned.info.sensors),
      sink_(std::move(sink)) {
    for (Result& earlier : settled) accept(std::move(earlier));
}

bool TaskRun::prepare() {
    try {
        workers_.open();
        failures_.failed_opens = 0;
        return true;
    } catch (const Refusal& refusal) {
        refuse(refusal);
    } catch (const supervisor::ChildLost& lost) {
        lose_worker(lost);
        if (!halt_ && ++failures_.failed_opens >= FailureCounts::most)
            halt_ = {Halt::Reach::backend, fmt::format("no worker can open it: {}", lost.what()),
                     DeviceState::broken};
    }
    return false;
}

TaskOutcome TaskRun::measure() {
    Measurement measurement{.device = stand_in_.device,
                            .backend = stand_in_.backend,
                            .task = stand_in_.task,
                            .started = wall_time(),
                            .subject = stand_in_.subject};
    const auto start = supervisor::Clock::now();
    take_points();
    measurement.seconds = seconds_since(start);
    measurement.core = core_;
    return {std::move(measurement), halt_};
}

void TaskRun::add_sensor_results(const std::vector<Reading>& readings) {
    if (!load_) return;
    for (Result& row : sensor_results(sensors_, *load_, readings)) accept(std::move(row));
}

void TaskRun::take_points() {
    for (;;) {
        const std::size_t settled_before = request_.settled.size();
        try {
            if (converse()) return account_for_silence();
            workers_.close(0);
        } catch (const supervisor::ChildLost& lost) {
            // Lost before its first point, a fresh worker would only be lost there again.
            const bool got_nowhere = !under_way_ && request_.settled.size() == settled_before;
            lose_worker(lost);
            if (got_nowhere || workers_.size() > 1) return;
        }
        if (!has_successors_) return;
        if (!halt_ && ++losses_in_a_row_ >= FailureCounts::most)
            halt_ = {
                Halt::Reach::task,
                fmt::format("the rest was skipped after {} failures in a row", FailureCounts::most),
                DeviceState::ready, WhyNotRun::repeated_failures};
        if (halt_ || !prepare()) return;
    }
}

/// False if a device error spoilt the worker before it had finished.
bool TaskRun::converse() {
    const double timeout_s = suite_.timeout_s;
    const std::size_t settled_before = request_.settled.size();
    supervisor::Allowance allowance(timeout_s);
    workers_.begin(request_, allowance);
    for (int replies = 0; replies < most_replies; ++replies) {
        protocol::WorkerReply reply = workers_.receive(allowance);
        if (auto* started = std::get_if<protocol::Started>(&reply)) {
            if (under_way_) workers_.reject("a point began before the last had ended");
            under_way_ = std::move(started->point);
            allowance = supervisor::Allowance(timeout_s + std::max(0.0, started->planned_s));
        } else if (auto* result = std::get_if<Result>(&reply)) {
            accept(std::move(*result));
            if (!sensors_.empty() && request_.settled.back().status == Status::ok)
                load_ = request_.settled.back();
            if (!under_way_) allowance = supervisor::Allowance(timeout_s);
        } else if (const auto* finished = std::get_if<protocol::Finished>(&reply)) {
            if (under_way_) workers_.reject("it finished in the middle of a point");
            if (finished->poisoned && request_.settled.size() == settled_before)
                workers_.reject("it gave up without saying why");
            add_sharing(core_, finished->core);
            return !finished->poisoned;
        } else {
            workers_.reject("a reply out of turn");
        }
    }
    workers_.reject("replies without end");
    return false;
}

void TaskRun::accept(Result result) {
    result.device = stand_in_.device;
    result.subject = stand_in_.subject;
    result.backend = stand_in_.backend;
    result.task = stand_in_.task;
    result.mode = stand_in_.mode;
    result.why_not_run = WhyNotRun::none;
    // Whatever a worker claims, no samples or a NaN make no figure, and nor does a failure.
    if (result.status == Status::ok)
        set_samples(result, std::move(result.samples));
    else
        set_failure(result, result.status, result.reason);

    if (under_way_ && same_point(*under_way_, result)) under_way_.reset();
    // A team is replaced after any point that is not ok, so there only a lack of results counts.
    if (workers_.size() > 1 ? exit_status_of(result.status) != ExitStatus::incomplete
                            : result.status == Status::ok)
        losses_in_a_row_ = 0;
    // A benchmark's name asks for every metric that it gives, whatever those are called.
    if (is_failure(result) || is_selected(suite_.only, result.metric) ||
        is_selected(suite_.only, stand_in_.task)) {
        sink_(result);
        has_reported_ = true;
    }
    request_.settled.push_back(std::move(result));
}

void TaskRun::fail(Status status, const std::string& reason) {
    Result row = under_way_.value_or(stand_in_);
    set_failure(row, status, reason);
    accept(std::move(row));
}

void TaskRun::lose_worker(const supervisor::ChildLost& lost) {
    if (lost.status == Status::not_run) {
        halt_ = {Halt::Reach::device, lost.what(), DeviceState::ready, WhyNotRun::interrupted};
        return;
    }
    fail(lost.status, lost.what());
    workers_.close(0);
    if (lost.status == Status::timeout && ++failures_.hangs >= FailureCounts::most)
        halt_ = {Halt::Reach::device,
                 fmt::format("the device was given up after {} timeouts", FailureCounts::most),
                 DeviceState::broken};
}

void TaskRun::refuse(const Refusal& refusal) {
    halt_ = {Halt::Reach::backend, refusal.what(), refusal.state};
    if (workers_.size() > 1) return;  // the fault is one member's, whose rank has recorded it
    if (refusal.state == DeviceState::wrong_answer) fail(Status::wrong_answer, refusal.what());
    if (refusal.state == DeviceState::broken) fail(Status::error, refusal.what());
}

/// Every task leaves a row.
void TaskRun::account_for_silence() {
    if (has_reported_ || load_) return;
    if (request_.settled.empty()) return fail(Status::error, "the worker gave no result");
    const Result& last = request_.settled.back();
    fail(Status::unsupported, last.status == Status::unsupported
                                  ? std::string(last.reason)
                                  : "this back end gives none of the selected metrics");
}

bool is_selected(const std::vector<std::string>& only, std::string_view metric) {
    return only.empty() ||
           std::ranges::any_of(only, [&](const auto& pattern) { return selects(pattern, metric); });
}

void add_known(double& sum, double more) {
    if (has_value(more)) sum = has_value(sum) ? sum + more : more;
}

void add_sharing(CoreSharing& sum, const CoreSharing& more) {
    if (more.involuntary_switches)
        sum.involuntary_switches =
            sum.involuntary_switches.value_or(0) + *more.involuntary_switches;
    add_known(sum.waited_s, more.waited_s);
}

}  // namespace shakedown::campaign
