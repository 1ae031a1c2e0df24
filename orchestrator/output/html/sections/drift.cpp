#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "orchestrator/compare/history.hpp"
#include "orchestrator/output/html/charts/bundle.hpp"
#include "orchestrator/output/html/sections/sections.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/history.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::html {
namespace {

using compare::DeviceHistory;
using compare::Drift;
using compare::History;

constexpr std::size_t slate = 6;  // the pen with the least colour

std::string latest_name(const DeviceHistory& device) {
    return device.device->id.empty() ? device.id : device.node() + " " + text::short_id(device.id);
}

/// Runs stand at equal distances, so that a retest does not hide behind its run.
Axis axis_of_runs(const History& history) {
    const std::size_t count = history.fleet.runs.size();
    const bool one_day = text::date(history.fleet.runs.front().started) ==
                         text::date(history.fleet.runs.back().started);
    std::vector<Tick> ticks;
    for (std::size_t run = 0; run < count; run += 1 + (count - 1) / 6) {
        const double started = history.fleet.runs[run].started;
        ticks.push_back({static_cast<double>(run),
                         one_day ? text::iso_time(started).substr(11, 5) : text::date(started)});
    }
    const double last = static_cast<double>(count - 1);
    return Axis::labelled(std::vector{-0.04 * last, 1.04 * last}, std::move(ticks));
}

std::vector<Mark> software_changes(const History& history, const std::string& model) {
    std::map<std::pair<std::size_t, std::string>, std::multiset<std::string>> changes;
    for (const DeviceHistory& device : history.devices)
        for (const compare::Change& change : device.changes)
            if (device.model == model &&
                (change.what == device_fact::driver || change.what == device_fact::vbios))
                changes[{device.rows[change.row].visit->run, change.what}].insert(change.to);
    std::vector<Mark> marks;
    for (const auto& [when, versions] : changes) {
        const bool alike = *versions.begin() == *versions.rbegin();
        const std::string label = heading_from(when.second) + " " +
                                  (alike ? shortened(*versions.begin(), 24) : "changed") + " on " +
                                  text::counted(versions.size(), "device");
        marks.push_back({static_cast<double>(when.first), label, {.colour = slate}});
    }
    return marks;
}

/// How far it fell, for good or for a time; 0 within its tolerance.
double depth_of(const Drift& drift) {
    return std::max(drift.notable ? drift.worse_by : 0, drift.dipped_by);
}

Trace trace_of(const DeviceHistory& device, const Drift& drift) {
    Trace trace;
    const std::vector<double> values = device.values_of(*drift.figure);
    for (std::size_t i = 0; i < values.size(); ++i)
        if (has_value(values[i]))
            trace.points.push_back(
                {static_cast<double>(device.run_at(i)), 100 * values[i] / drift.first});
    return trace;
}

/// With a marker where its drift began.
Curve own_curve(const History& history, const DeviceHistory& device, const Drift& drift, Pen pen) {
    Curve curve{.label = latest_name(device), .pen = pen};
    const std::size_t began = device.run_at(drift.began);
    for (const Spot& spot : trace_of(device, drift).points) {
        CurvePoint& point = curve.points.emplace_back(CurvePoint{spot.x, spot.y});
        if (drift.notable && spot.x == static_cast<double>(began))
            point.note =
                dotted({curve.label + " began to drift",
                        text::date(history.fleet.runs[began].started), history.folders[began]});
    }
    return curve;
}

/// The model's median and its band, and then the devices that fell furthest.
std::vector<Curve> drift_curves(const History& history, const std::string& model,
                                const fleet::Figure& like) {
    constexpr std::size_t most_named = 5;
    const auto is_like = [&](const Drift& drift) {
        return drift.figure->quantity == like.quantity && drift.figure->work == like.work;
    };
    std::vector<std::pair<const DeviceHistory*, const Drift*>> all;
    for (const DeviceHistory& device : history.devices)
        if (const auto drift = std::ranges::find_if(device.drifts, is_like);
            device.model == model && drift != device.drifts.end())
            all.emplace_back(&device, &*drift);
    std::ranges::stable_sort(all, std::greater{},
                             [](const auto& each) { return depth_of(*each.second); });

    Bundle bundle{.label = "median " + model, .pen = {.colour = slate}};
    std::vector<Curve> named;
    for (const auto& [device, drift] : all) {
        if (named.size() < most_named && depth_of(*drift) > 0)
            named.push_back(own_curve(history, *device, *drift, {.colour = named.size()}));
        else
            bundle.traces.push_back(trace_of(*device, *drift));
    }
    std::vector<Curve> curves =
        curves_from({bundle}, [](double, double percent) { return amount(percent, "%"); });
    curves.insert(curves.end(), named.begin(), named.end());
    return curves;
}

Markup drift_card(const History& history, const std::string& model, const Drift& worst) {
    const Key& key = history.key_of(worst);
    const std::string title = title_of(history.fleet.metric_of(worst.figure->quantity));
    const CurveChart chart{.description = title + " over the runs",
                           .x_title = "run",
                           .y_title = "% of its own first figure",
                           .curves = drift_curves(history, model, *worst.figure),
                           .marks = software_changes(history, model),
                           .height = 210};
    if (chart.curves.empty()) return {};
    std::vector<double> ys = chart.ys();
    ys.insert(ys.end(), {95, 105});  // so that noise looks as small as it is
    return card(title, dotted({variant_of(key), direction_of(key.better)}),
                chart.draw(axis_of_runs(history), Axis::linear(ys)));
}

/// A chart for each model and metric: that of the figure in which some device has lost most.
Markup drift_charts(const History& history) {
    constexpr std::size_t most_charts = 60;
    std::set<QuantityId> shifted;
    for (const compare::Shift& shift : history.shifts)
        for (const compare::Shift::Step& step : shift.steps) shifted.insert(step.quantity);
    const auto rank_of = [&](const Drift& drift) {
        return std::tuple(depth_of(drift), shifted.contains(drift.figure->quantity),
                          drift.worse_by);
    };
    std::map<std::pair<std::string, std::string>, Drift> worst;
    for (const DeviceHistory& device : history.devices) {
        for (const Drift& drift : device.drifts) {
            const std::string& metric = history.key_of(drift).metric;
            Drift& kept = worst.try_emplace({device.model, metric}, drift).first->second;
            if (rank_of(drift) > rank_of(kept)) kept = drift;
        }
    }
    std::vector<std::pair<std::string, Drift>> charts;
    charts.reserve(worst.size());
    for (const auto& [names, drift] : worst) charts.emplace_back(names.first, drift);
    std::ranges::stable_sort(charts, std::greater{},
                             [&](const auto& chart) { return rank_of(chart.second); });
    Markup first;
    Markup others;
    for (std::size_t i = 0; i < std::min(charts.size(), most_charts); ++i)
        (i < 4 ? first : others) += drift_card(history, charts[i].first, charts[i].second);
    Markup body = tag("div.cards", first);
    if (!others.empty()) body += fold(tag("span", "More drift charts"), tag("div.cards", others));
    return body;
}

constexpr std::size_t most_drift_rows = 500;

Markup run_cell(const History& history, std::size_t run) {
    return tag("span", tag("time", text::date(history.fleet.runs[run].started)), " ",
               tag("small", history.folders[run]));
}

Markup drift_table(const History& history) {
    const std::string noun = capitalised(text::noun_in(history));
    Table table({{noun},
                 {"Figure"},
                 {"First", Holds::figures},
                 {"Latest", Holds::figures},
                 {"Change", Holds::figures},
                 {"Began"},
                 {"What changed then"}});
    for (const DeviceHistory* device : history.worst_first()) {
        if (!device->has_drifted() || table.size() == most_drift_rows) break;
        const Drift& drift = device->drifts.front();
        const Key& key = history.key_of(drift);
        table.add_row({latest_name(*device),
                       tag("span", title_of(history.fleet.metric_of(drift.figure->quantity)),
                           tag("small", variant_of(key))),
                       amount(drift.first, key.unit), amount(drift.figure->value, key.unit),
                       worse_or_better(drift.worse_by),
                       run_cell(history, device->run_at(drift.began)),
                       text::changes_in_words(device->changes_behind(drift))});
    }
    if (table.size() == 0) return {};
    return card(noun + "s that drifted", "the worst first", table.sortable(10));
}

Markup happenings_table(const History& history) {
    const std::vector<text::Happening> all = text::happenings(history);
    if (all.empty()) return {};
    Table table({{"Run"},
                 {"What"},
                 {capitalised(text::noun_in(history)) + "s", Holds::figures},
                 {"Where"}});
    for (auto each = all.rbegin(); each != all.rend() && table.size() < most_drift_rows; ++each)
        table.add_row({run_cell(history, each->run), each->what, whole(each->count),
                       shortened(each->where, 200)});
    return card("What happened", "the latest first", table.sortable(12),
                all.size() > table.size() ? "`shakedown history` gives the earlier ones too." : "");
}

Markup folders_table(const History& history) {
    Table table({{"Started"}, {"Run"}, {"Folder"}});
    for (const std::size_t run : history.runs)
        table.add_row({text::date_and_time(history.fleet.runs[run].started),
                       history.fleet.runs[run].id, history.folders[run]});
    return fold(tag("span", "The runs and their folders"), tag("div.card", table.plain()));
}

}  // namespace

Section drift_section(const History& history) {
    const std::string followed = text::counted_among(
        history, [](const DeviceHistory& each) { return !each.drifts.empty() || each.is_gone(); });
    if (followed.empty()) return {};
    const std::string drifted = text::counted_among(history, &DeviceHistory::has_drifted);
    const std::string others = text::happenings_in_short(history);
    Markup body;
    for (const auto part : {drift_table, happenings_table, drift_charts, folders_table})
        body += part(history);
    return {"drift", "Drift",
            followed + " followed over " + text::counted(history.fleet.runs.size(), "run") + ". " +
                (drifted.empty() ? "None" : drifted) +
                " lost more than the tolerance in some figure." +
                (others.empty() ? "" : " Over the runs: " + others + "."),
            body};
}

}  // namespace shakedown::html
