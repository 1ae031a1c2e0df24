#include "orchestrator/campaign/task_queue.hpp"

#include <algorithm>

#include "model/port_memory.hpp"
#include "model/units.hpp"

namespace shakedown::campaign {

Result row_for(const Task& task, const BenchmarkInfo& info, const Suite& suite,
               const Result& whose) {
    const auto selected = std::ranges::find_if(
        info.metrics, [&](const Metric& metric) { return is_selected(suite.only, metric.name); });
    const Metric& metric = selected == info.metrics.end() ? info.metrics.at(0) : *selected;
    // No round's result may take the row's place while there are rounds to come.
    std::string params =
        is_repeated(info, suite) ? "duration=" + format_seconds(suite.duration_s) : "";
    // By this a port that has no figure is known to lack one that its peers have.
    if (info.scope == Scope::port_pair)
        params = join_params({{port_memory_key, task.settings.at(port_memory_key).at(0)}});
    return {.device = whose.device,
            .backend = whose.backend,
            .task = info.name,
            .metric = metric.name,
            .params = params,
            .unit = metric.unit,
            .better = metric.better,
            .reason = "interrupted before it was finished",
            .mode = suite.mode,
            .subject = whose.subject,
            .why_not_run = WhyNotRun::interrupted};
}

TaskQueue::TaskQueue(const Orders& orders, config::Catalog catalog, Scope scope,
                     const Result& whose, Recorder& recorder)
    : recorder_(recorder) {
    const Suite& suite = orders.run.suite;
    for (std::size_t place = 0; place < suite.tasks.size(); ++place) {
        const BenchmarkInfo& info = info_of(suite.tasks[place], catalog);
        if (info.scope != scope) continue;
        Result row = row_for(suite.tasks[place], info, suite, whose);
        if (!orders.resume.is_done(task_of(row)))
            tasks_.push_back({suite.tasks[place], place, info, std::move(row)});
    }
}

void TaskQueue::announce() {
    if (std::exchange(announced_, true)) return;
    for (const PlannedTask& planned : tasks_) recorder_.add(store::Planned{planned.row});
}

std::optional<Halt> TaskQueue::run_each(const std::function<TaskOutcome(const PlannedTask&)>& run) {
    while (!tasks_.empty()) {
        auto [measurement, halt] = run(tasks_.front());
        // A Measurement marks its task as done, which one that was merely cut off is not.
        const bool was_cut_off = halt && halt->why == WhyNotRun::interrupted;
        if (measurement && !was_cut_off) recorder_.add(std::move(*measurement));
        if (goes_past_task(halt)) return halt;
        if (halt)
            abandon_first(*halt);
        else
            tasks_.pop_front();
        recorder_.sync();
    }
    return std::nullopt;
}

void TaskQueue::abandon_first(const Halt& halt) {
    Result& row = tasks_.front().row;
    row.reason = halt.reason;
    row.why_not_run = halt.why;
    if (announced_) recorder_.add(store::Planned{row});
    tasks_.pop_front();
}

void TaskQueue::abandon_all(const Halt& halt) {
    while (!tasks_.empty()) abandon_first(halt);
}

void TaskQueue::waive_all(const std::string& reason) {
    for (PlannedTask& planned : tasks_) {
        set_failure(planned.row, Status::unsupported, reason);
        planned.row.why_not_run = WhyNotRun::none;
        recorder_.add(planned.row);
    }
    tasks_.clear();
}

bool has_scope(const Suite& suite, config::Catalog catalog, Scope scope) {
    return std::ranges::any_of(
        suite.tasks, [&](const Task& task) { return info_of(task, catalog).scope == scope; });
}

const BenchmarkInfo& info_of(const Task& task, config::Catalog catalog) {
    const auto info = std::ranges::find(catalog, task.benchmark, &BenchmarkInfo::name);
    if (info == catalog.end())
        throw std::runtime_error("this node's shakedown has no benchmark " + task.benchmark);
    return *info;
}

}  // namespace shakedown::campaign
