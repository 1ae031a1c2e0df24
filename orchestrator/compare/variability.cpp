#include "orchestrator/compare/variability.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "model/by_name.hpp"
#include "model/params.hpp"
#include "orchestrator/text/outline.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::compare {
namespace {

constexpr const char* p99_suffix = ".p99";
constexpr const char* max_suffix = ".max";
constexpr const char* jitter_suffix = ".jitter";
constexpr const char* fall_suffix = ".fall";
constexpr const char* fall_unit = "times";
constexpr auto derived_suffixes = words(p99_suffix, max_suffix, fall_suffix);

bool is_jitter(const Metric& metric) {
    return metric.name.ends_with(jitter_suffix) && !metric.axis.empty();
}

Metric tail_metric(Metric metric, const char* suffix, const char* title) {
    metric.name += suffix;
    metric.title += title;
    metric.order = SampleOrder::repeats;
    return metric;
}

Metric fall_metric(const Metric& jitter) {
    return {.name = jitter.name + fall_suffix,
            .title = "Fall of jitter as kernels grow",
            .unit = fall_unit,
            .side = jitter.side};
}

Result derived(Result result, const char* suffix, double value) {
    result.metric += suffix;
    result.judged = false;
    result.summary = {.n = 1, .median = value};
    result.samples.clear();
    return result;
}

/// The points of one curve, by their place on its axis.
using JitterCurve = std::map<double, const Result*>;

void add_fall(std::vector<Result>& results, const JitterCurve& curve, const std::string& axis,
              bool headline) {
    const Result& first = *curve.begin()->second;
    const Result& last = *curve.rbegin()->second;
    if (curve.size() < 2 || !(last.value() > 0)) return;
    Result& fall = results.emplace_back(derived(first, fall_suffix, first.value() / last.value()));
    Params params = split_params(first.params);
    params[axis] += ".." + split_params(last.params)[axis];
    fall.params = join_params(params);
    fall.unit = fall_unit;
    fall.better = Better::neither;  // it is steep too where short kernels jitter much
    fall.headline = headline;
}

}  // namespace

void add_variability(NodeReport& report) {
    const std::vector<Metric> measured = report.metrics;
    const ByName metrics(measured);
    for (const Metric& metric : measured) {
        if (is_jitter(metric)) report.metrics.push_back(fall_metric(metric));
        if (metric.order != SampleOrder::distribution) continue;
        report.metrics.push_back(tail_metric(metric, p99_suffix, ", 99th percentile"));
        report.metrics.push_back(tail_metric(metric, max_suffix, ", the slowest"));
    }

    std::vector<Result> more;
    std::map<std::vector<std::string>, JitterCurve> curves;
    for (const Result& result : report.results) {
        const Metric* metric = metrics.find(result.metric);
        if (metric == nullptr || result.status != Status::ok ||
            subject_kind(result) != SubjectKind::device)
            continue;
        for (const auto& [suffix, value] :
             {std::pair{p99_suffix, result.summary.p99}, {max_suffix, result.summary.max}})
            if (metric->order == SampleOrder::distribution && result.summary.n > 1 &&
                std::isfinite(value))
                more.push_back(derived(result, suffix, value));
        if (!is_jitter(*metric)) continue;
        if (const double place = numeric_fact(split_params(result.params), metric->axis);
            has_value(place))
            curves[{result.metric, result.device, result.backend,
                    text::other_params(result.params, metric->axis)}][place] = &result;
    }
    // As the only headline it would hide all that was measured.
    const bool has_headlines = std::ranges::any_of(report.results, &Result::headline);
    for (const auto& [whose, curve] : curves)
        add_fall(more, curve, metrics.find(whose[0])->axis, has_headlines);
    std::ranges::move(more, std::back_inserter(report.results));
}

std::vector<std::string> variability_of(std::string_view metric) {
    return text::each_of(derived_suffixes, [metric](std::string_view suffix) {
        return std::string(metric).append(suffix);
    });
}

double least_clear_variability(std::string_view metric, bool both_have_spreads) {
    if (both_have_spreads || metric.ends_with(p99_suffix)) return 0.1;
    // Between healthy H100s a maximum differs by up to 2x, and a jitter by 20x.
    return metric.ends_with(max_suffix) ? 1 : std::numeric_limits<double>::max();
}

bool is_variability(std::string_view metric) {
    return metric.ends_with(jitter_suffix) || !derived_from(metric).empty();
}

std::string_view derived_from(std::string_view metric) {
    for (const std::string_view suffix : derived_suffixes)
        if (metric.ends_with(suffix)) return metric.substr(0, metric.size() - suffix.size());
    return {};
}

}  // namespace shakedown::compare
