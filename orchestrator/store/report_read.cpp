#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "orchestrator/store/errors.hpp"
#include "orchestrator/store/manifest.hpp"
#include "orchestrator/store/not_a_run.hpp"
#include "orchestrator/store/posix.hpp"
#include "orchestrator/store/report_file.hpp"
#include "orchestrator/store/report_layout.hpp"
#include "orchestrator/store/table.hpp"
#include "orchestrator/store/version1.hpp"

namespace shakedown::store {
namespace {

using h5::ColumnKind;
using h5::TableReader;

/// Enough for what a verdict reads of a node. More is not reserved, as it may never be kept.
constexpr std::size_t most_rows_reserved = 1024;

/// What the first bytes tell, in plainer words than HDF5 has.
void require_hdf5(const std::filesystem::path& path) {
    constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
    if (std::error_code unknown; is_other(status(path, unknown)))
        throw DamagedFile(path, "not a plain file");
    const std::string start = InputFile(path).read(signature.size());
    if (start.empty()) throw DamagedFile(path, "the file is empty");
    if (!signature.starts_with(start)) {
        const std::string what = what_file_is(path);
        throw BadFile(path,
                      "not a Shakedown report" + (what.empty() ? " (not HDF5)" : ", but " + what));
    }
    if (start.size() < signature.size()) throw DamagedFile(path, "the report is truncated");
}

void require_known_format(hid_t file, const std::filesystem::path& path) {
    if (!h5::has_attribute(file, "format") ||
        h5::text_attribute(file, "format") != layout::report_format)
        throw BadFile(path, "not a Shakedown report (another kind of HDF5 file)");
    require_version(path, h5::count_attribute(file, "format_version"), layout::report_version);
}

NodeReport read_attributes(hid_t file) {
    NodeReport report{.node = {h5::text_attribute(file, "node")}};
    if (h5::has_attribute(file, "expected_gpus"))
        report.node.gpus = h5::count_attribute(file, "expected_gpus");
    const auto origin = from_name<Origin>(h5::text_attribute(file, "origin"));
    if (!origin) throw FormatError("its origin is an unknown word");
    report.run = {.id = h5::text_attribute(file, "run_id"),
                  .job_id = h5::text_attribute(file, "job_id"),
                  .started = h5::number_attribute(file, "started"),
                  .origin = *origin};
    return report;
}

void require_numbers(hid_t type) {
    if (H5Tequal(type, H5T_NATIVE_DOUBLE) <= 0) throw FormatError("/samples is of the wrong type");
}

/// What is wanted of a report, copied out of its file. Copying is a fifth of the work of reading,
/// and the only part for which threads take turns.
struct Packed {
    Packed(hid_t file, const ReadOptions& wanted)
        : attributes(read_attributes(file)),
          version(h5::count_attribute(file, "format_version")),
          suite(file, "suite"),
          options(file, "options"),
          software(file, "software"),
          host(file, "host"),
          devices(file, "devices"),
          counters(file, "counters"),
          metrics(file, "metrics"),
          events(file, "events"),
          measurements(file, "measurements") {
        const auto has = [&](const char* name) { return H5Lexists(file, name, H5P_DEFAULT) != 0; };
        if (has("ports")) {
            ports.emplace(file, "ports");
            port_counters.emplace(file, "port_counters");
        }
        if (wanted.readings) telemetry.emplace(file, "telemetry");
        if (wanted.results) results.emplace(file, "results");
        if (wanted.samples) samples.emplace(file, "samples", require_numbers);
        if (wanted.outputs && has("outputs")) {
            outputs.emplace(file, "outputs");
            output_bytes.emplace(file, "output_bytes");
        }
    }

    /// From version 2 on the columns must be there: without them, a pair would pass for a device.
    bool has_subjects(const TableReader& table) const {
        return table.has_column(layout::subject_kind_column) ||
               version > layout::version_of_devices_only;
    }

    NodeReport attributes;
    std::uint64_t version;
    h5::Dataset suite;
    TableReader options, software, host, devices, counters, metrics, events, measurements;
    std::optional<TableReader> ports, port_counters, telemetry, results, outputs;
    std::optional<h5::Dataset> samples, output_bytes;
};

Facts read_facts(TableReader& table) {
    Facts facts;
    while (table.next()) {
        std::pair<std::string, std::string> entry;
        layout::fact_columns(table, entry);
        facts.insert(std::move(entry));
    }
    return facts;
}

/// A run's reports all hold the same, so the last one is remembered.
Suite read_suite(h5::Dataset& text) {
    if (text.size() != 1) throw FormatError("/suite is not one text");
    static std::mutex mutex;
    static std::pair<std::string, Suite> last;
    const std::scoped_lock lock(mutex);
    if (const std::string_view json = text.row(0); json != last.first)
        last = {std::string(json), suite_from_json(json)};
    return last.second;
}

template <class Part>
std::vector<Part> read_parts(TableReader& table, const auto& columns, const auto& is_own_column) {
    std::vector<Part> parts;
    while (table.next()) {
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
void read_counters(TableReader& table, std::vector<Part>& parts, const char* owner_column,
                   std::string Part::* owner) {
    for (std::string id; table.next();) {
        table(owner_column, id);
        const auto part = std::ranges::find(parts, id, owner);
        if (part == parts.end())
            table.reject(owner_column, fmt::format("names an unknown {}", owner_column));
        layout::counter_columns(table, part->counters.emplace_back());
    }
}

std::vector<DeviceRecord> read_devices(TableReader& devices) {
    return read_parts<DeviceRecord>(
        devices, [](auto& table, auto& row) { layout::device_columns(table, row); },
        layout::is_device_column);
}

std::vector<PortRecord> read_ports(TableReader& inventory, TableReader& counters) {
    auto ports = read_parts<PortRecord>(
        inventory, [](auto& table, auto& row) { layout::port_columns(table, row); },
        layout::is_port_column);
    read_counters(counters, ports, "port", &PortRecord::name);
    return ports;
}

template <class Row>
std::vector<Row> read_rows_about_subjects(TableReader& table, const Packed& packed,
                                          const auto& columns) {
    const bool with_subjects = packed.has_subjects(table);
    std::vector<Row> rows;
    rows.reserve(std::min(table.size(), most_rows_reserved));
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

std::vector<Result> read_results(TableReader& table, Packed& packed, const ReadOptions& options) {
    const h5::Column& metric = table.column("metric", ColumnKind::text);
    const h5::Column& task = table.column("task", ColumnKind::text);
    const h5::Column& status = table.column("status", ColumnKind::text);
    const h5::Column& headline = table.column("headline", ColumnKind::flag);
    const h5::Column& judged = table.column("judged", ColumnKind::flag);
    const bool with_subjects = packed.has_subjects(table);
    const h5::Column* peer_node =
        with_subjects ? &table.column("peer_node", ColumnKind::text) : nullptr;
    const bool says_why_not_run = table.has_column(layout::why_not_run_column);

    std::vector<Result> results;
    results.reserve(std::min(table.size(), most_rows_reserved));
    while (table.next()) {
        const ResultGlance glance{table.text(metric),
                                  table.word<Status>(status),
                                  table.flag(headline),
                                  table.flag(judged),
                                  peer_node != nullptr && !table.text(*peer_node).empty(),
                                  table.text(task)};
        if (!options.results(glance)) continue;
        Result& result = results.emplace_back();
        layout::result_columns(table, result, [](std::string_view /*repeated*/) {});
        if (packed.samples && options.samples(glance))
            result.samples = read_slice(*packed.samples, table);
        if (with_subjects) layout::subject_columns(table, result.subject);
        if (says_why_not_run)
            table(layout::why_not_run_column, result.why_not_run);
        else
            result.why_not_run = version1::why_not_run(result);
    }
    return results;
}

void read_readings(TableReader& table, std::vector<Measurement>& measurements) {
    while (table.next()) {
        std::uint64_t index = 0;
        Reading reading;
        layout::reading_columns(table, index, reading);
        if (index >= measurements.size())
            table.reject("measurement", "points outside /measurements");
        measurements[index].conditions.readings.push_back(reading);
    }
}

std::vector<CommandOutput> read_outputs(TableReader& table, h5::Dataset& bytes) {
    std::vector<CommandOutput> outputs;
    while (table.next()) {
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

NodeReport unpack(Packed& packed, const ReadOptions& options) {
    NodeReport report = std::move(packed.attributes);
    report.run.suite = read_suite(packed.suite);
    report.run.options = read_facts(packed.options);
    report.run.software = read_facts(packed.software);
    report.host = read_facts(packed.host);
    report.devices = read_devices(packed.devices);
    read_counters(packed.counters, report.devices, "device", &DeviceRecord::id);
    if (packed.ports && packed.port_counters)
        report.ports = read_ports(*packed.ports, *packed.port_counters);
    while (packed.metrics.next())
        layout::metric_columns(packed.metrics, report.metrics.emplace_back());
    report.events = read_rows_about_subjects<Event>(
        packed.events, packed, [](auto& table, auto& row) { layout::event_columns(table, row); });
    report.measurements = read_rows_about_subjects<Measurement>(
        packed.measurements, packed,
        [](auto& table, auto& row) { layout::measurement_columns(table, row); });
    if (packed.telemetry) read_readings(*packed.telemetry, report.measurements);
    if (packed.results) report.results = read_results(*packed.results, packed, options);
    if (packed.outputs && packed.output_bytes)
        report.outputs = read_outputs(*packed.outputs, *packed.output_bytes);
    return report;
}

/// HDF5 serves one thread at a time.
std::mutex library_mutex;

auto copy_from(const std::filesystem::path& file, const auto& copy) {
    require_hdf5(file);
    const std::scoped_lock lock(library_mutex);
    const h5::Handle opened = h5::open_file(file);
    require_known_format(opened, file);
    return copy(opened);
}

NodeReport naming_damage(const std::filesystem::path& file,
                         const std::function<NodeReport()>& read) {
    try {
        return read();
    } catch (const Truncated&) {
        throw DamagedFile(file, "the report is truncated");
    } catch (const FormatError& error) {
        throw DamagedFile(file, fmt::format("the report is damaged ({})", error.what()));
    }
}

}  // namespace

NodeReport read_report(const std::filesystem::path& file, const ReadOptions& options) {
    return naming_damage(file, [&] {
        Packed packed = copy_from(file, [&](hid_t opened) { return Packed(opened, options); });
        return unpack(packed, options);
    });
}

NodeReport read_inventory(const std::filesystem::path& file) {
    return naming_damage(file, [&] {
        auto [node, host, devices] = copy_from(file, [](hid_t opened) {
            return std::tuple(h5::text_attribute(opened, "node"), TableReader(opened, "host"),
                              TableReader(opened, "devices"));
        });
        return NodeReport{
            .node = {node}, .host = read_facts(host), .devices = read_devices(devices)};
    });
}

NodeReport read_whole_report(const std::filesystem::path& file) {
    return read_report(file, {.samples = every_result, .outputs = true});
}

}  // namespace shakedown::store
