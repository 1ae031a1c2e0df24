#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/benchmark.hpp"
#include "orchestrator/campaign/task_workers.hpp"

namespace shakedown::campaign {

/// Why work ends early, and how much of it.
struct Halt {
    enum class Reach { task, backend, device };

    Reach reach = Reach::task;
    std::string reason;
    DeviceState state = DeviceState::ready;  // what it shows the device to be
    WhyNotRun why = WhyNotRun::device_unusable;
};

inline bool goes_past_task(const std::optional<Halt>& halt) {
    return halt && halt->reach != Halt::Reach::task;
}

/// Bounds what a sick device can cost.
struct FailureCounts {
    static constexpr int most = 3;

    int hangs = 0;         // on the device, in all
    int failed_opens = 0;  // in a row
};

/// A benchmark that one subject owes through one back end.
struct PlannedTask {
    const Task& task;
    std::size_t place;  // in the suite
    const BenchmarkInfo& info;
    Result row;  // stands for the task while it has no results, and for a failure of no point
};

struct TaskOutcome {
    std::optional<Measurement> measurement;  // nothing if it never began
    std::optional<Halt> halt;
};

/// Runs one task, whatever its scope. A lone worker that is lost has a successor for the points
/// that are left; a task of several ends whole.
class TaskRun {
public:
    using Sink = std::function<void(const Result&)>;

    /// The points that are `settled` are not measured again. Results that the suite's `only` does
    /// not select are kept from the sink, unless they are failures.
    TaskRun(TaskWorkers& workers, FailureCounts& failures, const Suite& suite,
            const PlannedTask& planned, std::vector<Result> settled, Sink sink);

    /// Has the workers open their devices, so that `measure` can start at once.
    bool prepare();
    TaskOutcome measure();

    /// Before `measure`: an earlier back end has tested the device.
    void mark_as_repeat() { request_.is_repeat = true; }

    /// Before `measure`: a point that is not ok leaves the others unmeasured.
    void end_at_first_failure() { has_successors_ = false; }

    /// After it: adds the benchmark's sensor metrics, if its load has run.
    void add_sensor_results(const std::vector<Reading>& readings);

    const std::optional<Halt>& halt() const { return halt_; }

private:
    void take_points();
    bool converse();
    void accept(Result result);
    void fail(Status status, const std::string& reason);
    void lose_worker(const supervisor::ChildLost& lost);
    void refuse(const Refusal& refusal);
    void account_for_silence();

    TaskWorkers& workers_;
    FailureCounts& failures_;
    protocol::Measure request_;
    Result stand_in_;
    const Suite& suite_;
    const std::vector<SensorMetric>& sensors_;
    std::optional<Result> load_;  // the figure that those belong to
    Sink sink_;
    std::optional<Result> under_way_;
    bool has_reported_ = false;
    bool has_successors_ = true;
    int losses_in_a_row_ = 0;
    CoreSharing core_;
    std::optional<Halt> halt_;
};

bool is_selected(const std::vector<std::string>& only, std::string_view metric);

/// Adds one run's figures to a sum. What neither knows stays unknown.
void add_known(double& sum, double more);
void add_sharing(CoreSharing& sum, const CoreSharing& more);

}  // namespace shakedown::campaign
