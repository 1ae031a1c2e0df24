#pragma once

#include <deque>
#include <string>

#include "orchestrator/campaign/plan.hpp"
#include "orchestrator/campaign/recorder.hpp"
#include "orchestrator/campaign/task_run.hpp"

namespace shakedown::campaign {

/// The tasks that a subject still owes through one back end. The journal holds a `not_run` row for
/// each, so that a run that dies at any moment shows what it lacks.
class TaskQueue {
public:
    /// Takes the suite's benchmarks of this scope. `whose` gives device, subject and back end.
    TaskQueue(const Orders& orders, config::Catalog catalog, Scope scope, const Result& whose,
              Recorder& recorder);

    const std::deque<PlannedTask>& tasks() const { return tasks_; }

    /// Journals the rows, once.
    void announce();
    bool is_announced() const { return announced_; }

    /// Runs the tasks in turn, and journals the end of each. It stops at a halt that goes past one
    /// task, and gives that.
    std::optional<Halt> run_each(const std::function<TaskOutcome(const PlannedTask&)>& run);

    void finish_all() { tasks_.clear(); }
    /// What is left will not be measured, and the run is incomplete.
    void abandon_all(const Halt& halt);
    /// What is left will not be measured, and the run is none the worse.
    void waive_all(const std::string& reason);

private:
    void abandon_first(const Halt& halt);

    Recorder& recorder_;
    std::deque<PlannedTask> tasks_;
    bool announced_ = false;
};

/// A soak repeats what loads a device. Links are measured once, after it.
inline bool is_repeated(const BenchmarkInfo& info, const Suite& suite) {
    return suite.duration_s > 0 && info.scope == Scope::device;
}

/// The `not_run` row that stands for a task. `whose` gives device, subject and back end.
Result row_for(const Task& task, const BenchmarkInfo& info, const Suite& suite,
               const Result& whose);

bool has_scope(const Suite& suite, config::Catalog catalog, Scope scope);

/// Throws std::runtime_error if this rank's program lacks what rank 0's has.
const BenchmarkInfo& info_of(const Task& task, config::Catalog catalog);

}  // namespace shakedown::campaign
