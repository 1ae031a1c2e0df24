#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "orchestrator/output/comparison_formats.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/history.hpp"
#include "orchestrator/text/origin.hpp"
#include "orchestrator/text/wording.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::output {
namespace {

/// Up to so many devices each get a timeline; of more, only so many that drifted do.
constexpr std::size_t most_timelines = 12;

/// Of more devices than this, the list has those that drifted, or at least the worst few.
constexpr std::size_t most_listed = 40;
constexpr std::size_t worst_few = 10;

/// A longer timeline beside others keeps only the runs that tell something.
constexpr std::size_t most_plain_rows = 12;

/// Several runs may share a day.
std::string run_number(std::size_t run) {
    return std::to_string(run + 1);
}

std::string run_and_folder(const compare::History& history, std::size_t run) {
    const std::string& folder = history.folders[run];
    return fmt::format("run {}, {}{}{}", run_number(run),
                       text::date(history.fleet.runs[run].started), folder.empty() ? "" : ", ",
                       folder);
}

void print_overview(Printer& printer, const compare::History& history) {
    const std::string all = text::counted_among(history, [](const auto&) { return true; });
    const std::string drifted = text::counted_among(history, &compare::DeviceHistory::has_drifted);
    const std::string first = text::date(history.fleet.runs[history.runs.front()].started);
    const std::string last = text::date(history.fleet.runs[history.runs.back()].started);
    printer.heading(fmt::format("{} in {}, {}", all.empty() ? "No device" : all,
                                text::counted(history.runs.size(), "run"),
                                first == last ? first : first + " to " + last));
    if (std::ranges::all_of(history.devices,
                            [](const auto& device) { return device.drifts.empty(); }))
        printer.paragraph("No figure was taken twice in the same way, so no drift can show.");
    else if (drifted.empty())
        printer.paragraph({"No " + text::noun_in(history) + " has drifted.", Style::good});
    else
        printer.paragraph(
            {drifted + " drifted: a figure is now worse than at first by more than its tolerance.",
             Style::warning});
    if (const std::string others = text::happenings_in_short(history); !others.empty())
        printer.paragraph({"Over the runs: " + others + ".", Style::warning});
    if (const std::string warning = text::origin_warning(history.fleet.runs); !warning.empty())
        printer.paragraph({warning, Style::warning});
}

void print_happenings(Printer& printer, const compare::History& history) {
    std::optional<std::size_t> run;
    for (const text::Happening& each : text::happenings(history)) {
        if (!run) printer.heading("What happened");
        if (std::exchange(run, each.run) != each.run)
            printer.item("  ", run_and_folder(history, each.run));
        const std::string whom =
            each.count > 2 ? text::counted(each.count, text::noun_of(each.of)) + " on " : "";
        printer.item("    - ", {whom + each.where + ": " + each.what,
                                each.is_trouble ? Style::warning : Style::plain});
    }
}

void print_folders(Printer& printer, const compare::History& history) {
    Table table({{"run", Align::right}, {"started"}, {"folder"}}, 2);
    for (const std::size_t run : history.runs)
        if (!history.folders[run].empty())
            table.add_row({run_number(run), text::date_and_time(history.fleet.runs[run].started),
                           history.folders[run]});
    if (table.empty()) return;
    printer.heading("The runs");
    table.print(printer);
}

void print_new_techniques(Printer& printer, const compare::History& history) {
    using Point = std::tuple<std::string_view, std::string_view, std::string_view>;
    std::map<Point, const Figure*> firsts;
    std::set<std::string> metrics;
    for (const compare::DeviceHistory& device : history.devices)
        for (const Figure* figure : device.figures) {
            const fleet::Key& key = history.fleet.quantities[figure->quantity];
            const Figure* first =
                firsts.try_emplace({key.metric, key.params, key.backend}, figure).first->second;
            if (first->quantity != figure->quantity || first->work != figure->work)
                metrics.insert(key.metric);
        }
    if (metrics.empty()) return;
    printer.gap();
    printer.paragraph(
        fmt::format("The method, timer, mode or settings of {} are not the same in all runs. Only "
                    "figures that were taken in the same way are compared.",
                    text::in_words({metrics.begin(), metrics.end()}, 3)));
}

std::string events_at(const compare::DeviceHistory& device, std::size_t row) {
    std::vector<std::string> events;
    if (device.has_drifted() && device.drifts.front().began == row)
        events.emplace_back("drift began");
    for (const compare::Change& change : device.changes_in(row, row))
        events.push_back(change.is_move() ? "moved" : "new " + change.what);
    events.insert(events.end(), device.rows[row].faults.begin(), device.rows[row].faults.end());
    for (const compare::Dip& dip : device.dips)
        if (row == dip.began || row == dip.recovered)
            events.emplace_back(row == dip.began ? "dip" : "recovered");
    for (const compare::Vanishing& vanishing : device.vanishings)
        if (vanishing.last_seen == row) events.emplace_back("then vanished");
    return text::join(events, ", ");
}

std::string drift_in_words(const compare::History& history, const compare::DeviceHistory& device) {
    const compare::Drift& worst = device.drifts.front();
    std::string text =
        fmt::format("{} is {} than at first", text::readable_label(history.key_of(worst)),
                    text::loss_in_words(worst.worse_by));
    if (!worst.notable) return "Within its tolerances. At worst, " + text + ".";
    if (const auto others = std::ranges::count_if(device.drifts, &compare::Drift::notable) - 1;
        others > 0)
        text += fmt::format("; {} drifted too", text::counted(others, "other figure"));
    const std::string changes = text::changes_in_words(device.changes_behind(worst));
    return fmt::format("{}. It began in {}. What changed then: {}.", text,
                       run_and_folder(history, device.run_at(worst.began)),
                       changes.empty() ? "nothing that is recorded" : changes);
}

/// The figure that has drifted most, or else the one that dipped most.
const compare::Drift* most_telling(const compare::DeviceHistory& device) {
    if (device.drifts.empty()) return nullptr;
    if (device.has_drifted()) return &device.drifts.front();
    return &*std::ranges::max_element(device.drifts, {}, &compare::Drift::dipped_by);
}

void print_timeline(Printer& printer, const compare::History& history,
                    const compare::DeviceHistory& device) {
    printer.heading(fmt::format("{}  {}{}", device.id, device.model,
                                device.serial == unavailable ? "" : ", serial " + device.serial));
    const compare::Drift* shown = most_telling(device);
    const compare::Drift drift = shown != nullptr ? *shown : compare::Drift{};
    std::string unit;
    std::vector<double> values(device.rows.size(), no_value);
    if (shown != nullptr) {
        unit = history.key_of(drift).unit;
        values = device.values_of(*drift.figure);
        printer.paragraph(
            {drift_in_words(history, device), drift.notable ? Style::warning : Style::plain}, 2);
        if (shown != &device.drifts.front())
            printer.paragraph(
                "The figures below are of " + text::readable_label(history.key_of(drift)) + ".", 2);
    }

    Table table({{"run", Align::right},
                 {"date"},
                 {"node"},
                 {"driver"},
                 {"VBIOS"},
                 {unit, Align::right},
                 {"", Align::right},
                 {}},
                2);
    const auto known = [](const std::string& value) { return value == unavailable ? "-" : value; };
    const bool in_full = history.devices.size() == 1 || device.rows.size() <= most_plain_rows;
    for (std::size_t i = 0; i < device.rows.size(); ++i) {
        const fleet::Visit& visit = *device.rows[i].visit;
        const std::string events = events_at(device, i);
        if (!in_full && events.empty() && i != 0 && i != drift.last_good &&
            i + 1 != device.rows.size())
            continue;
        const bool has_moved = has_value(values[i]) && values[i] != drift.first;
        table.add_row(
            {run_number(visit.run),
             text::date(history.run_of(device.rows[i]).started),
             visit.node,
             known(visit.driver),
             known(visit.vbios),
             shown != nullptr ? text::figure_in(values[i], unit) : "",
             has_moved ? text::signed_percent(compare::change_since(drift.first, values[i])) : "",
             {events, Style::warning}});
    }
    table.print(printer);
}

using Devices = std::vector<const compare::DeviceHistory*>;

std::string standing_of(const compare::DeviceHistory& device) {
    std::vector<std::string> words;
    if (device.has_drifted())
        words.push_back("drifted from run " +
                        run_number(device.run_at(device.drifts.front().began)));
    if (device.is_gone()) words.emplace_back("vanished");
    return text::join(words, ", ");
}

void print_device_list(Printer& printer, const compare::History& history, Devices devices) {
    const bool all = devices.size() <= most_listed;
    if (!all) {
        const std::size_t drifted =
            std::ranges::count_if(devices, &compare::DeviceHistory::has_drifted);
        devices.resize(std::max(drifted, worst_few));
        std::erase_if(devices,
                      [](const compare::DeviceHistory* device) { return device->drifts.empty(); });
    }
    if (devices.empty()) return;

    const std::string noun = text::noun_in(history);
    Table table({{"node"},
                 {noun},
                 {"runs", Align::right},
                 {"last seen"},
                 {"at worst", Align::right},
                 {"in"},
                 {}},
                2);
    for (const compare::DeviceHistory* device : devices) {
        const compare::Drift* worst = device->drifts.empty() ? nullptr : &device->drifts.front();
        table.add_row({device->node(),
                       text::short_id(device->id),
                       std::to_string(device->rows.size()),
                       text::date(history.run_of(device->rows.back()).started),
                       worst == nullptr ? "-" : text::loss_in_words(worst->worse_by),
                       worst == nullptr ? "" : history.key_of(*worst).metric,
                       {standing_of(*device), Style::warning}});
    }
    printer.heading(all ? "Every " + noun + " (--device gives one run by run)"
                        : "The worst " + noun +
                              "s (--device gives one run by run, --format csv all)");
    table.print(printer);
}

}  // namespace

void print_history(Printer& printer, const compare::History& history) {
    if (history.runs.empty()) return printer.paragraph("No report could be read.");
    print_overview(printer, history);
    print_happenings(printer, history);
    print_new_techniques(printer, history);

    const bool few = history.devices.size() <= most_timelines;
    const Devices devices = history.worst_first();
    for (std::size_t i = 0; i < std::min(devices.size(), most_timelines); ++i)
        if (few || devices[i]->has_drifted()) print_timeline(printer, history, *devices[i]);
    if (!few) print_device_list(printer, history, devices);
    print_folders(printer, history);
}

}  // namespace shakedown::output
