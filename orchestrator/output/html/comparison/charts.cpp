#include <algorithm>
#include <map>
#include <set>

#include "model/params.hpp"
#include "orchestrator/compare/variability.hpp"
#include "orchestrator/output/comparison_words.hpp"
#include "orchestrator/output/html/charts/bars.hpp"
#include "orchestrator/output/html/charts/curves.hpp"
#include "orchestrator/output/html/charts/lanes.hpp"
#include "orchestrator/output/html/comparison/parts.hpp"
#include "orchestrator/output/html/components.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/store/errors.hpp"
#include "orchestrator/store/report_file.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/outline.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::html {
namespace {

/// The first page has a place for one chart of each topic, in this order.
enum class Topic { levels, distribution, rates, jitter, other };

struct TopicChart {
    Topic topic = Topic::other;
    std::size_t weight = 0;  // the greatest of its topic gets the place
    Markup card;
};

/// Those of the device whose figure is nearest to the cell's median. None for an imported one.
std::vector<double> samples_behind(const compare::Cell& cell) try {
    const fleet::Device& device = *cell.typical.device;
    const std::string& file = device.visit_of(*cell.typical.figure).report;
    if (file.empty()) return {};
    const Key& key = *cell.quantity;
    const auto is_of_metric = [&](const store::ResultGlance& row) {
        return row.metric == key.metric;
    };
    NodeReport report = store::read_report(
        file, {.results = is_of_metric, .samples = is_of_metric, .readings = false});
    for (Result& result : report.results)
        if (result.device == device.id && result.params == key.params &&
            result.backend == key.backend && result.subject == device.subject)
            return std::move(result.samples);
    return {};
} catch (const store::DamagedFile&) {
    return {};  // the reservations name it
}

/// It names the device, whose figures are not the medians in the table.
std::string lane_label(const compare::Group& group, const compare::Cell& cell) {
    if (cell.devices == 1) return group.label;
    const fleet::Device& device = *cell.typical.device;
    return group.label + ": " +
           fleet::label_of(cell.typical.fleet->node_of(device).name, text::short_id(device.id),
                           device.subject);
}

double place_on_axis(const compare::Row& row) {
    return numeric_fact(split_params(row.params), row.metric.axis);
}

/// Sets of rows that have the same key, in the order in which they were first met.
std::vector<ComparedRows> rows_by(const ComparedRows& rows, const auto& key_of) {
    std::map<std::string, std::size_t> places;
    std::vector<ComparedRows> sets;
    for (const compare::Row* row : rows) {
        const std::string key = key_of(*row);
        if (key.empty()) continue;
        const auto [place, is_new] = places.try_emplace(key, sets.size());
        if (is_new) sets.emplace_back();
        sets[place->second].push_back(row);
    }
    return sets;
}

class Overlays {
public:
    explicit Overlays(const compare::Answer& answer)
        : answer_(answer),
          groups_(answer.section->groups),
          rows_(rows_to_draw(*answer.section, answer.backend)) {}

    std::vector<TopicChart> draw() && {
        const auto curve_key = [](const compare::Row& row) -> std::string {
            if (!has_value(place_on_axis(row))) return {};
            return text::join(
                {row.metric.name, row.metric.unit, text::other_params(row.params, row.metric.axis)},
                "\t");
        };
        const auto rate_key = [](const compare::Row& row) -> std::string {
            if (!row.headline || row.metric.better != Better::higher) return {};
            return std::string(family_of(row.metric.name)) + "\t" + row.metric.unit;
        };
        for (const ComparedRows& points : rows_by(rows_, curve_key))
            if (points.size() > 1) add_curves(points);
        for (const compare::Row* row : rows_)
            if (row->metric.order == SampleOrder::distribution) add_distributions(*row);
        for (const ComparedRows& rates : rows_by(rows_, rate_key)) add_rates(rates);
        return std::move(charts_);
    }

private:
    /// What the rows share, and in what their groups are not alike.
    std::string subtitle(const ComparedRows& rows, const std::string& params) const {
        std::set<std::string> marks;
        for (const compare::Row* row : rows) marks.insert(output::marks_of(*row));
        marks.erase("");
        return dotted({backend_name(answer_.backend), variant_name(params, answer_.backend),
                       direction_of(rows.front()->metric.better),
                       text::join({marks.begin(), marks.end()}, "; ")});
    }

    /// Where each group's caches end. The labels of more than two groups would hide the curves.
    std::vector<Mark> marks_on(const Metric& metric) const {
        std::vector<Mark> marks;
        for (const compare::Row* row : rows_) {
            if (row->metric.name != metric.marks || groups_.size() > 2) continue;
            for (std::size_t i = 0; i < groups_.size(); ++i) {
                if (!row->cells[i].is_compared()) continue;
                const double x = row->cells[i].median;
                const std::string label =
                    variant_name(row->params, row->backend) + " " + amount(x, row->metric.unit);
                if (std::ranges::count(marks, label, &Mark::label) == 0)
                    marks.push_back({x, label, {.colour = i}});
            }
        }
        return marks;
    }

    Curve curve_of(std::size_t group, const ComparedRows& points) const {
        Curve curve{.label = groups_[group].label, .pen = {.colour = group}};
        for (const compare::Row* row : points) {
            const compare::Cell& cell = row->cells[group];
            if (!cell.is_compared()) continue;
            const double margin = cell.devices > 1 ? cell.spread * cell.median : no_value;
            curve.points.push_back({place_on_axis(*row), cell.median, cell.median - margin,
                                    cell.median + margin,
                                    variant_name(row->params, row->backend) + ": " +
                                        amount(cell.median, row->metric.unit)});
        }
        std::ranges::stable_sort(curve.points, {}, &CurvePoint::x);
        return curve;
    }

    void add_curves(const ComparedRows& points) {
        const Metric& metric = points.front()->metric;
        CurveChart chart{.description = title_of(metric) + " by " + axis_name(metric.axis),
                         .x_title = axis_name(metric.axis),
                         .y_title = unit_name(metric.unit),
                         .marks = marks_on(metric),
                         .height = 230};
        for (std::size_t i = 0; i < groups_.size(); ++i)
            if (Curve curve = curve_of(i, points); !curve.points.empty())
                chart.curves.push_back(std::move(curve));
        const bool has_fall = std::ranges::any_of(rows_, [&](const compare::Row* row) {
            return compare::derived_from(row->metric.name) == metric.name;
        });
        const Topic unmarked = has_fall ? Topic::jitter : Topic::other;
        const Axis x = Axis::for_sweep(chart.xs(), metric.log_axis, names_bytes(metric.axis));
        charts_.push_back(
            {metric.marks.empty() ? unmarked : Topic::levels, points.size(),
             card(title_of(metric),
                  subtitle(points, text::other_params(points.front()->params, metric.axis)),
                  chart.draw(x, Axis::for_figures(chart.ys())))});
    }

    void add_distributions(const compare::Row& row) {
        std::vector<Lane> lanes;
        for (std::size_t i = 0; i < groups_.size(); ++i) {
            if (!row.cells[i].is_compared()) continue;
            if (std::vector<double> samples = samples_behind(row.cells[i]); samples.size() > 1)
                lanes.push_back(
                    {lane_label(groups_[i], row.cells[i]), {.colour = i}, std::move(samples)});
        }
        if (lanes.empty()) return;
        const bool is_in_answer = std::ranges::count(answer_.rows, &row) > 0;
        charts_.push_back(
            {Topic::distribution, is_in_answer ? 1U : 0U,
             card(title_of(row.metric), subtitle({&row}, row.params),
                  draw_tails(lanes, row.metric.unit),
                  "Every sample of one typical device of each group; counts on a log scale")});
    }

    void add_rates(const ComparedRows& rates) {
        const Metric& first = rates.front()->metric;
        const std::vector<ComparedRows> metrics =
            rows_by(rates, [](const compare::Row& row) { return row.metric.name; });
        std::vector<Bar> bars;
        for (const ComparedRows& own : metrics) {
            const std::string shared =
                text::shared_params(text::each_of(own, &compare::Row::params));
            for (const compare::Row* row : own) {
                // `histogram`, where the title says `Atomic`.
                const std::string& name = row->metric.name;
                const std::string label =
                    dotted({metrics.size() > 1 ? name.substr(name.find('.') + 1) : "",
                            variant_name(text::other_params(row->params, shared), row->backend)});
                add_bars(bars, label, *row);
            }
        }
        const std::string title =
            metrics.size() > 1 ? heading_from(family_of(first.name)) + " rates" : title_of(first);
        charts_.push_back(
            {Topic::rates, metrics.size(),
             card(title, subtitle(rates, ""), draw_bars(bars, first.unit, Scale::by_label),
                  rates.size() > 1 ? "Each variant on its own scale" : "")});
    }

    void add_bars(std::vector<Bar>& bars, const std::string& label, const compare::Row& row) const {
        for (std::size_t i = 0; i < groups_.size(); ++i)
            if (row.cells[i].is_compared())
                bars.push_back(
                    {label, groups_[i].label, {.colour = i}, range_of({row.cells[i].median})});
    }

    const compare::Answer& answer_;
    const std::vector<compare::Group>& groups_;
    ComparedRows rows_;
    std::vector<TopicChart> charts_;
};

}  // namespace

ComparisonCharts comparison_charts(const compare::Answer& answer) {
    // Distributions and rates grow with the groups, until a sheet that holds them is illegible.
    const bool has_room = answer.section->groups.size() <= 4;
    const std::size_t places = has_room ? 4 : 2;
    constexpr std::size_t most_charts = 60;
    if (answer.section->groups.size() > compare::most_groups_side_by_side) return {};
    std::vector<TopicChart> all = Overlays(answer).draw();
    ComparisonCharts charts;
    for (const Topic topic : {Topic::levels, Topic::distribution, Topic::rates, Topic::jitter}) {
        if (!has_room && (topic == Topic::distribution || topic == Topic::rates)) continue;
        const auto best = std::ranges::max_element(all, {}, [&](const TopicChart& chart) {
            return std::pair(chart.topic == topic, chart.weight);
        });
        if (best == all.end() || best->topic != topic) continue;
        charts.leading.push_back(std::move(best->card));
        all.erase(best);
    }
    all.resize(std::min(all.size(), most_charts));
    for (TopicChart& chart : all)
        (charts.leading.size() < places ? charts.leading : charts.others)
            .push_back(std::move(chart.card));
    return charts;
}

}  // namespace shakedown::html
