#include "orchestrator/campaign/resume_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "orchestrator/campaign/event_now.hpp"

namespace shakedown::campaign {
namespace {

/// Every round's row stays in the report, and a resume adds rounds of its own.
bool is_between_ports(const Result& result) {
    return !result.subject.port.empty() && subject_kind(result) == SubjectKind::pair;
}

/// The code sets it apart from other notes, so that a verdict can warn of it.
Event earlier_fault(const Result& result) {
    Event note =
        event_now(EventKind::note,
                  fmt::format("before the run was resumed, {} on {} had the status {}: {}",
                              result.task, result.backend, name_of(result.status), result.reason),
                  result.device);
    note.code = static_cast<std::uint64_t>(result.status);
    if (!result.subject.members.empty()) note.subject = result.subject;
    return note;
}

}  // namespace

bool ResumeState::is_done(const TaskKey& task) const {
    return std::ranges::binary_search(done, task);
}

std::vector<Result> ResumeState::settled_of(const TaskKey& task) const {
    std::vector<Result> results;
    for (const Result& result : settled)
        if (task_of(result) == task) results.push_back(result);
    return results;
}

ResumeState resume_state_of(const NodeReport& report) {
    ResumeState state;
    const std::set<TaskKey> done = store::finished_tasks(report);
    std::set<TaskKey> faulty;
    for (const Result& result : report.results)
        if (store::is_unfinished(result) && result.status != Status::not_run &&
            !is_between_ports(result) && faulty.insert(task_of(result)).second)
            state.notes.push_back(earlier_fault(result));
    state.done.assign(done.begin(), done.end());
    if (!report.run.suite.commands.empty()) state.devices = report.devices;

    // A soak that was cut off starts over: two short spells of load do not make a long one.
    if (report.run.suite.duration_s > 0) return state;
    for (const Result& result : report.results)
        if (!store::is_unfinished(result) && !is_between_ports(result) &&
            !done.contains(task_of(result)))
            state.settled.push_back(result);
    return state;
}

}  // namespace shakedown::campaign
