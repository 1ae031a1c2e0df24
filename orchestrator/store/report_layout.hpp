#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

/// The columns of a report's tables, for writing and for reading (see table.hpp). Archives depend
/// on every name here. A new column must be optional to the reader, or it needs a new version.
namespace shakedown::store::layout {

inline constexpr std::string_view report_format = "shakedown-report";
inline constexpr std::uint64_t report_version = 2;

/// A reader of version 1 would take a pair's row for its sender's, so it must refuse a report that
/// has one. It reads any other rightly, and so those keep its version.
inline constexpr std::uint64_t version_of_devices_only = 1;

/// Each dataset's `description` attribute, for whoever opens a report without the manual.
inline constexpr auto descriptions = std::to_array<std::pair<const char*, std::string_view>>({
    {"results",
     "One row for each metric and set of parameters. value is the median of its samples, in unit. "
     "position is its place on the metric's curve; /metrics names the axis."},
    {"samples",
     "The raw samples, in the order taken. A row of /results owns sample_count of them from "
     "first_sample on, in its unit. If its burst_size is not 0, a burst begins at each multiple."},
    {"metrics",
     "What each metric is: its title, unit, better direction and the axis of its curve."},
    {"devices", "One row for each device: its state and its inventory."},
    {"counters", "Each device's error counters, before and after the run."},
    {"ports", "One row for each network port, with its inventory."},
    {"port_counters", "Each port's error counters, before and after the run."},
    {"events", "Xid errors, notes, and what is missing. Times are seconds since 1970."},
    {"measurements", "Each benchmark's turn on a subject: when, how long, and what disturbed it."},
    {"telemetry", "Clocks, temperature and power. measurement is a row number in /measurements."},
    {"outputs",
     "One row for each stream to which a site's command printed. It owns byte_count of "
     "/output_bytes from first_byte on."},
    {"output_bytes", "What the site's commands printed, as it came."},
    {"suite", "The suite as JSON, with every default filled in."},
    {"options", "The options of the run that chose devices and workers."},
    {"software", "The versions of Shakedown and its libraries."},
    {"host", "Facts of the node: its CPU, kernel and Slurm job."},
});

/// The kind of subject, for people and pandas. A table from before it has no `subject_columns`.
inline constexpr std::string_view subject_kind_column = "subject";

void subject_columns(auto& table, auto& subject) {
    table("port", subject.port);
    table("peer_node", subject.peer_node);
    table("peer", subject.peer);
    table.uncut("members", subject.members);
}

/// A table from before it tells only by `reason`.
inline constexpr std::string_view why_not_run_column = "why_not_run";

/// In /devices, each column after these is a fact.
void device_columns(auto& table, auto& device) {
    table("device", device.id);
    table("model", device.model);
    table("type", device.type);
    table("state", device.state);
    table("reason", device.reason);
}

constexpr bool is_device_column(std::string_view name) {
    return name == "device" || name == "model" || name == "type" || name == "state" ||
           name == "reason";
}

/// In /ports, each column after this one is a fact.
void port_columns(auto& table, auto& port) {
    table("port", port.name);
}

constexpr bool is_port_column(std::string_view name) {
    return name == "port";
}

/// Goes before the name of a fact that could not be a column's name by itself.
inline constexpr std::string_view fact_prefix = "fact.";

void fact_columns(auto& table, auto& fact) {
    table("name", fact.first);
    table("value", fact.second);
}

void metric_columns(auto& table, auto& metric) {
    table("metric", metric.name);
    table("title", metric.title);
    table("unit", metric.unit);
    table("better", metric.better);
    table("side", metric.side);
    table("tolerance", metric.tolerance);
    table("order", metric.order);
    table("axis", metric.axis);
    table("log_axis", metric.log_axis);
    table("marks", metric.marks);
}

/// `repeat` is given the name of each column that repeats what the report holds elsewhere. They
/// make the table complete for pandas, and a reader of the whole report has no need of them.
void result_columns(auto& table, auto& result, const auto& repeat) {
    repeat("node");
    table("device", result.device);
    repeat("model");
    table("backend", result.backend);
    repeat("benchmark");
    table("metric", result.metric);
    table("params", result.params);
    table("unit", result.unit);
    table("better", result.better);
    table("status", result.status);
    table("reason", result.reason);
    table("value", result.summary.median);
    table("n", result.summary.n);
    table("mean", result.summary.mean);
    table("stddev", result.summary.stddev);
    table("min", result.summary.min);
    table("p99", result.summary.p99);
    table("max", result.summary.max);
    repeat("run_id");
    table("timer", result.timer);
    table("method", result.method);
    table("mode", result.mode);
    table("p999", result.summary.p999);
    table("precision", result.summary.precision);
    table("headline", result.headline);
    table("judged", result.judged);
    table("task", result.task);
    table("details", result.details);
}

struct SampleSlice {
    std::uint64_t first = 0;
    std::uint64_t count = 0;  // the row's `n`, or 0 where only its summary was imported
};

void slice_columns(auto& table, auto& slice) {
    table("first_sample", slice.first);
    table("sample_count", slice.count);
}

void task_columns(auto& table, auto& measurement) {
    table("device", measurement.device);
    table("backend", measurement.backend);
    table("task", measurement.task);
}

void measurement_columns(auto& table, auto& measurement) {
    task_columns(table, measurement);
    table("started", measurement.started);
    table("seconds", measurement.seconds);
    table("thermal_slowdown_s", measurement.conditions.thermal_slowdown_s);
    table("hardware_slowdown_s", measurement.conditions.hardware_slowdown_s);
    table("power_capped_s", measurement.conditions.power_capped_s);
    table("other_processes", measurement.conditions.other_processes);
    table("involuntary_switches", measurement.core.involuntary_switches);
    table("waited_s", measurement.core.waited_s);
}

/// `measurement` is a row's number in /measurements.
void reading_columns(auto& table, auto& measurement, auto& reading) {
    table("measurement", measurement);
    table("time", reading.time);
    table("sm_clock_mhz", reading.sm_clock_mhz);
    table("memory_clock_mhz", reading.memory_clock_mhz);
    table("temperature_c", reading.temperature_c);
    table("power_w", reading.power_w);
    table("throttle_reasons", reading.throttle_reasons);
}

/// After the column that says whose it is.
void counter_columns(auto& table, auto& counter) {
    table("counter", counter.name);
    table("before", counter.before);
    table("after", counter.after);
}

void output_columns(auto& table, auto& output, auto& slice) {
    table("device", output.device);
    table("task", output.task);
    table("started", output.started);
    table("stream", output.stream);
    table("printed_bytes", output.printed_bytes);
    table("first_byte", slice.first);
    table("byte_count", slice.count);
}

void event_columns(auto& table, auto& event) {
    table("device", event.device);
    table("time", event.time);
    table("kind", event.kind);
    table("code", event.code);
    table("message", event.message);
}

}  // namespace shakedown::store::layout
