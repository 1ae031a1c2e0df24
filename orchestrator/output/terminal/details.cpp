#include "orchestrator/output/terminal/details.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "model/by_name.hpp"
#include "model/params.hpp"
#include "orchestrator/fleet/selection.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/store/report_file.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/outline.hpp"
#include "orchestrator/text/plot.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::output {
namespace {

using Results = std::vector<const Result*>;

Metric description_of(const ByName<Metric>& metrics, const Result& result) {
    const Metric* found = metrics.find(result.metric);
    Metric metric = found != nullptr ? *found : Metric{result.metric, result.metric};
    metric.unit = result.unit;
    metric.better = result.better;
    return metric;
}

std::vector<Text> statistics_cells(const Result& result, bool with_p999) {
    if (result.status != Status::ok) {
        const Style trouble =
            exit_status_of(result.status) == ExitStatus::failed ? Style::bad : Style::warning;
        return {{name_of(result.status),
                 result.status == Status::unsupported ? Style::faint : trouble}};
    }
    const Summary& summary = result.summary;
    std::vector<Text> cells = {text::figure_in(summary.median, result.unit),
                               text::percent(summary.precision), text::whole(summary.n),
                               text::figure_in(summary.mean, result.unit),
                               text::figure_in(summary.p99, result.unit)};
    if (with_p999) cells.emplace_back(text::figure_in(summary.p999, result.unit));
    cells.emplace_back(text::figure_in(summary.max, result.unit));
    return cells;
}

/// The metric's own axis where the results differ in it, or else the first number in which they do.
std::string swept_parameter(const Metric& metric, const Results& results) {
    std::map<std::string, std::set<double>> values;
    for (const Result* result : results)
        for (const auto& [name, text] : split_params(result->params))
            if (const double value = store::position_of(*result, name); has_value(value))
                values[name].insert(value);
    std::erase_if(values, [](const auto& each) { return each.second.size() < 2; });
    if (values.empty()) return {};
    return values.contains(metric.axis) ? metric.axis : values.begin()->first;
}

void draw_sweep(Printer& printer, const Metric& metric, const Results& results) {
    const std::string axis = swept_parameter(metric, results);
    std::map<std::string, text::Series, hostlist::NaturalOrder> by_params;
    for (const Result* result : results)
        if (const double at = store::position_of(*result, axis); has_value(at))
            by_params[text::other_params(result->params, axis)].points.emplace_back(
                at, result->value());
    std::vector<text::Series> series;
    for (auto& [params, each] : by_params) {
        std::ranges::sort(each.points);
        each.label = text::readable_params(params);
        series.push_back(std::move(each));
    }
    const bool in_bytes = axis.ends_with("bytes");
    const std::string unit = text::unit_and_direction(metric);
    text::draw_curves(
        printer, series,
        {axis, in_bytes ? "bytes" : "", axis == metric.axis ? metric.log_axis : in_bytes},
        {text::with_reason(
             label_of(fleet::Key{.metric = metric.name, .backend = results.front()->backend}),
             unit),
         metric.unit});
}

/// A sweep as a curve, and each distribution as a histogram.
void draw_like_results(Printer& printer, const Metric& metric, Results results) {
    std::erase_if(results, [](const Result* result) {
        return result->status != Status::ok || !std::isfinite(result->value());
    });
    if (results.empty()) return;
    draw_sweep(printer, metric, results);
    if (metric.order != SampleOrder::distribution) return;
    for (const Result* result : results) {
        if (result->samples.size() < 2) continue;
        printer.gap();
        printer.paragraph(
            {fmt::format("{}: {}",
                         label_of(fleet::Key{metric.name, result->params, result->backend}),
                         text::counted(result->samples.size(), "sample")),
             Style::faint},
            2);
        text::draw_histogram(printer, result->samples, metric.unit);
    }
}

void print_like_results(Printer& printer, const Metric& metric, const Results& results) {
    std::vector<text::OutlineEntry> entries;
    std::vector<std::string> details;
    bool with_p999 = false;
    for (const Result* result : results) {
        entries.push_back({&metric, result->params});
        if (result->status == Status::ok) details.push_back(result->details);
        with_p999 |= has_value(result->summary.p999);
    }
    const std::vector<text::OutlineLabel> labels = text::outline(entries);
    const std::string shared = text::shared_params(details);

    std::vector<Column> columns = {{}};
    for (const std::string title : {"median", "precision", "n", "mean", "p99", "p99.9", "max"})
        if (with_p999 || title != "p99.9") columns.push_back({title, Align::right});
    columns.emplace_back();
    Table table(std::move(columns));
    for (std::size_t i = 0; i < results.size(); ++i) {
        std::vector<Text> cells = statistics_cells(*results[i], with_p999);
        const Subject& to = results[i]->subject;
        const std::string receiver =
            to.peer_node.empty() ? "" : "to " + fleet::label_of(to.peer_node, to.peer, {}) + "  ";
        cells.insert(cells.begin(), "  " + receiver + labels[i].label);
        if (results[i]->status == Status::ok)
            cells.emplace_back(
                text::readable_params(text::other_params(results[i]->details, shared)),
                Style::faint);
        table.add_row(std::move(cells));
    }

    const Result& first = *results.front();
    printer.heading(labels.front().heading);
    const std::string technique = text::technique_of(first);
    printer.paragraph(
        {fmt::format("{}{}{}{}{}", first.backend, first.backend.empty() ? "" : ", ", technique,
                     shared.empty() ? "" : "; ", text::readable_params(shared)),
         Style::faint});
    table.print(printer);
    if (printer.is_terminal()) draw_like_results(printer, metric, results);
}

/// Passes on each set of one subject's results that are of one metric, and were taken in one way.
void for_each_like(Printer& printer, const NodeReport& report, const Results& own,
                   const auto& print) {
    const ByName metrics(report.metrics);
    text::ReadingOrder order;
    order.learn(report.run.suite);
    using Sorted = std::multimap<std::string, const Result*, hostlist::NaturalOrder>;
    std::map<std::string, Sorted, hostlist::NaturalOrder> tables;
    for (const Result* each : own) {
        const Result& result = *each;
        const Metric metric = description_of(metrics, result);
        const std::string table = fmt::format("{}\t{}\t{}", order.key_of(result.task, {&metric}),
                                              result.backend, text::technique_of(result));
        tables[table].emplace(order.key_of(result.task, {&metric, result.params}), &result);
    }
    for (const auto& [table, sorted] : tables) {
        Results results;
        for (const auto& [key, result] : sorted) results.push_back(result);
        print(printer, description_of(metrics, *results.front()), results);
    }
}

}  // namespace

void print_details(Printer& printer, const NodeReport& report) {
    std::map<std::pair<std::size_t, Subject>, Results> subjects;
    for (const Result& result : report.results) {
        // Such pairs have a matrix.
        if (!result.device.empty() && result.subject.peer_node == report.node.name) continue;
        const auto device = std::ranges::find(report.devices, result.device, &DeviceRecord::id);
        // All that one end sends shares a table.
        const Subject sender{.port = result.subject.port, .members = result.subject.members};
        subjects[{device - report.devices.begin(), sender}].push_back(&result);
    }
    for (const auto& [key, own] : subjects) {
        const auto& [place, subject] = key;
        if (place < report.devices.size() && subject == Subject{}) {
            const DeviceRecord& device = report.devices[place];
            printer.heading(fmt::format("== {}  {}  {}{}", report.node.name, device.id,
                                        device.model,
                                        device.type == DeviceType::cpu ? " (CPU)" : ""));
        } else {
            printer.heading("== " +
                            fleet::label_of(report.node.name, own.front()->device, subject));
        }
        for_each_like(printer, report, own, print_like_results);
    }
}

void draw_charts(Printer& printer, const NodeReport& report, const std::string& device,
                 std::string heading) {
    Results own;
    for (const Result& result : report.results)
        if (result.device == device && result.subject == Subject{}) own.push_back(&result);
    for_each_like(
        printer, report, own, [&](Printer& to, const Metric& metric, const Results& like) {
            if (metric.order != SampleOrder::distribution && swept_parameter(metric, like).empty())
                return;
            if (!heading.empty()) to.heading(std::exchange(heading, {}));
            draw_like_results(to, metric, like);
        });
}

NodeReport read_for_details(const Printer& printer, const std::string& file,
                            const std::vector<std::string>& patterns) {
    store::ReadOptions options{.results =
                                   [&](const store::ResultGlance& row) {
                                       return fleet::any_selects(patterns, row.metric) ||
                                              fleet::any_selects(patterns, row.task);
                                   },
                               .readings = false};
    NodeReport report = store::read_report(file, options);
    std::set<std::string, std::less<>> drawn;
    for (const Metric& metric : report.metrics)
        if (metric.order == SampleOrder::distribution) drawn.insert(metric.name);
    if (!printer.is_terminal() || drawn.empty()) return report;
    options.samples = [&](const store::ResultGlance& row) { return drawn.contains(row.metric); };
    try {
        return store::read_report(file, options);
    } catch (const InputError&) {
        return report;  // the summary names the damaged file
    }
}

}  // namespace shakedown::output
