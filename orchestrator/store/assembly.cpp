#include "orchestrator/store/assembly.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include "model/fabric_round.hpp"

namespace shakedown::store {
namespace {

/// A node's results, and the planned work that has yet to give any.
class ResultSheet {
public:
    void add(Result&& result) {
        const auto [place, is_new] = points_.try_emplace(point_of(result), rows_.size());
        if (is_new) {
            state_of(result).rows.push_back(rows_.size());
            rows_.emplace_back().result = std::move(result);
        } else if (rows_[place->second].result.status != Status::wrong_answer) {
            rows_[place->second] = {std::move(result)};
        }
    }

    void plan(Result row) {
        set_failure(row, Status::not_run, row.reason.empty() ? "the run ended first" : row.reason);
        TaskState& task = state_of(row);
        for (const std::size_t index : task.rows) rows_[index].predates_plan = true;
        if (task.plan) plans_[*task.plan].reset();
        task.plan = plans_.size();
        plans_.emplace_back(std::move(row));
    }

    void finish(const Measurement& measurement) {
        TaskState& task = state_of(measurement);
        if (!task.plan) return;
        const Point planned = point_of(*plans_[*task.plan]);
        const bool is_of_port = subject_kind(measurement) == SubjectKind::port;
        const auto is_stand_in = [&](std::size_t index) {
            const Row& row = rows_[index];
            // Its figures are its links', and an earlier row of its own says why there were none.
            if (is_of_port) return row.dropped || row.predates_plan;
            return row.dropped || (row.predates_plan && is_unfinished(row.result) &&
                                   (row.result.params.empty() || point_of(row.result) == planned));
        };
        // Other groups may have taken the place of the one that was planned.
        const bool needs_rows = !is_of_port && subject_kind(measurement) != SubjectKind::group;
        if (needs_rows && std::ranges::all_of(task.rows, is_stand_in)) return;
        for (const std::size_t index : task.rows) rows_[index].dropped = is_stand_in(index);
        plans_[*task.plan].reset();
        task.plan.reset();
    }

    /// By device, in the order of `devices`. A result is large, so it is moved only once.
    std::vector<Result> take(const std::vector<DeviceRecord>& devices) {
        for (std::optional<Result>& row : plans_)
            if (row && !has_outcome(point_of(*row))) add(std::move(*row));
        std::vector<std::vector<Result*>> by_device(devices.size() + 1);
        for (Row& row : rows_) {
            const auto device = std::ranges::find(devices, row.result.device, &DeviceRecord::id);
            if (!row.dropped) by_device[device - devices.begin()].push_back(&row.result);
        }
        std::vector<Result> results;
        results.reserve(rows_.size());
        for (const std::vector<Result*>& of_device : by_device)
            for (Result* result : of_device) results.push_back(std::move(*result));
        return results;
    }

private:
    using Point = std::string;

    struct Row {
        Result result;
        bool predates_plan = false;
        bool dropped = false;
    };

    struct TaskState {
        std::vector<std::size_t> rows;
        std::optional<std::size_t> plan;
    };

    static Point point_of(const Result& result) {
        const auto& [port, peer_node, peer, members] = result.subject;
        const std::array<std::string_view, 8> parts{result.device, port,         peer_node,
                                                    peer,          members,      result.backend,
                                                    result.metric, result.params};
        Point point;
        point.reserve(160);
        for (const std::string_view part : parts) point.append(part).push_back('\0');
        // Ports are measured again before they are blamed, and a verdict needs every try.
        if (const FabricRound round = port.empty() ? FabricRound{} : round_in(result.details))
            point += with_round({}, round);
        return point;
    }

    /// A task's records mostly come in a row.
    template <class Work>
    TaskState& state_of(const Work& work) {
        if (last_task_ == nullptr || TaskKey::fields(last_task_->first) != TaskKey::fields(work))
            last_task_ = &*tasks_.try_emplace(task_of(work)).first;
        return last_task_->second;
    }

    /// Whether the point has a row that says more than a plan would.
    bool has_outcome(const Point& point) const {
        const auto place = points_.find(point);
        if (place == points_.end()) return false;
        const Row& row = rows_[place->second];
        return !row.dropped && (!row.predates_plan || row.result.status != Status::not_run);
    }

    std::deque<Row> rows_;
    std::vector<std::optional<Result>> plans_;  // in their order; empty once done
    std::unordered_map<Point, std::size_t> points_;
    std::map<TaskKey, TaskState> tasks_;
    std::pair<const TaskKey, TaskState>* last_task_ = nullptr;
};

/// From the first `before` to the last `after`, unless that would hide errors: a reboot between a
/// run and its resume starts most counters anew.
Counter spanning(const Counter& earlier, const Counter& later) {
    Counter both{.name = earlier.name,
                 .before = earlier.before ? earlier.before : later.before,
                 .after = later.after ? later.after : earlier.after};
    if (both.rise() > 0) return both;
    if (earlier.rise() > 0) return earlier;
    return later.rise() > 0 ? later : both;
}

void update_counters(std::vector<Counter>& counters, const std::vector<Counter>& later) {
    // An earlier `after` cannot vouch for the time since. It stays only as evidence of errors.
    for (Counter& known : counters)
        if (known.after <= known.before.value_or(0)) known.after.reset();
    for (const Counter& reading : later) {
        const auto known = std::ranges::find(counters, reading.name, &Counter::name);
        if (known == counters.end())
            counters.push_back(reading);
        else
            *known = spanning(*known, reading);
    }
}

void update_device(DeviceRecord& device, const DeviceRecord& later) {
    if (!later.model.empty()) device.model = later.model;
    device.type = later.type;
    if (device.state != DeviceState::wrong_answer) {
        device.state = later.state;
        device.reason = later.reason;
    }
    merge_facts(device.facts, later.facts);
    update_counters(device.counters, later.counters);
}

/// Keeps the last of those with equal keys, in the order of the keys.
template <class T>
void keep_latest(std::vector<T>& values, const auto& key_of) {
    std::ranges::reverse(values);
    std::ranges::stable_sort(values, {}, key_of);
    values.erase(std::ranges::unique(values, {}, key_of).begin(), values.end());
}

class Assembly {
public:
    explicit Assembly(NodeReport earlier) : report_(std::move(earlier)) {
        for (Result& result : report_.results) results_.add(std::move(result));
    }

    void operator()(const HostFacts& host) {
        merge_facts(report_.host, host.facts);
        close_gaps("");
    }

    void operator()(DeviceRecord device) {
        close_gaps(device.id);
        const auto known = std::ranges::find(report_.devices, device.id, &DeviceRecord::id);
        if (known == report_.devices.end())
            report_.devices.push_back(std::move(device));
        else
            update_device(*known, device);
    }

    void operator()(PortRecord port) {
        const auto known = std::ranges::find(report_.ports, port.name, &PortRecord::name);
        if (known == report_.ports.end()) return report_.ports.push_back(std::move(port));
        merge_facts(known->facts, port.facts);
        update_counters(known->counters, port.counters);
    }

    void operator()(Metric metric) {
        const auto known = std::ranges::find(report_.metrics, metric.name, &Metric::name);
        (known == report_.metrics.end() ? report_.metrics.emplace_back() : *known) =
            std::move(metric);
    }

    void operator()(Planned planned) { results_.plan(std::move(planned.row)); }
    void operator()(Result&& result) { results_.add(std::move(result)); }
    void operator()(CommandOutput output) { report_.outputs.push_back(std::move(output)); }
    void operator()(Event event) { new_events_.push_back(std::move(event)); }

    void operator()(Measurement measurement) {
        results_.finish(measurement);
        report_.measurements.push_back(std::move(measurement));
    }

    /// In an order that owes nothing to which rank came first.
    NodeReport take() {
        std::ranges::sort(report_.devices, {}, [](const DeviceRecord& device) {
            return std::pair(fact(device.facts, device_fact::pci_address),
                             std::string_view(device.id));
        });
        std::ranges::sort(report_.ports, {}, &PortRecord::name);
        report_.results = results_.take(report_.devices);
        keep_latest(report_.measurements, [](const Measurement& each) {
            return std::tie(each.device, each.started, each.backend, each.task, each.subject);
        });
        keep_latest(report_.outputs, [](const CommandOutput& each) {
            return std::tie(each.task, each.device, each.subject, each.started, each.stream);
        });
        report_.events.insert(report_.events.end(), new_events_.begin(), new_events_.end());
        keep_latest(report_.events, [](const Event& event) {
            return std::tie(event.time, event.device, event.kind, event.code, event.message,
                            event.subject);
        });
        return std::move(report_);
    }

private:
    void close_gaps(std::string_view device) {
        std::erase_if(report_.events, [&](const Event& event) {
            return event.kind == EventKind::gap && event.device == device;
        });
    }

    NodeReport report_;
    ResultSheet results_;
    std::vector<Event> new_events_;
};

}  // namespace

std::set<TaskKey> finished_tasks(const NodeReport& report) {
    std::set<TaskKey> finished;
    for (const Measurement& measurement : report.measurements)
        finished.insert(task_of(measurement));
    for (const Result& result : report.results)
        if (is_unfinished(result)) finished.erase(task_of(result));
    return finished;
}

void drop_what_is_superseded(std::vector<Record>& records, const NodeReport& earlier) {
    std::set<TaskKey> finished = finished_tasks(earlier);
    if (finished.empty()) return;
    std::set<std::pair<TaskKey, double>> ends;
    for (const Measurement& end : earlier.measurements) ends.emplace(task_of(end), end.started);
    for (const Record& record : records)
        if (const auto* end = std::get_if<Measurement>(&record);
            end != nullptr && ends.contains({task_of(*end), end->started}))
            finished.erase(task_of(*end));

    std::erase_if(records, [&](const Record& record) {
        if (const auto* planned = std::get_if<Planned>(&record))
            return finished.contains(task_of(planned->row));
        const auto* result = std::get_if<Result>(&record);
        return result != nullptr && exit_status_of(result->status) == ExitStatus::done &&
               finished.contains(task_of(*result));
    });
}

NodeReport assemble(NodeReport earlier, std::vector<Record> records) {
    drop_what_is_superseded(records, earlier);
    Assembly assembly(std::move(earlier));
    for (Record& record : records) std::visit(assembly, std::move(record));
    return assembly.take();
}

}  // namespace shakedown::store
