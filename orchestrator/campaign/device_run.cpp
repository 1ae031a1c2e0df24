#include "orchestrator/campaign/device_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/clock.hpp"
#include "orchestrator/campaign/event_now.hpp"
#include "orchestrator/campaign/soak.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::campaign {
namespace {

/// How often a soak journals all its results; and so what share of it a kill can cost.
constexpr double soak_checkpoints = 16;

/// Grows with the back end, then the round, then the task.
std::uint64_t step_of(std::uint64_t backend, std::uint64_t round, std::uint64_t task) {
    return (backend << 56) + (round << 16) + task + 1;
}

}  // namespace

DeviceRun::DeviceRun(const RankContext& context, AssignedDevice device)
    : context_(context),
      suite_(context.orders.run.suite),
      assigned_(std::move(device)),
      log_(context.recorder, assigned_.terms.node, assigned_.device) {
    for (Backend& backend : assigned_.backends) {
        TaskQueue queue(context.orders, context.catalog, Scope::device,
                        {.device = id(), .backend = backend.name}, context.recorder);
        backends_.push_back(
            {WorkerLink(std::move(backend), assigned_.device, assigned_.terms, context.profile),
             std::move(queue), backends_.size()});
    }
    // Even a suite of links alone leaves a record of each device.
    bool owes_work = context.pairs_follow || context.orders.resume.done.empty();
    for (BackendRun& backend : backends_) {
        if (backend.place > 0 && !suite_.every_backend) break;
        backend.queue.announce();
        owes_work = owes_work || !backend.queue.tasks().empty();
    }
    if (owes_work)
        log_.save();
    else
        backends_.clear();
}

void DeviceRun::run() {
    try {
        if (!backends_.empty()) measure_device();
    } catch (const std::exception& error) {
        context_.recorder.add(event_now(EventKind::gap, error.what(), assigned_.device.id));
    }
    if (!context_.pairs_follow) backends_.clear();
    context_.barrier.finish(assigned_.on_node);
    if (!assigned_.terms.stop.requested()) context_.progress.update(assigned_.on_rank, 1, "");
}

WorkerLink& DeviceRun::open_with(const std::string& backend,
                                 const std::vector<std::string>& partners) {
    if (log_.device().state != DeviceState::ready)
        throw Refusal(log_.device().state, log_.device().reason);
    const auto found = std::ranges::find_if(
        backends_, [&](const BackendRun& each) { return each.link.backend() == backend; });
    if (found == backends_.end())
        throw Refusal(DeviceState::not_compiled, backend + " does not offer this device");
    try {
        found->link.open_with(partners);
    } catch (const Refusal& refusal) {
        if (refusal.state != DeviceState::not_compiled)
            log_.set_state(refusal.state, refusal.what());
        throw;
    }
    return found->link;
}

void DeviceRun::end_workers(double grace_s) {
    for (BackendRun& backend : backends_) backend.link.close(grace_s);
}

void DeviceRun::release_workers() {
    for (BackendRun& backend : backends_) release(backend);
}

void DeviceRun::finish_pairs() {
    take_stock();
    make_up_for_monitor();
}

void DeviceRun::measure_device() {
    if (suite_.mode == Mode::isolated) context_.barrier.await_turn(assigned_.on_node);
    began_ = supervisor::Clock::now();

    std::optional<Halt> in_use;
    if (is_idle_only(context_.orders.run) && assigned_.device.type == DeviceType::gpu)
        in_use = inspect_for_other_processes();
    else
        inspect();
    if (in_use)
        apply(*in_use, backends_.front());
    else
        run_backends();

    take_stock();
    if (!context_.pairs_follow) make_up_for_monitor();
    // Otherwise nobody needs the device next, and its teardown overlaps the writing of the reports.
    if (context_.pairs_follow || context_.profile || suite_.mode == Mode::isolated)
        release_workers();
}

void DeviceRun::take_stock() {
    std::vector<std::string> workers;
    for (const BackendRun& backend : backends_) {
        log_.learn(backend.link.facts());
        if (!backend.link.served_by().empty()) workers.push_back(backend.link.served_by());
    }
    if (!workers.empty()) log_.learn({{device_fact::workers, text::join(workers, " ")}});
    inspect();
}

void DeviceRun::make_up_for_monitor() {
    if (assigned_.device.type == DeviceType::gpu && !assigned_.monitor.is_alive() &&
        !assigned_.terms.stop.requested()) {
        log_.note("telemetry is missing: " + assigned_.monitor.problem());
        log_.add(assigned_.monitor.inspect_afresh(assigned_.device.id, assigned_.terms));
    }
}

void DeviceRun::run_backends() {
    std::vector<std::pair<BackendRun*, Halt>> unfit;  // back ends that have no code for this device
    for (BackendRun& backend : backends_) {
        if (backend.place > 0) release(backends_[backend.place - 1]);
        backend.queue.announce();
        const auto halt = suite_.duration_s > 0 ? soak(backend) : measure_once(backend);
        if (halt && halt->state == DeviceState::not_compiled && backend.link.served_by().empty()) {
            unfit.emplace_back(&backend, *halt);
            continue;
        }
        is_served_ = true;
        if (halt) apply(*halt, backend);
        if (!suite_.every_backend || (halt && halt->reach == Halt::Reach::device)) break;
    }
    for (const auto& [backend, halt] : unfit) {
        if (is_served_) {
            backend->queue.waive_all(halt.reason);
            log_.note(fmt::format("{} is left out: {}", backend->link.backend(), halt.reason));
        } else {
            apply(halt, *backend);
        }
    }
}

std::optional<Halt> DeviceRun::measure_once(BackendRun& backend) {
    return backend.queue.run_each([&](const PlannedTask& planned) {
        show_progress(backend,
                      static_cast<double>(planned.place) / static_cast<double>(suite_.tasks.size()),
                      planned);
        return run_task(backend, planned, 0, [&](const Result& result) { log_.add(result); });
    });
}

/// The back ends that are left share the time that is left. The first round is always whole.
std::optional<Halt> DeviceRun::soak(BackendRun& backend) {
    const auto& tasks = backend.queue.tasks();
    const double span_s = (suite_.duration_s - seconds_since(began_)) /
                          static_cast<double>(planned_backends() - backend.place);
    const auto start = supervisor::Clock::now();
    auto checkpoint = supervisor::deadline_in(span_s / soak_checkpoints);
    Soak rounds;
    const auto fold = [&](const Result& result) {
        if (const auto news = rounds.add(result)) log_.add(*news);
    };
    const auto record_results = [&] {
        for (Result& result : rounds.results()) context_.recorder.add(std::move(result));
    };

    std::optional<Halt> halt;
    for (std::uint64_t step = 0; !tasks.empty() && !halt; ++step) {
        if (step >= tasks.size() && seconds_since(start) >= span_s) break;
        const PlannedTask& planned = tasks[step % tasks.size()];
        show_progress(backend, span_s > 0 ? seconds_since(start) / span_s : 1, planned);
        const TaskOutcome outcome = run_task(backend, planned, step / tasks.size(), fold);
        if (outcome.measurement) rounds.add(*outcome.measurement);
        if (goes_past_task(outcome.halt)) halt = outcome.halt;
        if (supervisor::Clock::now() < checkpoint) continue;
        checkpoint = supervisor::deadline_in(span_s / soak_checkpoints);
        record_results();
        inspect();
    }
    record_results();
    for (Measurement& sum : rounds.measurements()) context_.recorder.add(std::move(sum));
    if (!halt) backend.queue.finish_all();
    return halt;
}

TaskOutcome DeviceRun::run_task(BackendRun& backend, const PlannedTask& planned,
                                std::uint64_t round, const TaskRun::Sink& sink) {
    TaskRun task(backend.link, failures_, suite_, planned,
                 context_.orders.resume.settled_of(task_of(planned.row)), sink);
    if (!task.prepare()) return {.halt = task.halt()};
    if (is_served_ && suite_.duration_s == 0) task.mark_as_repeat();
    if (suite_.mode == Mode::concurrent)
        context_.barrier.start_together(assigned_.on_node,
                                        step_of(backend.place, round, planned.place));

    std::uint64_t own_processes = 1;
    for (const BackendRun& each : backends_) own_processes += each.link.stuck_workers();
    assigned_.monitor.watch({planned.info.needs_quiet, own_processes});
    TaskOutcome outcome = task.measure();
    protocol::Observation observed = assigned_.monitor.unwatch();
    task.add_sensor_results(observed.conditions.readings);
    outcome.measurement->conditions = std::move(observed.conditions);
    log_.add(std::move(observed.events));
    return outcome;
}

void DeviceRun::apply(const Halt& halt, BackendRun& backend) {
    log_.set_state(halt.state, halt.reason);
    for (BackendRun& each : backends_)
        if (&each == &backend || halt.reach == Halt::Reach::device) each.queue.abandon_all(halt);
}

/// A profiler writes its trace only if the worker ends by itself.
void DeviceRun::release(BackendRun& backend) const {
    backend.link.close(context_.profile ? suite_.timeout_s : 0);
}

void DeviceRun::inspect() {
    log_.add(assigned_.monitor.inspect({assigned_.device.id}).value_or(protocol::Inspection{}));
    context_.recorder.sync();
}

/// Nothing if the GPU is proven idle.
std::optional<Halt> DeviceRun::inspect_for_other_processes() {
    const std::string_view address = fact(assigned_.device.facts, device_fact::pci_address);
    const auto inspection = assigned_.monitor.inspect(
        {assigned_.device.id, address == unavailable ? "" : std::string(address)});
    log_.add(inspection.value_or(protocol::Inspection{}));
    context_.recorder.sync();
    if (inspection && !inspection->fault.empty())
        return Halt{Halt::Reach::device, inspection->fault, DeviceState::broken};
    if (inspection && inspection->processes == 0U) return std::nullopt;
    if (inspection && inspection->processes)
        return Halt{Halt::Reach::device, "another process runs on it", DeviceState::busy};

    std::vector<std::string> reasons;
    if (!inspection || has_nvidia_prefix(assigned_.device.id))
        reasons.push_back(assigned_.monitor.is_alive() ? "NVML does not list its processes"
                                                       : assigned_.monitor.problem());
    if (inspection)
        reasons.push_back(address == unavailable ? "its PCI address is unknown"
                                                 : inspection->why_uncounted);
    return Halt{Halt::Reach::device,
                "cannot tell whether it is idle: " + text::join(reasons, ", and "),
                DeviceState::skipped};
}

void DeviceRun::show_progress(const BackendRun& backend, double share, const PlannedTask& planned) {
    const double whole =
        (static_cast<double>(backend.place) + share) / static_cast<double>(planned_backends());
    context_.progress.update(assigned_.on_rank, whole,
                             fmt::format("{} on {}", planned.row.task, planned.row.backend));
}

std::size_t DeviceRun::planned_backends() const {
    return std::ranges::count_if(backends_,
                                 [](const BackendRun& r) { return r.queue.is_announced(); });
}

}  // namespace shakedown::campaign
