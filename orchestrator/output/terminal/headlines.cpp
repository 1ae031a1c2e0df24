#include "orchestrator/output/terminal/headlines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/backends.hpp"
#include "orchestrator/fleet/selection.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/output/terminal/inventory.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/outline.hpp"

namespace shakedown::output {
namespace {

/// One metric at one set of parameters, with at most one quantity for each back end.
struct HeadlineRow {
    text::OutlineEntry entry;
    std::map<std::string, QuantityId> by_backend;
    text::OutlineLabel text;
};

std::set<QuantityId> shown_quantities(const Fleet& fleet, const Devices& devices) {
    const bool headlines_only = shows_headlines_only(fleet);
    std::set<QuantityId> shown;
    for (const Device* device : devices)
        for (const Figure& figure : device->figures)
            if (!headlines_only || fleet.quantities[figure.quantity].headline)
                shown.insert(figure.quantity);
    return shown;
}

std::set<std::string> backends_of(const Fleet& fleet, const Devices& devices) {
    std::set<std::string> backends;
    for (const QuantityId id : shown_quantities(fleet, devices))
        backends.insert(fleet.quantities[id].backend);
    return backends;
}

/// Figures that were taken in different ways never share a row.
std::vector<HeadlineRow> headline_rows(const Fleet& fleet, const Devices& devices,
                                       const std::set<std::string>& backends) {
    text::ReadingOrder order;
    for (const RunInfo& run : fleet.runs) order.learn(run.suite);
    std::map<std::string, std::vector<HeadlineRow>, hostlist::NaturalOrder> sorted;
    for (const QuantityId id : shown_quantities(fleet, devices)) {
        const Quantity& quantity = fleet.quantities[id];
        if (!backends.contains(quantity.backend)) continue;
        const text::OutlineEntry entry = {&fleet.metric_of(id), quantity.params};
        std::vector<HeadlineRow>& like = sorted[order.key_of(quantity.task, entry)];
        if (like.empty() || like.back().by_backend.contains(quantity.backend))
            like.push_back({entry});
        like.back().by_backend[quantity.backend] = id;
    }

    std::vector<text::OutlineEntry> entries;
    for (const auto& [key, like] : sorted)
        entries.insert(entries.end(), like.size(), like[0].entry);
    const std::vector<text::OutlineLabel> labels = text::outline(entries);
    std::vector<HeadlineRow> rows;
    for (auto& [key, like] : sorted)
        for (HeadlineRow& row : like) {
            row.text = labels[rows.size()];
            const Quantity& quantity = fleet.quantities[row.by_backend.begin()->second];
            if (like.size() > 1) row.text.label += " [" + text::technique_of(quantity) + "]";
            rows.push_back(std::move(row));
        }
    return rows;
}

void add_headline_row(Table& table, const HeadlineRow& row, std::vector<Text> cells) {
    if (!row.text.heading.empty()) table.add_span({row.text.heading, Style::strong});
    cells.insert(cells.begin(), "  " + row.text.label);
    table.add_row(std::move(cells));
}

/// Why a device has no figure where others have one.
Text absence_of(const Fleet& fleet, const Device& device, const Quantity& wanted) {
    for (const fleet::Shortfall& shortfall : device.shortfalls)
        for (const QuantityId id : shortfall.quantities) {
            const Quantity& lacking = fleet.quantities[id];
            if (shortfall.made_up || shortfall.status == Status::unsupported ||
                lacking.metric != wanted.metric || lacking.params != wanted.params ||
                lacking.backend != wanted.backend)
                continue;
            if (shortfall.status == Status::wrong_answer) return {"wrong", Style::bad};
            return {name_of(shortfall.status),
                    shortfall.status == Status::failed ? Style::bad : Style::warning};
        }
    return {"-", Style::faint};
}

struct DeviceColumn {
    const Device* device;
    std::string backend;
};

void add_device_row(Table& table, const Fleet& fleet, const HeadlineRow& row,
                    const std::vector<DeviceColumn>& columns) {
    const Metric& metric = *row.entry.metric;
    std::vector<Text> medians;
    std::vector<Text> tails = {{"    p99", Style::faint}};
    for (const auto& [device, backend] : columns) {
        Text& middle = medians.emplace_back();
        Text& tail = tails.emplace_back();
        const auto id = row.by_backend.find(backend);
        if (id == row.by_backend.end()) continue;
        if (const Figure* figure = find_figure(device->figures, id->second)) {
            middle = text::figure_in(figure->value, metric.unit);
            tail = {text::figure_in(figure->p99, metric.unit), Style::faint};
        } else {
            middle = absence_of(fleet, *device, fleet.quantities[id->second]);
        }
    }
    add_headline_row(table, row, std::move(medians));
    if (metric.order == SampleOrder::distribution) table.add_row(std::move(tails));
}

std::string place_of(const Fleet& fleet, const Device& device) {
    if (device.id.empty()) return fleet::label_of(fleet.node_of(device).name, {}, device.subject);
    return fmt::format("{} #{}", fleet.node_of(device).name, number_in_node(fleet, device));
}

void print_device_table(Printer& printer, const Fleet& fleet, const Devices& devices,
                        const std::set<std::string>& backends) {
    std::vector<DeviceColumn> columns;
    std::vector<Column> titles = {{}};
    for (const Device* device : devices)
        for (const std::string& backend : backends) {
            columns.push_back({device, backend});
            const std::string place = fleet.nodes.size() > 1
                                          ? place_of(fleet, *device)
                                          : fmt::format("#{}", number_in_node(fleet, *device));
            titles.push_back({devices.size() == 1 ? backend : place, Align::right});
        }
    Table table(std::move(titles));
    for (const HeadlineRow& row : headline_rows(fleet, devices, backends))
        add_device_row(table, fleet, row, columns);
    table.print(printer);
}

std::vector<Text> range_cells(const Fleet& fleet, const Devices& devices, QuantityId id) {
    std::vector<std::pair<double, const Device*>> found;
    for (const Device* device : devices)
        if (const Figure* figure = find_figure(device->figures, id))
            found.emplace_back(figure->value, device);
    std::ranges::sort(found);
    std::vector<double> values;
    values.reserve(found.size());
    for (const auto& each : found) values.push_back(each.first);

    const Metric& metric = fleet.metric_of(id);
    const double centre = quantile_of_sorted(values, 0.5);
    std::vector<Text> cells = {
        text::figure_in(centre, metric.unit), text::figure_in(values.front(), metric.unit),
        text::figure_in(values.back(), metric.unit), text::whole(values.size())};
    const auto& [worst, device] = metric.better == Better::lower ? found.back() : found.front();
    if (metric.better != Better::neither && worst != centre && centre != 0) {
        cells.emplace_back(text::signed_percent(worst / centre - 1));
        cells.emplace_back(place_of(fleet, *device));
    }
    return cells;
}

std::string through(const std::string& backend) {
    return backend.empty() || backend == host_backend ? "" : " through " + backend;
}

}  // namespace

void print_headlines_by_device(Printer& printer, const Fleet& fleet) {
    Devices devices;
    for (const Device& device : fleet.devices) devices.push_back(&device);
    const std::set<std::string> backends = backends_of(fleet, devices);
    if (devices.size() == 1 && !backends.empty()) {
        printer.heading("Medians");
        print_device_table(printer, fleet, devices, backends);
        return;
    }
    for (const std::string& backend : backends) {
        printer.heading("Medians" + through(backend));
        print_device_table(printer, fleet, devices, {backend});
    }
}

void print_headlines_by_model(Printer& printer, const Fleet& fleet,
                              const std::vector<Device>& subjects) {
    for (const auto& [kind, devices] : fleet::kinds_among(subjects))
        for (const std::string& backend : backends_of(fleet, devices)) {
            printer.heading(kind + through(backend));
            Table table(
                {{},
                 {"median", Align::right},
                 {"lowest", Align::right},
                 {"highest", Align::right},
                 {fmt::format("{}s", name_of(devices.front()->subject_kind())), Align::right},
                 {"worst", Align::right},
                 {"on"}});
            for (const HeadlineRow& row : headline_rows(fleet, devices, {backend}))
                add_headline_row(table, row,
                                 range_cells(fleet, devices, row.by_backend.at(backend)));
            table.print(printer);
        }
}

bool is_microbenchmark(const Fleet& fleet) {
    return !fleet.runs.empty() && fleet::asks_for_every_point(fleet.runs.front().suite);
}

bool shows_headlines_only(const Fleet& fleet) {
    if (is_microbenchmark(fleet)) return false;
    const auto has_one = [&](const Device& device) {
        return std::ranges::any_of(device.figures, [&](const Figure& figure) {
            return fleet.quantities[figure.quantity].headline;
        });
    };
    return std::ranges::any_of(fleet.devices, has_one) ||
           std::ranges::any_of(fleet.others, has_one);
}

}  // namespace shakedown::output
