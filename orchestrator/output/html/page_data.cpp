#include "orchestrator/output/html/page_data.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/output/html/charts/drawing.hpp"
#include "orchestrator/output/html/limits.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/outline.hpp"
#include "orchestrator/text/wording.hpp"

namespace shakedown::html {
namespace {

std::map<QuantityId, Range> ranges_of(const Fleet& fleet, const Kind& kind) {
    std::vector<std::vector<double>> columns(fleet.quantities.size());
    for (const std::size_t device : kind.devices)
        for (const fleet::Figure& figure : fleet.subject(device).figures)
            columns[figure.quantity].push_back(figure.value);
    std::map<QuantityId, Range> ranges;
    for (QuantityId id = 0; id < columns.size(); ++id)
        if (!columns[id].empty()) ranges.emplace(id, range_of(std::move(columns[id])));
    return ranges;
}

std::vector<Kind> kinds_of(const Fleet& fleet, SubjectKind about) {
    std::map<std::string, std::vector<std::size_t>, hostlist::NaturalOrder> members;
    for (std::size_t i = 0; i < fleet.subject_count(); ++i)
        if (const Device& part = fleet.subject(i);
            part.subject_kind() == about && (i < fleet.devices.size() || !part.figures.empty()))
            members[fleet::kind_of(part)].push_back(i);
    std::vector<Kind> kinds;
    for (auto& [name, devices] : members) {
        Kind& kind = kinds.emplace_back(Kind{.name = name, .devices = std::move(devices)});
        kind.ranges = ranges_of(fleet, kind);
    }
    std::ranges::stable_sort(kinds, {}, [&](const Kind& kind) {
        const Facts& facts = fleet.subject(kind.devices.front()).facts;
        const double generation = numeric_fact(facts, device_fact::compute_capability);
        return has_value(generation) ? generation : HUGE_VAL;
    });
    return kinds;
}

std::vector<std::size_t> commonest(const std::vector<Kind>& kinds) {
    std::vector<std::size_t> chosen(kinds.size());
    std::iota(chosen.begin(), chosen.end(), 0);
    std::ranges::stable_sort(chosen, std::greater{},
                             [&](std::size_t kind) { return kinds[kind].devices.size(); });
    chosen.resize(std::min(chosen.size(), colour_count));
    std::ranges::sort(chosen);
    return chosen;
}

/// A comparison falls back on letters for its labels, which would need a key here.
std::string short_name(const std::string& name, const compare::Comparison& models) {
    for (const compare::Section& section : models.sections)
        for (const compare::Group& group : section.groups)
            if (group.name == name && group.label.size() > 1 && group.label[0] != '#')
                return group.label;
    return name;
}

std::vector<const Metric*> metrics_in_order(const Fleet& fleet) {
    text::ReadingOrder order;
    for (const RunInfo& run : fleet.runs) order.learn(run.suite);
    std::map<std::string_view, std::string> tasks;
    for (const Quantity& quantity : fleet.quantities) tasks.emplace(quantity.metric, quantity.task);
    std::vector<const Metric*> metrics;
    metrics.reserve(fleet.metrics.size());
    for (const auto& [name, metric] : fleet.metrics) metrics.push_back(&metric);
    std::ranges::stable_sort(metrics, hostlist::NaturalOrder{}, [&](const Metric* metric) {
        return order.key_of(tasks[metric->name], {metric});
    });
    return metrics;
}

}  // namespace

PageData::PageData(const verdict::Assessment& assessed, SubjectKind parts)
    : assessment(assessed),
      fleet(assessed.fleet),
      verdict(assessed.verdict),
      about(parts),
      missing_gpus(verdict::missing_gpus(assessed)),
      device_noun(text::device_noun(fleet)),
      kinds(kinds_of(fleet, about)),
      charted(commonest(kinds)),
      metrics(metrics_in_order(fleet)),
      has_headlines_(std::ranges::any_of(fleet.quantities, &Quantity::headline)) {
    const bool of_devices = about == SubjectKind::device;
    if (of_devices && kinds.size() > 1) models = compare::compare_models(fleet);
    for (Kind& kind : kinds) kind.label = short_name(kind.name, models);
    for (const std::size_t kind : charted)
        kinds[kind].sampled = of_devices ? sample_devices(kinds[kind], assessment)
                                         : std::vector{SampledDevice{kinds[kind].devices.front()}};
    for (const Metric* metric : metrics) places_.emplace(metric->name, places_.size());
}

std::vector<PageData> PageData::other_parts() const {
    std::vector<PageData> others;
    for (const SubjectKind parts : {SubjectKind::node, SubjectKind::port, SubjectKind::group})
        if (others.emplace_back(assessment, parts).kinds.empty()) others.pop_back();
    return others;
}

const Kind& PageData::kind_of(std::size_t device) const {
    return *std::ranges::find(kinds, fleet::kind_of(fleet.subject(device)), &Kind::name);
}

std::string PageData::name_of_device(std::size_t device) const {
    return text::subject_name(verdict.of(device));
}

std::string PageData::name_of_part(std::size_t subject) const {
    const SubjectVerdict& own = verdict.of(subject);
    if (own.is_device()) return text::short_id(own.device);
    if (own.kind() == SubjectKind::node) return "whole node";
    const std::string name =
        own.kind() == SubjectKind::port ? own.subject.port : name_of_device(subject);
    return shortened(text::noun_of(own.kind()) + " " + name, 64);
}

const Deviation* PageData::worst_of(std::size_t device) const {
    for (const Deviation* deviation : worst_first(device)) {
        const Limits limits(verdict.groups[deviation->group],
                            fleet.quantities[deviation->quantity].better);
        const bool judged = limits.any() || deviation->grade != Grade::pass;
        if (judged && has_value(deviation->worse_by)) return deviation;
    }
    return nullptr;
}

std::vector<const Deviation*> PageData::worst_first(std::size_t device) const {
    std::vector<const Deviation*> deviations;
    for (const Deviation& deviation : verdict.of(device).deviations)
        deviations.push_back(&deviation);
    std::ranges::stable_sort(deviations, std::greater{}, [&](const Deviation* each) {
        const double tolerances = each->worse_by / verdict.groups[each->group].tolerance;
        return std::pair(each->grade, has_value(tolerances) ? tolerances : -HUGE_VAL);
    });
    return deviations;
}

std::string PageData::cause_of(std::size_t device) const {
    const SubjectVerdict& judged = verdict.of(device);
    if (judged.grade == Grade::pass && judged.kind() == SubjectKind::port &&
        std::ranges::count(judged.deviations, Grade::fail, &Deviation::grade) > 0)
        return "Slowed by a fault elsewhere";
    const std::string metric = judged.findings.empty() ? "" : judged.findings.front().figure.metric;
    const std::string words = text::complaint(judged, title_of(metric, fleet));
    if (judged.grade == Grade::warn && !judged.findings.empty() &&
        judged.findings.front().is_waived())
        return "Waived: " + words;
    const bool is_name = fleet.metrics.contains(metric) && words.starts_with(metric);
    return is_name ? words : capitalised(words);
}

std::vector<QuantityId> PageData::quantities_of(const std::string& metric) const {
    const auto found = std::ranges::equal_range(fleet.quantities, metric, {}, &Key::metric);
    std::vector<QuantityId> ids(found.size());
    std::iota(ids.begin(), ids.end(), found.begin() - fleet.quantities.begin());
    return ids;
}

bool PageData::is_headline(QuantityId quantity) const {
    return fleet.quantities[quantity].headline || !has_headlines_;
}

}  // namespace shakedown::html
