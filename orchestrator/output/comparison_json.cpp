#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>

#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/output/comparison_formats.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/wording.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::output {
namespace {

using Json = nlohmann::ordered_json;  // writes `no_value` as null

std::string json_text(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// One element to a line, made as it is written, so that a fleet never stands in memory twice.
template <class Elements, class ToJson>
void write_array(std::ostream& out, const char* name, const Elements& elements, ToJson to_json) {
    out << '"' << name << "\":[";
    const char* separator = "\n";
    for (const auto& element : elements) {
        out << separator << json_text(to_json(element));
        separator = ",\n";
    }
    out << "]";
}

Json known_fact(const std::string& value) {
    return value == unavailable ? Json() : Json(value);
}

Json group_json(const compare::Group& group) {
    return {
        {"name", group.name},   {"devices", group.devices},        {"models", group.models},
        {"nodes", group.nodes}, {"origin", name_of(group.origin)}, {"clusters", group.clusters}};
}

Json unless_empty(std::string_view text) {
    return text.empty() ? Json() : Json(text);
}

Json cell_json(const compare::Row& row, const compare::Cell& cell, const compare::Group& group) {
    Json json = {
        {"group", group.name}, {"outcome", name_of(cell.outcome)}, {"devices", cell.devices}};
    if (cell.failure) json["status"] = name_of(*cell.failure);
    if (cell.quantity == nullptr) return json;
    json.update({{"median", cell.median},
                 {"spread", cell.spread},
                 {"min", cell.min},
                 {"max", cell.max},
                 {"ratio", cell.ratio},
                 {"params", cell.quantity->params},
                 {"unit", cell.quantity->unit},
                 {"backend", cell.quantity->backend},
                 {"timer", cell.quantity->timer},
                 {"method", cell.quantity->method},
                 {"mode", name_of(cell.quantity->mode)},
                 {"hosts", unless_empty(name_of(cell.hosts))},
                 {"unlike", unlike_reference(row, cell)}});
    return json;
}

Json row_json(const compare::Row& row, const std::vector<compare::Group>& groups) {
    Json values = Json::array();
    for (std::size_t i = 0; i < groups.size(); ++i)
        values.push_back(cell_json(row, row.cells[i], groups[i]));
    return {{"metric", row.metric.name},
            {"params", row.params},
            {"backend", row.backend},
            {"unit", row.metric.unit},
            {"better", name_of(row.metric.better)},
            {"headline", row.headline},
            {"methods_differ", mixes_techniques(row)},
            {"host", unless_empty(row.host)},
            {"hosts", unless_empty(name_of(row.hosts()))},
            {"values", std::move(values)}};
}

Json key_json(const fleet::Key& key) {
    return {{"metric", key.metric}, {"params", key.params},          {"backend", key.backend},
            {"unit", key.unit},     {"better", name_of(key.better)}, {"timer", key.timer},
            {"method", key.method}, {"mode", name_of(key.mode)}};
}

Json run_id_at(const compare::History& history, const compare::DeviceHistory& device,
               std::size_t row) {
    return row < device.rows.size() ? Json(history.run_of(device.rows[row]).id) : Json();
}

Json change_json(const compare::Change& change) {
    return {{"what", change.what}, {"from", change.from}, {"to", change.to}};
}

Json dips_json(const compare::History& history, const compare::DeviceHistory& device) {
    Json list = Json::array();
    for (const compare::Dip& dip : device.dips) {
        list.push_back(key_json(history.fleet.quantities[dip.figure->quantity]));
        list.back().update({{"began", run_id_at(history, device, dip.began)},
                            {"recovered", run_id_at(history, device, dip.recovered)},
                            {"worse_by", dip.worse_by}});
    }
    return list;
}

Json vanishings_json(const compare::History& history, const compare::DeviceHistory& device) {
    Json list = Json::array();
    for (const auto& [run, last_seen, successor] : device.vanishings)
        list.push_back({{"run_id", history.fleet.runs[run].id},
                        {"node", device.rows[last_seen].visit->node},
                        {"last_seen", run_id_at(history, device, last_seen)},
                        {"back", run_id_at(history, device, last_seen + 1)},
                        {"successor", successor.empty() ? Json() : Json(successor)}});
    return list;
}

Json shift_json(const compare::History& history, const compare::Shift& shift) {
    Json changes = Json::array();
    for (const compare::Change& change : shift.changes) changes.push_back(change_json(change));
    Json figures = Json::array();
    for (const auto& [quantity, worse_by] : shift.steps) {
        figures.push_back(key_json(history.fleet.quantities[quantity]));
        figures.back()["worse_by"] = worse_by;
    }
    return {{"run_id", history.fleet.runs[shift.run].id},
            {"model", shift.model},
            {"devices", shift.nodes.size()},
            {"nodes", hostlist::compress(shift.nodes)},
            {"changes", std::move(changes)},
            {"figures", std::move(figures)}};
}

Json figures_json(const compare::History& history, const compare::DeviceHistory& device) {
    Json list = Json::array();
    for (const fleet::Figure* figure : device.figures) {
        const auto drift = std::ranges::find(device.drifts, figure, &compare::Drift::figure);
        const bool is_compared = drift != device.drifts.end();
        list.push_back(key_json(history.fleet.quantities[figure->quantity]));
        list.back().update(
            {{"values", device.values_of(*figure)},
             {"worse_by", is_compared ? drift->worse_by : no_value},
             {"drifted", is_compared && drift->notable},
             {"began",
              is_compared && drift->notable ? run_id_at(history, device, drift->began) : Json()}});
    }
    return list;
}

Json device_json(const compare::History& history, const compare::DeviceHistory& device) {
    Json runs = Json::array();
    for (const compare::HistoryRow& row : device.rows)
        runs.push_back({{"run_id", history.run_of(row).id},
                        {"node", row.visit->node},
                        {"driver", known_fact(row.visit->driver)},
                        {"vbios", known_fact(row.visit->vbios)},
                        {"fault", row.faults.empty() ? Json() : Json(row.faults.front())},
                        {"faults", row.faults}});
    Json changes = Json::array();
    for (const compare::Change& change : device.changes) {
        changes.push_back({{"run_id", run_id_at(history, device, change.row)}});
        changes.back().update(change_json(change));
    }
    return {{"device", device.id},
            {"model", device.model},
            {"serial", known_fact(device.serial)},
            {"drifted", device.has_drifted()},
            {"began", device.has_drifted() ? run_id_at(history, device, device.drifts.front().began)
                                           : Json()},
            {"vanished", vanishings_json(history, device)},
            {"dips", dips_json(history, device)},
            {"runs", std::move(runs)},
            {"changes", std::move(changes)},
            {"figures", figures_json(history, device)}};
}

}  // namespace

void write_json(std::ostream& out, const compare::Comparison& comparison) {
    const auto by = text::each_of(comparison.question.by, [](auto each) { return name_of(each); });
    out << R"({"by":")" << text::join(by, ",") << R"(","sections":[)";
    for (const compare::Section& section : comparison.sections) {
        if (&section != &comparison.sections.front()) out << ',';
        out << "\n{\"model\":" << json_text(unless_empty(section.model)) << ',';
        write_array(out, "groups", section.groups, group_json);
        out << ",\n";
        write_array(out, "differences", section.differences, [](const compare::Difference& each) {
            return Json{{"topic", each.topic}, {"name", each.name}, {"values", each.values}};
        });
        out << ",\n";
        write_array(out, "rows", section.rows,
                    [&](const compare::Row& row) { return row_json(row, section.groups); });
        out << '}';
    }
    out << "]}\n";
}

void write_json(std::ostream& out, const compare::History& history) {
    out << '{';
    write_array(out, "runs", history.runs, [&](std::size_t place) {
        const RunInfo& run = history.fleet.runs[place];
        return Json{{"run_id", run.id},
                    {"started", text::iso_time(run.started)},
                    {"origin", name_of(run.origin)},
                    {"folder", history.folders[place]}};
    });
    out << ",\n";
    write_array(out, "shifts", history.shifts,
                [&](const compare::Shift& shift) { return shift_json(history, shift); });
    out << ",\n";
    write_array(out, "unreported", history.unreported, [&](const fleet::Unreported& each) {
        return Json{{"run_id", history.fleet.runs[each.run].id}, {"node", each.node}};
    });
    out << ",\n";
    write_array(out, "uplinks", history.uplinks, [&](const verdict::UplinkInRun& each) {
        return Json{{"run_id", history.fleet.runs[each.run].id},
                    {"switch", each.verdict.network_switch},
                    {"port", each.verdict.subject.port},
                    {"verdict", name_of(each.verdict.grade)},
                    {"message", text::chief_fault(each.verdict)}};
    });
    out << ",\n";
    write_array(out, "devices", history.devices,
                [&](const compare::DeviceHistory& device) { return device_json(history, device); });
    out << "}\n";
}

}  // namespace shakedown::output
