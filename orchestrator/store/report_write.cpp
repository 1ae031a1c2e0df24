#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "model/by_name.hpp"
#include "model/params.hpp"
#include "orchestrator/store/manifest.hpp"
#include "orchestrator/store/report_file.hpp"
#include "orchestrator/store/report_layout.hpp"
#include "orchestrator/store/table.hpp"

namespace shakedown::store {
namespace {

using h5::TableWriter;

template <class Rows>
void write_rows(hid_t file, const char* name, const Rows& rows, const auto& columns) {
    TableWriter::write(
        file, name, [&](TableWriter& table) { columns(table, std::ranges::range_value_t<Rows>{}); },
        [&](TableWriter& table) {
            for (const auto& row : rows) {
                columns(table, row);
                table.end_row();
            }
        });
}

void write_facts(hid_t file, const char* name, const Facts& facts) {
    write_rows(file, name, facts,
               [](TableWriter& table, const auto& each) { layout::fact_columns(table, each); });
}

void write_subject(TableWriter& table, const auto& row) {
    table(layout::subject_kind_column, subject_kind(row));
    layout::subject_columns(table, row.subject);
}

std::uint64_t version_needed_by(const NodeReport& report) {
    const auto of_device = [](const auto& row) { return subject_kind(row) == SubjectKind::device; };
    const auto of_device_or_node = [](const Event& event) { return event.subject == Subject{}; };
    if (!report.run.suite.commands.empty() ||
        std::ranges::count(report.results, Status::failed, &Result::status) > 0)
        return layout::report_version;
    return std::ranges::all_of(report.results, of_device) &&
                   std::ranges::all_of(report.measurements, of_device) &&
                   std::ranges::all_of(report.events, of_device_or_node)
               ? layout::version_of_devices_only
               : layout::report_version;
}

void write_identity(hid_t file, const NodeReport& report) {
    h5::write_attribute(file, "format", layout::report_format);
    h5::write_attribute(file, "format_version", version_needed_by(report));
    h5::write_attribute(file, "node", report.node.name);
    h5::write_attribute(file, "run_id", report.run.id);
    h5::write_attribute(file, "job_id", report.run.job_id);
    h5::write_attribute(file, "started", report.run.started);
    h5::write_attribute(file, "origin", name_of(report.run.origin));
    if (report.node.gpus) h5::write_attribute(file, "expected_gpus", *report.node.gpus);

    const std::string suite = suite_to_json(report.run.suite);
    h5::write_dataset(file, "suite", h5::text_type(suite.size()), suite);
    write_facts(file, "options", report.run.options);
    write_facts(file, "software", report.run.software);
    write_facts(file, "host", report.host);
}

/// `columns` gives the table's own, for which `is_own_column` holds. Each fact adds one.
template <class Part>
void write_inventory(hid_t file, const char* table_name, const std::vector<Part>& parts,
                     const auto& columns, const auto& is_own_column) {
    std::set<std::string> fact_names;
    for (const Part& part : parts)
        for (const auto& entry : part.facts) fact_names.insert(entry.first);
    write_rows(file, table_name, parts, [&](TableWriter& table, const Part& part) {
        columns(table, part);
        for (const std::string& name : fact_names) {
            const bool taken =
                name.empty() || is_own_column(name) || name.starts_with(layout::fact_prefix);
            table(taken ? std::string(layout::fact_prefix) + name : name, fact(part.facts, name));
        }
    });
}

template <class Part>
void write_counters(hid_t file, const char* table_name, const std::vector<Part>& parts,
                    const char* owner_column, std::string Part::* owner) {
    std::vector<std::pair<std::string_view, Counter>> counters;
    for (const Part& part : parts)
        for (const Counter& counter : part.counters) counters.emplace_back(part.*owner, counter);
    write_rows(file, table_name, counters, [&](TableWriter& table, const auto& row) {
        table(owner_column, row.first);
        layout::counter_columns(table, row.second);
    });
}

void write_parts(hid_t file, const NodeReport& report) {
    write_inventory(
        file, "devices", report.devices,
        [](auto& table, auto& row) { layout::device_columns(table, row); },
        layout::is_device_column);
    write_counters(file, "counters", report.devices, "device", &DeviceRecord::id);
    if (report.ports.empty()) return;
    write_inventory(
        file, "ports", report.ports,
        [](auto& table, auto& row) { layout::port_columns(table, row); }, layout::is_port_column);
    write_counters(file, "port_counters", report.ports, "port", &PortRecord::name);
}

void write_samples(hid_t file, const std::vector<Result>& results, std::size_t count) {
    std::string bytes;
    bytes.reserve(count * sizeof(double));
    for (const Result& result : results)
        if (!result.samples.empty())
            bytes.append(reinterpret_cast<const char*>(result.samples.data()),
                         result.samples.size() * sizeof(double));
    h5::write_dataset(file, "samples", H5T_NATIVE_DOUBLE, bytes);
}

/// A gather asks this of millions of rows, most of which lack the key.
double number_in(std::string_view params, std::string_view key) {
    if (params.find(key) == std::string_view::npos) return no_value;
    return numeric_fact(split_params(params), key);
}

void write_results(hid_t file, const NodeReport& report) {
    Facts models;
    for (const DeviceRecord& device : report.devices) models[device.id] = device.model;
    std::uint64_t samples = 0;
    for (const Result& result : report.results) samples += result.samples.size();

    const ByName metrics(report.metrics);
    const auto columns = [&](TableWriter& table, const Result& result, layout::SampleSlice slice) {
        layout::result_columns(table, result, [&](std::string_view name) {
            if (name == "node") table(name, report.node.name);
            if (name == "model") table(name, fact(models, result.device));
            if (name == "benchmark") table(name, benchmark_of(result));
            if (name == "run_id") table(name, report.run.id);
        });
        layout::slice_columns(table, slice);
        write_subject(table, result);
        table(layout::why_not_run_column, result.why_not_run);
        const Metric* metric = metrics.find(result.metric);
        table("position", metric == nullptr ? no_value : position_of(result, metric->axis));
        table("burst_size", burst_size_of(result));
    };
    const auto rows = [&](TableWriter& table) {
        std::uint64_t first = 0;
        for (const Result& result : report.results) {
            // A summary without its samples points past the end, never at another row's.
            const bool summary_only = result.samples.empty() && result.summary.n > 0;
            columns(table, result, {summary_only ? samples : first, result.samples.size()});
            table.end_row();
            first += result.samples.size();
        }
    };
    TableWriter::write(file, "results", [&](TableWriter& table) { columns(table, {}, {}); }, rows);
    write_samples(file, report.results, samples);
}

void write_measurements(hid_t file, const std::vector<Measurement>& measurements) {
    write_rows(file, "measurements", measurements, [](TableWriter& table, const Measurement& each) {
        layout::measurement_columns(table, each);
        write_subject(table, each);
    });

    std::vector<std::pair<std::uint64_t, Reading>> readings;
    for (std::size_t index = 0; index < measurements.size(); ++index)
        for (const Reading& reading : measurements[index].conditions.readings)
            readings.emplace_back(index, reading);
    const Measurement none;
    write_rows(file, "telemetry", readings, [&](TableWriter& table, const auto& row) {
        layout::task_columns(table, measurements.empty() ? none : measurements[row.first]);
        layout::reading_columns(table, row.first, row.second);
    });
}

void write_outputs(hid_t file, const std::vector<CommandOutput>& outputs) {
    if (outputs.empty()) return;
    std::string bytes;
    std::vector<std::pair<const CommandOutput*, layout::SampleSlice>> rows;
    for (const CommandOutput& output : outputs) {
        rows.push_back({&output, {bytes.size(), output.text.size()}});
        bytes += output.text;
    }
    write_rows(file, "outputs", rows, [&](TableWriter& table, const auto& row) {
        const CommandOutput& output = row.first == nullptr ? outputs.front() : *row.first;
        layout::output_columns(table, output, row.second);
        write_subject(table, output);
    });
    h5::write_dataset(file, "output_bytes", H5T_NATIVE_UINT8, bytes);
}

}  // namespace

std::string report_image(const NodeReport& report) {
    return h5::file_image([&](hid_t file) {
        write_identity(file, report);
        write_parts(file, report);
        write_rows(file, "metrics", report.metrics, [](TableWriter& table, const Metric& metric) {
            layout::metric_columns(table, metric);
        });
        write_rows(file, "events", report.events, [](TableWriter& table, const Event& event) {
            layout::event_columns(table, event);
            write_subject(table, event);
        });
        write_measurements(file, report.measurements);
        write_results(file, report);
        write_outputs(file, report.outputs);
        for (const auto& [name, description] : layout::descriptions)
            if (H5Lexists(file, name, H5P_DEFAULT) > 0)
                h5::write_attribute(h5::Handle(H5Dopen2(file, name, H5P_DEFAULT)), "description",
                                    description);
    });
}

double position_of(const Result& result, std::string_view axis) {
    return axis.empty() ? no_value : number_in(result.params, axis);
}

std::uint64_t burst_size_of(const Result& result) {
    const double size = number_in(result.details, "burst_size");
    return size >= 1 && size < 0x1p53 ? static_cast<std::uint64_t>(size) : 0;
}

std::string hdf5_version() {
    return fmt::format("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE);
}

}  // namespace shakedown::store
