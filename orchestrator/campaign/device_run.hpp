#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "orchestrator/campaign/console.hpp"
#include "orchestrator/campaign/device_log.hpp"
#include "orchestrator/campaign/monitor_link.hpp"
#include "orchestrator/campaign/start_barrier.hpp"
#include "orchestrator/campaign/task_queue.hpp"
#include "orchestrator/campaign/task_run.hpp"
#include "orchestrator/campaign/worker_link.hpp"

namespace shakedown::campaign {

/// What the devices of one rank share.
struct RankContext {
    const Orders& orders;
    config::Catalog catalog;
    bool profile;
    Recorder& recorder;
    StartBarrier& barrier;
    Progress& progress;
    bool pairs_follow;
};

/// One device and all that it needs.
struct AssignedDevice {
    std::size_t on_node;  // its place among the node's devices
    std::size_t on_rank;  // and among the rank's
    DeviceRecord device;
    std::vector<Backend> backends;  // those that offer it or have not been asked, the best first
    ChildTerms terms;
    MonitorLink monitor;
};

/// One device's own tasks, and then its part in those of its pairs.
class DeviceRun {
public:
    /// Journals the device and what it owes.
    DeviceRun(const RankContext& context, AssignedDevice device);

    /// For a thread of its own. Whatever goes wrong ends up in the records.
    void run();

    const std::string& id() const { return assigned_.device.id; }
    const DeviceRecord& device() const { return log_.device(); }

    /// After `run`: a worker for a task with these partners. Throws as WorkerLink::open does,
    /// and refuses a device that has proved unfit.
    WorkerLink& open_with(const std::string& backend, const std::vector<std::string>& partners);
    void end_workers(double grace_s);
    void release_workers();

    /// The last inspection, where pairs have followed.
    void finish_pairs();

private:
    struct BackendRun {
        WorkerLink link;
        TaskQueue queue;
        std::size_t place;
    };

    void measure_device();
    void run_backends();
    std::optional<Halt> measure_once(BackendRun& backend);
    std::optional<Halt> soak(BackendRun& backend);
    TaskOutcome run_task(BackendRun& backend, const PlannedTask& planned, std::uint64_t round,
                         const TaskRun::Sink& sink);
    void apply(const Halt& halt, BackendRun& backend);
    void release(BackendRun& backend) const;

    void take_stock();
    void make_up_for_monitor();
    void inspect();
    std::optional<Halt> inspect_for_other_processes();
    void show_progress(const BackendRun& backend, double share, const PlannedTask& planned);
    std::size_t planned_backends() const;

    const RankContext& context_;
    const Suite& suite_;
    AssignedDevice assigned_;
    DeviceLog log_;
    std::vector<BackendRun> backends_;
    bool is_served_ = false;  // a back end that has code for the device has had its turn
    FailureCounts failures_;
    supervisor::Clock::time_point began_;
};

}  // namespace shakedown::campaign
