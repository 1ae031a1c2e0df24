#include "orchestrator/output/html/metric_charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "orchestrator/output/html/charts/bars.hpp"
#include "orchestrator/output/html/charts/lanes.hpp"
#include "orchestrator/output/html/components.hpp"
#include "orchestrator/output/html/panels.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::html {
namespace {

using Form = MetricChart::Form;

/// Those of the model's most typical device; null unless they are what the metric says they are.
const std::vector<double>* typical_samples(const PageData& page, const Line& line) {
    const SampledDevice& typical = page.kinds[line.kind].sampled.front();
    const auto found = typical.samples.find(line.first());
    if (found == typical.samples.end() || found->second.size() < 2) return nullptr;
    if (page.fleet.metric_of(line.first()).order != SampleOrder::by_unit) return &found->second;
    // A back end that cannot choose the SM gives plain repeats under the same metric.
    const double sms =
        numeric_fact(page.fleet.subject(typical.device).facts, device_fact::sm_count);
    return sms == static_cast<double>(found->second.size()) ? &found->second : nullptr;
}

/// A model's SMs are mapped once, through its first back end: another may number them differently.
std::vector<Line> with_samples(const PageData& page, const Metric& metric,
                               std::vector<Line> lines) {
    std::erase_if(lines, [&](const Line& line) {
        return !typical_samples(page, line) ||
               (metric.order == SampleOrder::by_unit && !line.leads);
    });
    return lines;
}

/// Draws the panels of one metric.
class Charter {
public:
    Charter(const PageData& page, const Metric& metric) : page_(page), metric_(metric) {}

    void add_curves(const Panel& panel);
    void add_series(const Panel& panel);
    void add_tails(const Panel& panel);
    void add_unit_maps(const Panel& panel);
    void add_bars(const Panel& panel);

    std::vector<MetricChart> charts;

private:
    void add(Form form, const Panel& panel, std::string_view view, const Markup& drawing,
             std::string_view note = {});
    bool is_first_marked() const;
    std::string on_axis(double place) const;
    std::vector<Mark> marks_for(const Panel& panel) const;
    Pen solid_pen(const Line& line) const;
    std::vector<Lane> lanes_of(const Panel& panel) const;
    std::string whose_samples(const Panel& panel) const;

    const PageData& page_;
    const Metric& metric_;
    bool has_samples_ = false;  // a chart has shown them, and bars would repeat it
};

void Charter::add(Form form, const Panel& panel, std::string_view view, const Markup& drawing,
                  std::string_view note) {
    const bool names_kind = page_.about != SubjectKind::device && page_.kinds.size() == 1;
    const std::string subtitle = dotted({view, names_kind ? page_.kinds.front().name : "",
                                         panel.common, direction_of(metric_.better)});
    const bool headline = (panel.headline && !is_twin(page_, metric_)) || is_first_marked();
    const std::string footnote = dotted({metric_.name, panel.methods, note});
    charts.push_back({form, headline, card(title_of(metric_), subtitle, drawing, footnote)});
}

/// Headline figures are read off the first curve that bears their marks, so it stands with them.
bool Charter::is_first_marked() const {
    return !metric_.marks.empty() &&
           *std::ranges::find(page_.metrics, metric_.marks, &Metric::marks) == &metric_;
}

std::string Charter::on_axis(double place) const {
    return variant_name(fmt::format("{}={}", metric_.axis, place), "");
}

/// Each model's marks, from the first back end that has some: more would hide the curves.
std::vector<Mark> Charter::marks_for(const Panel& panel) const {
    const auto marking = page_.fleet.metrics.find(metric_.marks);
    if (marking == page_.fleet.metrics.end()) return {};
    std::vector<Mark> marks;
    const std::vector<Line> places = lines_of(page_, marking->second);
    for (const Line& line : panel.lines) {
        for (const Line& place : places) {
            if (!place.leads || place.kind != line.kind || place.backend != line.backend) continue;
            const double x = page_.kinds[place.kind].ranges.at(place.first()).median;
            const std::string label = place.variant + " " + amount(x, place.unit);
            const auto is_same = [&](const Mark& mark) { return mark.label == label; };
            if (std::ranges::none_of(marks, is_same))
                marks.push_back({x, label, {.colour = line.pen.colour}});
        }
    }
    return marks;
}

void Charter::add_curves(const Panel& panel) {
    std::vector<Bundle> bundles;
    for (const Line& line : panel.lines) {
        Bundle& bundle = bundles.emplace_back(Bundle{line.label, line.pen});
        for (const std::size_t device : page_.kinds[line.kind].devices) {
            Trace& trace = bundle.traces.emplace_back(trace_of(page_, device, metric_.side));
            for (const auto& [x, id] : line.points)
                if (const auto* figure = find_figure(page_.fleet.subject(device).figures, id))
                    trace.points.push_back({x, figure->value});
        }
    }
    const std::string& unit = panel.lines.front().unit;
    const auto note = [&](double x, double y) { return on_axis(x) + ": " + amount(y, unit); };
    const std::string view = "by " + axis_name(metric_.axis);
    const CurveChart chart{.description = title_of(metric_) + " " + view,
                           .x_title = axis_name(metric_.axis),
                           .y_title = unit_name(unit),
                           .curves = curves_from(bundles, note),
                           .marks = marks_for(panel)};
    const Axis x = Axis::for_sweep(chart.xs(), metric_.log_axis, names_bytes(metric_.axis));
    add(chart.marks.empty() ? Form::curves : Form::layout, panel, view,
        chart.draw(x, Axis::for_figures(chart.ys())));
}

void Charter::add_series(const Panel& panel) {
    constexpr std::size_t most_steps = 200;
    std::vector<Bundle> bundles;
    for (const Line& line : panel.lines) {
        Bundle& bundle = bundles.emplace_back(Bundle{line.label, line.pen});
        for (const SampledDevice& one : page_.kinds[line.kind].sampled) {
            const auto found = one.samples.find(line.first());
            if (found == one.samples.end()) continue;
            const std::vector<double>& samples = found->second;
            Trace& trace = bundle.traces.emplace_back(trace_of(page_, one.device, metric_.side));
            trace.picked = one.picked;
            for (std::size_t i = 0; i < samples.size(); i += 1 + samples.size() / most_steps)
                trace.points.push_back({static_cast<double>(i + 1), samples[i]});
        }
    }
    const CurveChart chart{.description = title_of(metric_) + " over time",
                           .x_title = "equal steps of time",
                           .y_title = unit_name(panel.lines.front().unit),
                           .curves = curves_from(bundles),
                           .height = 200};
    if (chart.curves.empty()) return;
    has_samples_ = true;
    add(Form::in_time, panel, "over time",
        chart.draw(Axis::for_sweep(chart.xs(), false, false), Axis::for_figures(chart.ys())));
}

/// Bars and lanes name their variant beside them, so colour is free for the model or the back end.
Pen Charter::solid_pen(const Line& line) const {
    return {.colour = page_.kinds.size() > 1 ? line.pen.colour : line.pen.dash};
}

std::vector<Lane> Charter::lanes_of(const Panel& panel) const {
    std::vector<Lane> lanes;
    lanes.reserve(panel.lines.size());
    for (const Line& line : panel.lines)
        lanes.push_back({line.label, solid_pen(line), *typical_samples(page_, line)});
    return lanes;
}

std::string Charter::whose_samples(const Panel& panel) const {
    if (page_.fleet.devices.size() == 1) return "";
    std::vector<std::string> names;
    for (const Line& line : panel.lines) {
        const std::string name =
            page_.name_of_device(page_.kinds[line.kind].sampled.front().device);
        if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    }
    return "samples of " + text::in_words(names);
}

void Charter::add_tails(const Panel& panel) {
    has_samples_ = true;
    const std::vector<Lane> lanes = lanes_of(panel);
    const std::string& unit = panel.lines.front().unit;
    add(Form::samples, panel, "distribution, with counts on a log scale", draw_tails(lanes, unit),
        whose_samples(panel));
    add(Form::samples, panel, "in the order taken", draw_sequences(lanes, unit),
        whose_samples(panel));
    // Their rows are read across, so the two share a row of the page.
    const Markup sequences = charts.back().card;
    charts.pop_back();
    charts.back().card = tag("div.cards.across", charts.back().card, sequences);
}

void Charter::add_unit_maps(const Panel& panel) {
    has_samples_ = true;
    const bool has_variants = panel.lines.front().params != panel.lines.back().params;
    add(has_variants ? Form::layout : Form::small, panel,
        "a cell for each SM, shaded from least to greatest",
        draw_unit_maps(lanes_of(panel), panel.lines.front().unit), whose_samples(panel));
}

void Charter::add_bars(const Panel& panel) {
    std::vector<Bar> bars;
    bars.reserve(panel.lines.size());
    for (const Line& line : panel.lines) {
        bars.push_back({line.label == line.source ? "" : line.variant, line.source, solid_pen(line),
                        page_.kinds[line.kind].ranges.at(line.first())});
    }
    // A single bar says no more than its tile, and zeros no more than the verdict.
    const bool says_little = bars.size() == 1 || std::ranges::all_of(bars, [](const Bar& bar) {
                                 return bar.range.max == 0;
                             });
    if (bars.size() == 1 && has_samples_ && page_.fleet.devices.size() == 1) return;
    add(Form::small, panel, "", draw_bars(bars, panel.lines.front().unit));
    if (says_little || (has_samples_ && metric_.order != SampleOrder::by_unit))
        charts.back().headline = false;
}

}  // namespace

bool is_twin(const PageData& page, const Metric& metric) {
    const std::string parent = metric.name.substr(0, metric.name.rfind('.'));
    return parent != metric.name &&
           std::ranges::any_of(page.quantities_of(parent), [&](QuantityId id) {
               const Quantity& quantity = page.fleet.quantities[id];
               return quantity.headline && quantity.unit != metric.unit;
           });
}

Trace trace_of(const PageData& page, std::size_t device, Side side) {
    const SubjectVerdict& verdict = page.verdict.of(device);
    const auto misses_on_the_host = [&](const Deviation& deviation) {
        return deviation.grade != Grade::pass &&
               page.fleet.metric_of(deviation.quantity).side == Side::host;
    };
    const bool suspect = side == Side::host
                             ? std::ranges::any_of(verdict.deviations, misses_on_the_host)
                             : verdict.grade == Grade::fail || verdict.grade == Grade::warn;
    if (!suspect) return {};
    return {.name = dotted({page.kinds.size() > 1 ? page.kind_of(device).label : "",
                            page.name_of_device(device)})};
}

std::vector<MetricChart> charts_of(const PageData& page, const Metric& metric) {
    std::vector<Line> sweeps;
    std::vector<Line> singles;
    for (Line& line : lines_of(page, metric))
        (line.points.size() > 1 ? sweeps : singles).push_back(std::move(line));

    const std::size_t kinds = std::max<std::size_t>(page.kinds.size(), 1);
    const std::size_t variants_of_curves = kinds > 1 ? 1 : 4;
    const std::size_t variants_of_lanes = std::max<std::size_t>(8 / kinds, 2);
    constexpr std::size_t variants_of_bars = 16;

    Charter charter(page, metric);
    for (const Panel& panel : panels_of(page, sweeps, variants_of_curves))
        charter.add_curves(panel);
    if (metric.order == SampleOrder::series)
        for (const Panel& panel : panels_of(page, singles, variants_of_curves))
            charter.add_series(panel);
    for (const Panel& panel :
         panels_of(page, with_samples(page, metric, singles), variants_of_lanes)) {
        if (metric.order == SampleOrder::distribution) charter.add_tails(panel);
        if (metric.order == SampleOrder::by_unit) charter.add_unit_maps(panel);
    }
    add_points_of_sweeps(singles, sweeps, page);
    // One model's bars are few, and a headline gains from having the others beside it.
    if (kinds == 1 && std::ranges::any_of(singles, &Line::headline))
        for (Line& line : singles) line.headline = true;
    for (const Panel& panel : panels_of(page, std::move(singles), variants_of_bars))
        charter.add_bars(panel);
    return std::move(charter.charts);
}

}  // namespace shakedown::html
