#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "orchestrator/store/errors.hpp"
#include "orchestrator/store/manifest.hpp"
#include "orchestrator/store/posix.hpp"
#include "orchestrator/store/report_file.hpp"
#include "orchestrator/store/report_layout.hpp"
#include "orchestrator/store/table.hpp"
#include "orchestrator/store/version1.hpp"

namespace shakedown::store {
namespace {

using h5::ColumnKind;
using h5::TableReader;

/// What the first bytes tell, in plainer words than HDF5 has.
void require_hdf5(const std::filesystem::path& path) {
    constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
    const std::string start = InputFile(path).read(signature.size());
    if (start.empty()) throw DamagedFile(path, "the file is empty");
    if (!signature.starts_with(start)) throw BadFile(path, "not a Shakedown report (not HDF5)");
    if (start.size() < signature.size()) throw DamagedFile(path, "the report is truncated");
}

void require_known_format(hid_t file, const std::filesystem::path& path) {
    if (!h5::has_attribute(file, "format") ||
        h5::text_attribute(file, "format") != layout::report_format)
        throw BadFile(path, "not a Shakedown report (another kind of HDF5 file)");
    require_version(path, h5::count_attribute(file, "format_version"), layout::report_version);
}

Facts read_facts(hid_t file, const char* name) {
    Facts facts;
    for (TableReader table(file, name); table.next();) {
        std::pair<std::string, std::string> entry;
        layout::fact_columns(table, entry);
        facts.insert(std::move(entry));
    }
    return facts;
}

Suite read_suite(hid_t file) {
    h5::Dataset text(file, "suite");
    if (text.size() != 1) throw FormatError("/suite is not one text");
    return suite_from_json(text.row(0));
}

void read_identity(hid_t file, NodeReport& report) {
    report.node.name = h5::text_attribute(file, "node");
    if (h5::has_attribute(file, "expected_gpus"))
        report.node.gpus = h5::count_attribute(file, "expected_gpus");
    const auto origin = from_name<Origin>(h5::text_attribute(file, "origin"));
    if (!origin) throw FormatError("its origin is an unknown word");
    report.run = {.id = h5::text_attribute(file, "run_id"),
                  .job_id = h5::text_attribute(file, "job_id"),
                  .started = h5::number_attribute(file, "started"),
                  .origin = *origin,
                  .suite = read_suite(file),
                  .options = read_facts(file, "options"),
                  .software = read_facts(file, "software")};
    report.host = read_facts(file, "host");
}

template <class Part>
std::vector<Part> read_parts(hid_t file, const char* name, const auto& columns,
                             const auto& is_own_column) {
    std::vector<Part> parts;
    for (TableReader table(file, name); table.next();) {
        Part& part = parts.emplace_back();
        columns(table, part);
        for (const h5::Column& column : table.columns()) {
            if (column.kind != ColumnKind::text || is_own_column(column.name)) continue;
            const bool prefixed = column.name.starts_with(layout::fact_prefix);
            part.facts.emplace(column.name.substr(prefixed ? layout::fact_prefix.size() : 0),
                               table.text(column));
        }
    }
    return parts;
}

template <class Part>
void read_counters(hid_t file, const char* name, std::vector<Part>& parts, const char* owner_column,
                   std::string Part::* owner) {
    for (TableReader table(file, name); table.next();) {
        std::string id;
        table(owner_column, id);
        const auto part = std::ranges::find(parts, id, owner);
        if (part == parts.end())
            table.reject(owner_column, fmt::format("names an unknown {}", owner_column));
        layout::counter_columns(table, part->counters.emplace_back());
    }
}

std::vector<DeviceRecord> read_devices(hid_t file) {
    return read_parts<DeviceRecord>(
        file, "devices", [](auto& table, auto& row) { layout::device_columns(table, row); },
        layout::is_device_column);
}

std::vector<PortRecord> read_ports(hid_t file) {
    if (H5Lexists(file, "ports", H5P_DEFAULT) == 0) return {};
    auto ports = read_parts<PortRecord>(
        file, "ports", [](auto& table, auto& row) { layout::port_columns(table, row); },
        layout::is_port_column);
    read_counters(file, "port_counters", ports, "port", &PortRecord::name);
    return ports;
}

/// From version 2 on the columns must be there: without them, every pair would pass for a device.
bool has_subjects(hid_t file, const TableReader& table) {
    return table.has_column(layout::subject_kind_column) ||
           h5::count_attribute(file, "format_version") > layout::version_of_devices_only;
}

template <class Row>
std::vector<Row> read_rows_about_subjects(hid_t file, const char* name, const auto& columns) {
    std::vector<Row> rows;
    TableReader table(file, name);
    const bool with_subjects = has_subjects(file, table);
    const h5::Unlocked unlocked;
    while (table.next()) {
        columns(table, rows.emplace_back());
        if (with_subjects) layout::subject_columns(table, rows.back().subject);
    }
    return rows;
}

std::vector<double> read_slice(h5::Dataset& samples, TableReader& results) {
    layout::SampleSlice slice;
    layout::slice_columns(results, slice);
    if (slice.first > samples.size() || slice.count > samples.size() - slice.first)
        results.reject("first_sample", "points outside /samples");
    std::vector<double> values(slice.count);
    for (std::size_t i = 0; i < values.size(); ++i)
        std::memcpy(&values[i], samples.row(slice.first + i).data(), sizeof(double));
    return values;
}

std::vector<Result> read_results(hid_t file, const ReadOptions& options) {
    h5::Dataset samples(file, "samples");
    if (H5Tequal(samples.type(), H5T_NATIVE_DOUBLE) <= 0)
        throw FormatError("/samples is of the wrong type");

    TableReader table(file, "results");
    const h5::Column& metric = table.column("metric", ColumnKind::text);
    const h5::Column& task = table.column("task", ColumnKind::text);
    const h5::Column& status = table.column("status", ColumnKind::text);
    const h5::Column& headline = table.column("headline", ColumnKind::flag);
    const h5::Column& judged = table.column("judged", ColumnKind::flag);
    const bool with_subjects = has_subjects(file, table);
    const h5::Column* peer_node =
        with_subjects ? &table.column("peer_node", ColumnKind::text) : nullptr;
    const bool says_why_not_run = table.has_column(layout::why_not_run_column);

    const h5::Unlocked unlocked;
    std::vector<Result> results;
    while (table.next()) {
        const ResultGlance glance{table.text(metric),
                                  table.word<Status>(status),
                                  table.count(headline) != 0,
                                  table.count(judged) != 0,
                                  peer_node != nullptr && !table.text(*peer_node).empty(),
                                  table.text(task)};
        if (!options.results(glance)) continue;
        Result& result = results.emplace_back();
        layout::result_columns(table, result, [](std::string_view /*repeated*/) {});
        if (options.samples(glance)) result.samples = read_slice(samples, table);
        if (with_subjects) layout::subject_columns(table, result.subject);
        if (says_why_not_run)
            table(layout::why_not_run_column, result.why_not_run);
        else
            result.why_not_run = version1::why_not_run(result);
    }
    results.shrink_to_fit();
    return results;
}

void read_readings(hid_t file, std::vector<Measurement>& measurements) {
    TableReader table(file, "telemetry");
    const h5::Unlocked unlocked;
    while (table.next()) {
        std::uint64_t index = 0;
        Reading reading;
        layout::reading_columns(table, index, reading);
        if (index >= measurements.size())
            table.reject("measurement", "points outside /measurements");
        measurements[index].conditions.readings.push_back(reading);
    }
}

std::vector<CommandOutput> read_outputs(hid_t file) {
    if (H5Lexists(file, "outputs", H5P_DEFAULT) == 0) return {};
    h5::Dataset bytes(file, "output_bytes");
    std::vector<CommandOutput> outputs;
    for (TableReader table(file, "outputs"); table.next();) {
        CommandOutput& output = outputs.emplace_back();
        layout::SampleSlice slice;
        layout::output_columns(table, output, slice);
        layout::subject_columns(table, output.subject);
        if (slice.first > bytes.size() || slice.count > bytes.size() - slice.first)
            table.reject("first_byte", "points outside /output_bytes");
        for (std::size_t i = 0; i < slice.count; ++i) output.text += bytes.row(slice.first + i);
    }
    return outputs;
}

NodeReport read_contents(hid_t file, const ReadOptions& options) {
    NodeReport report;
    read_identity(file, report);
    report.devices = read_devices(file);
    read_counters(file, "counters", report.devices, "device", &DeviceRecord::id);
    report.ports = read_ports(file);
    for (TableReader table(file, "metrics"); table.next();)
        layout::metric_columns(table, report.metrics.emplace_back());
    report.events = read_rows_about_subjects<Event>(
        file, "events", [](auto& table, auto& row) { layout::event_columns(table, row); });
    report.measurements = read_rows_about_subjects<Measurement>(
        file, "measurements",
        [](auto& table, auto& row) { layout::measurement_columns(table, row); });
    if (options.readings) read_readings(file, report.measurements);
    report.results = read_results(file, options);
    if (options.outputs) report.outputs = read_outputs(file);
    return report;
}

NodeReport read_from(const std::filesystem::path& file,
                     const std::function<NodeReport(hid_t)>& read) {
    require_hdf5(file);
    const std::scoped_lock lock(h5::library_mutex());
    try {
        const h5::Handle opened = h5::open_file(file);
        require_known_format(opened, file);
        return read(opened);
    } catch (const Truncated&) {
        throw DamagedFile(file, "the report is truncated");
    } catch (const FormatError& error) {
        throw DamagedFile(file, fmt::format("the report is damaged ({})", error.what()));
    }
}

}  // namespace

NodeReport read_report(const std::filesystem::path& file, const ReadOptions& options) {
    return read_from(file, [&](hid_t opened) { return read_contents(opened, options); });
}

NodeReport read_inventory(const std::filesystem::path& file) {
    return read_from(file, [](hid_t opened) {
        return NodeReport{.node = {h5::text_attribute(opened, "node")},
                          .host = read_facts(opened, "host"),
                          .devices = read_devices(opened)};
    });
}

NodeReport read_whole_report(const std::filesystem::path& file) {
    return read_report(file, {.samples = every_result, .outputs = true});
}

}  // namespace shakedown::store
