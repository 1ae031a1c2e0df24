#include <algorithm>
#include <ostream>

#include "orchestrator/exchange/csv_cell.hpp"
#include "orchestrator/output/comparison_formats.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/wording.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::output {
namespace {

std::string csv_cell(double number) {
    return exchange::number_cell(number);
}

std::string csv_cell(std::string_view text) {
    return exchange::text_cell(text);
}

template <class... Values>
std::string csv_cells(const Values&... values) {
    return text::join({csv_cell(values)...}, ",");
}

std::string_view if_known(std::string_view fact) {
    return fact == unavailable ? "" : fact;
}

void write_cell_line(std::ostream& out, const compare::Section& section, const compare::Row& row,
                     std::size_t index) {
    const compare::Group& group = section.groups[index];
    const compare::Cell& cell = row.cells[index];
    const fleet::Key absent = {
        .params = row.params, .backend = row.backend, .unit = row.metric.unit};
    const fleet::Key& key = cell.quantity != nullptr ? *cell.quantity : absent;
    out << csv_cells(group.name, text::join(group.models, ", "), key.backend, row.metric.name,
                     key.params, key.unit, name_of(row.metric.better), row.headline ? "yes" : "no",
                     std::to_string(cell.devices), cell.median, cell.spread, cell.min, cell.max,
                     section.groups[row.reference].name, row.cells[row.reference].quantity->params,
                     cell.ratio, name_of(cell.outcome), key.timer, key.method,
                     cell.quantity != nullptr ? name_of(key.mode) : "", name_of(group.origin),
                     row.host, name_of(cell.hosts), text::join(unlike_reference(row, cell), " "),
                     text::join(group.clusters, " "))
        << '\n';
}

std::string_view event_at(const compare::DeviceHistory& device, const fleet::Figure& figure,
                          std::size_t row) {
    for (const compare::Vanishing& vanishing : device.vanishings)
        if (vanishing.last_seen == row) return "last_seen";
    for (const compare::Drift& drift : device.drifts) {
        if (!drift.notable) break;
        if (drift.figure == &figure && drift.began == row) return "drift_began";
    }
    for (const compare::Dip& dip : device.dips)
        if (dip.figure == &figure && row >= dip.began && row < dip.recovered) return "dip";
    return "";
}

constexpr std::string_view no_figure = ",,,,,,,,,,,";

std::string run_cells(const RunInfo& run) {
    return csv_cells(run.id, text::iso_time(run.started), name_of(run.origin));
}

void write_device_lines(std::ostream& out, const compare::History& history,
                        const compare::DeviceHistory& device) {
    std::vector<std::vector<double>> values;
    values.reserve(device.figures.size());
    for (const fleet::Figure* figure : device.figures) values.push_back(device.values_of(*figure));
    for (std::size_t row = 0; row < device.rows.size(); ++row) {
        const auto& [visit, faults] = device.rows[row];
        const std::string start =
            csv_cells(device.id, device.model, if_known(device.serial)) + ',' +
            run_cells(history.run_of(device.rows[row])) + ',' +
            csv_cells(visit->node, if_known(visit->driver), if_known(visit->vbios),
                      faults.empty() ? "" : faults.front());
        const std::string folder = csv_cell(history.folders[visit->run]);
        bool has_figure = false;
        for (std::size_t i = 0; i < values.size(); ++i) {
            const double value = values[i][row];
            if (!has_value(value)) continue;
            has_figure = true;
            const fleet::Key& key = history.fleet.quantities[device.figures[i]->quantity];
            const double first = *std::ranges::find_if(values[i], has_value);
            out << start << ','
                << csv_cells(key.backend, key.metric, key.params, key.unit, name_of(key.better),
                             value, compare::change_since(first, value), key.timer, key.method,
                             name_of(key.mode))
                << ',' << folder << ',' << event_at(device, *device.figures[i], row) << '\n';
        }
        // A run in which the device gave no figure at all must still show.
        if (!has_figure) out << start << no_figure << folder << ",\n";
    }
}

/// Of what has no figures of its own: a node that gave no report, or an uplink.
void write_fault_line(std::ostream& out, const compare::History& history, std::size_t run,
                      const std::string& name, const std::string& node, const std::string& fault) {
    out << csv_cells(name, "", "") << ',' << run_cells(history.fleet.runs[run]) << ','
        << csv_cells(node, "", "", fault) << no_figure << csv_cell(history.folders[run]) << ",\n";
}

}  // namespace

void write_csv(std::ostream& out, const compare::Comparison& comparison) {
    out << "group,model,backend,metric,params,unit,better,headline,devices,median,spread,min,max,"
           "reference,reference_params,ratio,outcome,timer,method,mode,origin,host,hosts,"
           "unlike,cluster\n";
    for (const compare::Section& section : comparison.sections)
        for (const compare::Row& row : section.rows)
            for (std::size_t i = 0; i < row.cells.size(); ++i)
                write_cell_line(out, section, row, i);
}

void write_csv(std::ostream& out, const compare::History& history) {
    out << "device,model,serial,run_id,started,origin,node,driver,vbios,fault,backend,metric,"
           "params,unit,better,value,change,timer,method,mode,folder,event\n";
    for (const compare::DeviceHistory& device : history.devices)
        write_device_lines(out, history, device);
    for (const auto& [run, node] : history.unreported)
        write_fault_line(out, history, run, node, node, "no_report");
    for (const auto& [run, uplink] : history.uplinks)
        write_fault_line(out, history, run, uplink.label(), "", text::complaint(uplink));
}

}  // namespace shakedown::output
