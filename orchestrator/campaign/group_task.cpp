#include "orchestrator/campaign/group_task.hpp"

#include "model/clock.hpp"
#include "orchestrator/campaign/task_queue.hpp"
#include "orchestrator/hostlist/hostlist.hpp"

namespace shakedown::campaign {

std::optional<GroupTask> GroupTask::find(const Suite& suite, config::Catalog catalog,
                                         collective::Library library) {
    for (const Task& task : suite.tasks)
        if (collective::is_through(task, library))
            return GroupTask(task, info_of(task, catalog), library, suite.mode);
    return std::nullopt;
}

std::vector<std::uint64_t> GroupTask::sizes_for(groups::Purpose purpose) const {
    std::vector<std::uint64_t> sizes =
        collective::sizes_of(task_.settings.at(collective::bytes_key), library_);
    if (purpose == groups::Purpose::split) return {sizes.back()};
    return sizes;
}

Task GroupTask::task_for(groups::Purpose purpose) const {
    Task task = task_;
    std::vector<std::string>& sizes = task.settings.at(collective::bytes_key);
    sizes.clear();
    for (const std::uint64_t bytes : sizes_for(purpose)) sizes.push_back(std::to_string(bytes));
    return task;
}

Result GroupTask::row_for(const std::vector<std::string>& nodes) const {
    const Metric& metric = info_->metrics.at(0);
    return {.backend = collective::backend_of(library_),
            .task = info_->name,
            .metric = metric.name,
            .params = join_params({{collective::library_key, std::string(name_of(library_))}}),
            .unit = metric.unit,
            .better = metric.better,
            .reason = "interrupted before it was finished",
            .mode = mode_,
            .subject = {.members = nodes.size() > 1 ? hostlist::compress(nodes) : ""},
            .why_not_run = WhyNotRun::interrupted};
}

Measurement end_of(const Result& row, double started) {
    return {.backend = row.backend,
            .task = row.task,
            .started = started,
            .seconds = wall_time() - started,
            .subject = row.subject};
}

}  // namespace shakedown::campaign
