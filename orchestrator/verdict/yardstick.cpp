#include "orchestrator/verdict/yardstick.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "kernels/hardware_limits.hpp"
#include "orchestrator/fabric/diagnosis.hpp"

namespace shakedown::verdict {
namespace {

/// A busy host costs transfers in both directions most: healthy H100s have lain 46% apart.
double unsupported_margin(double slowest, const Quantity& quantity, const Rules& rules) {
    const bool is_both_ways = kernels::bound_of(quantity.metric, quantity.params,
                                                quantity.method) == kernels::Bound::link_both_ways;
    const double wider = is_both_ways ? 4.0 / 3 : 1;
    return wider * beyond_any_host(slowest / wider, quantity.better, rules);
}

/// One sick end of four spoils half the pairs, and so their median. But it spoils no other end's
/// best link. So the ends whose best is out of line have no say in what is usual.
Scale scale_of_links(const std::vector<const Link*>& links, Better better, double tolerance,
                     const Rules& rules) {
    std::unordered_map<std::uint32_t, double> best;
    for (const Link* link : links) {
        if (link->from == link->to) continue;  // a matrix's diagonal is every end's best
        for (const std::uint32_t end : {link->from, link->to})
            if (double& known = best.try_emplace(end, link->value).first->second;
                worse_by(link->value, known, better) < 0)
                known = link->value;
    }
    std::vector<double> values;
    values.reserve(links.size());
    for (const auto& [end, value] : best) values.push_back(value);
    const Scale bests = scale_of(values);
    const Margins margins = margins_among_peers(bests, better, tolerance, rules);
    std::erase_if(best, [&](const auto& end) {
        return margins.grade(worse_by(end.second, bests.centre, better)) != Grade::fail;
    });

    values.clear();
    for (const Link* link : links)
        if (!best.contains(link->from) && !best.contains(link->to)) values.push_back(link->value);
    Scale scale = scale_of(std::move(values));
    scale.size = links.size();
    return scale;
}

/// Half the ports of a few nodes may be slow, but no fault makes one fast. So the better half tells
/// where they lie and how they scatter.
Scale scale_of_bests(std::vector<double> values, Better better) {
    Scale scale{values.size(), fabric::usual_of(values, better)};
    std::erase_if(values, [&](double value) { return worse_by(value, scale.centre, better) > 0; });
    for (double& value : values) value = std::abs(value - scale.centre);
    scale.spread = mad_to_sigma * median(std::move(values));
    return scale;
}

Scale scale_of_members(const Members& members, Better better, double tolerance,
                       const Rules& rules) {
    if (!members.links.empty()) return scale_of_links(members.links, better, tolerance, rules);
    return members.are_bests() ? scale_of_bests(members.each(&Figure::value), better)
                               : scale_of(members.each(&Figure::value));
}

}  // namespace

void Members::add(const Fleet& fleet, const Device& owner, std::size_t device,
                  const Figure& figure) {
    example = &owner;
    if (devices.empty() || devices.back() != device) {
        devices.push_back(device);
        figures.emplace_back();
        visits.emplace_back();
    }
    figures.back() = &figure;
    visits.back() = &owner.visit_of(figure);
    const std::size_t run = visits.back()->run;
    measured = fleet.runs[run].origin != Origin::imported;
    latest_run = std::max(latest_run, run);
}

Yardstick YardstickMaker::make(PeerGroup group, const Members& members) {
    const Metric& metric = fleet_.metric_of(group.quantity);
    group.tolerance = rules_.tolerance_of(metric);
    group.set_by_host =
        metric.side == Side::host && members.links.empty() && !members.example->id.empty();
    Yardstick yardstick{.group = std::move(group),
                        .has_binding_tolerance = rules_.names_tolerance_of(metric)};
    set_by_peers(yardstick, members);
    if (!baseline_.references.empty()) find_reference(yardstick);
    if (yardstick.reference != nullptr) set_by_baseline(yardstick);
    set_by_limits(yardstick, *members.visits.back());
    if (members.links.empty()) call_witnesses(yardstick, members);
    return yardstick;
}

void YardstickMaker::note_unused_references() {
    std::set<std::string> kinds;
    for (std::size_t i = 0; i < fleet_.subject_count(); ++i)
        kinds.insert(kind_of(fleet_.subject(i)));
    for (const Reference& reference : baseline_.references)
        if (!met_.contains(&reference) &&
            std::ranges::any_of(kinds, [&](const auto& kind) { return reference.is_for(kind); }))
            notes_[{Topic::only_in_baseline, reference.kind}].names.insert(reference.metric);
}

void YardstickMaker::note(const PeerGroup& group, Note what) {
    what.kind = group.kind;
    notes_[what].names.insert(fleet_.quantities[group.quantity].metric);
}

void YardstickMaker::set_by_peers(Yardstick& yardstick, const Members& members) {
    PeerGroup& group = yardstick.group;
    const Better better = fleet_.quantities[group.quantity].better;
    const Metric& metric = fleet_.metric_of(group.quantity);
    const Scale values = scale_of_members(members, better, group.tolerance, rules_);
    group.size = values.size;
    group.centre = values.centre;
    group.spread = values.spread;
    if (!members.judged()) return;

    yardstick.among_peers =
        margins_among_peers(values, better, group.tolerance, rules_, members.are_bests());
    if (members.example->type == DeviceType::cpu) {
        yardstick.among_peers.fail = no_value;
    } else if (members.links.empty() && !members.example->id.empty()) {
        split_in_two(yardstick, members);
        if (group.set_by_host) allow_for_hosts(yardstick, members);
    }
    group.fail_at = group.set_by_host && yardstick.split
                        ? worsened(yardstick.split->groups.slower.centre,
                                   yardstick.split->among_slower.fails_at(), better)
                        : worsened(group.centre, yardstick.among_peers.fails_at(), better);
    note_fast_minority(yardstick, members);
    // Not by the metric's order, which is the latest run's word: a soak makes a series of any.
    if (std::ranges::any_of(members.figures, [](const Figure* each) { return each->fall > 0; }) ||
        metric.order == SampleOrder::series)
        yardstick.falls = scale_of(members.each(&Figure::fall));
    if (metric.order == SampleOrder::distribution) {
        yardstick.means = scale_of(members.each(&Figure::mean));
        yardstick.tails = scale_of(members.each(&Figure::p99));
    }
    if (group.size < rules_.min_group)
        note(group,
             {.topic = Topic::small_group,
              .of = members.links.empty() ? members.example->subject_kind() : SubjectKind::pair,
              .found = group.size,
              .expected = rules_.min_group});
}

void YardstickMaker::split_in_two(Yardstick& yardstick, const Members& members) {
    PeerGroup& group = yardstick.group;
    const Better better = fleet_.quantities[group.quantity].better;
    const auto groups =
        two_groups_in(members.each(&Figure::value), better, group.tolerance, rules_);
    if (!groups) return;
    const auto& [faster, slower] = *groups;
    // A few slow hosts are no kind of host.
    if (group.set_by_host && (slower.size < rules_.min_group || 10 * slower.size < group.size))
        return;
    yardstick.split = {*groups, margins_among_peers(slower, better, group.tolerance, rules_),
                       group.centre, yardstick.among_peers, members.works.size() == 1};
    yardstick.among_peers = group.set_by_host
                                ? margins_among_peers(faster, better, group.tolerance, rules_)
                                : margins_between(*groups, group.tolerance, rules_);
    group.centre = faster.centre;
    group.spread = faster.spread;
    group.border = groups->border();
    if (group.set_by_host) note(group, {Topic::host_groups});
}

void YardstickMaker::allow_for_hosts(Yardstick& yardstick, const Members& members) const {
    if (yardstick.has_binding_tolerance || !has_value(yardstick.among_peers.fail)) return;
    const Quantity& quantity = fleet_.quantities[yardstick.group.quantity];
    const Better better = quantity.better;
    std::set<std::string_view> hosts;
    for (const Visit* visit : members.visits) hosts.insert(visit->node);
    const double slowest =
        slowest_of(members.each(&Figure::value), hosts.size(), yardstick.group.centre, better);
    yardstick.among_peers.fail_unsupported = unsupported_margin(slowest, quantity, rules_);
    if (yardstick.split && has_value(yardstick.split->among_slower.fail))
        yardstick.split->among_slower.fail_unsupported = yardstick.among_peers.fail_unsupported;
}

/// Where they are too few to be a group, this is the only sign of a majority that is slow.
void YardstickMaker::note_fast_minority(const Yardstick& yardstick, const Members& members) {
    if (!has_value(yardstick.among_peers.fail)) return;
    const PeerGroup& group = yardstick.group;
    const Quantity& quantity = fleet_.quantities[group.quantity];
    const double far = std::max(yardstick.among_peers.fail, 2 * group.tolerance);
    if (std::ranges::any_of(members.figures, [&](const Figure* figure) {
            return worse_by(figure->value, group.centre, quantity.better) <= -far;
        }))
        note(group, {Topic::fast_minority});
}

void YardstickMaker::find_reference(Yardstick& yardstick) {
    const PeerGroup& group = yardstick.group;
    const Quantity& quantity = fleet_.quantities[group.quantity];
    std::string_view obstacle;
    for (const Reference* reference : references_.about(quantity)) {
        if (!reference->is_for(group.kind)) continue;
        met_.insert(reference);
        obstacle = quantity.better == Better::neither ? "direction"
                                                      : reference->obstacle(quantity, group.cpu);
        // The model's own name comes before a glob.
        if (obstacle.empty() &&
            (yardstick.reference == nullptr ||
             (yardstick.reference->kind != group.kind && reference->kind == group.kind)))
            yardstick.reference = reference;
    }
    if (yardstick.reference != nullptr || (obstacle.empty() && !has_peers(quantity))) return;
    note(group, {.topic = obstacle.empty() ? Topic::not_in_baseline : Topic::unlike_baseline,
                 .name = std::string(obstacle)});
}

/// Among a few devices, one figure of many agrees closely by chance. The model's other device-side
/// figures tell how far they really scatter.
double YardstickMaker::spread_behind(const Reference& reference, const PeerGroup& group) {
    constexpr std::size_t enough_devices = 32;
    if (group.set_by_host || reference.devices >= enough_devices || !has_value(reference.spread))
        return reference.spread;
    const auto [usual, is_new] = usual_spreads_.try_emplace(reference.kind);
    if (is_new) {
        std::vector<double> spreads;
        for (const Reference& other : baseline_.references)
            if (const auto metric = fleet_.metrics.find(other.metric);
                other.kind == reference.kind && metric != fleet_.metrics.end() &&
                metric->second.side == Side::device)
                spreads.push_back(other.spread);
        usual->second = scale_of(std::move(spreads)).centre;
    }
    return std::max(reference.spread, std::fmin(usual->second, group.tolerance / rules_.distance));
}

void YardstickMaker::set_by_baseline(Yardstick& yardstick) {
    PeerGroup& group = yardstick.group;
    const Reference& reference = *yardstick.reference;
    const Better better = fleet_.quantities[group.quantity].better;
    const double tolerance = has_value(reference.tolerance) ? reference.tolerance : group.tolerance;
    Margins& margins = yardstick.from_baseline;
    yardstick.from_itself = binding_margins(0, tolerance, rules_);
    // A value that no devices stand behind is somebody's demand.
    if (has_value(reference.tolerance) || yardstick.has_binding_tolerance ||
        reference.devices == 0) {
        margins = binding_margins(reference.spread, tolerance, rules_);
        if (margins.warn > margins.fail) note(group, {Topic::wide_baseline});
    } else {
        margins = margins_from_baseline(spread_behind(reference, group), reference.devices, better,
                                        tolerance, rules_);
        if (group.set_by_host) {
            const Quantity& quantity = fleet_.quantities[group.quantity];
            const double gross = unsupported_margin(no_value, quantity, rules_);
            const double unsupported = std::min(
                gross,
                std::max(margins.fail, unsupported_margin(reference.slowest, quantity, rules_)));
            margins = {std::fmin(margins.warn, tolerance), tolerance, unsupported};
            yardstick.from_itself = {tolerance, tolerance, gross};
        } else if (margins.fail > tolerance) {
            note(group, {Topic::widened_baseline});
        }
    }
    group.baseline = reference.value;
    group.baseline_fail_at = worsened(reference.value, margins.fails_at(), better);
    if (const auto facts = baseline_.facts.find(reference.kind); facts != baseline_.facts.end())
        yardstick.witnesses.add_baseline(facts->second);
}

void YardstickMaker::set_by_limits(Yardstick& yardstick, const Visit& example) const {
    PeerGroup& group = yardstick.group;
    for (const Limit& limit : rules_.limits) {
        if (!limit.applies_to(fleet_.quantities[group.quantity]) || !limit.applies_to(example))
            continue;
        yardstick.limits.push_back(&limit);
        group.min = std::fmax(group.min, limit.min);
        group.max = std::fmin(group.max, limit.max);
    }
}

/// Those between half the tolerance and the whole say nothing either way.
void YardstickMaker::call_witnesses(Yardstick& yardstick, const Members& members) const {
    const PeerGroup& group = yardstick.group;
    const Better better = fleet_.quantities[group.quantity].better;
    for (std::size_t i = 0; i < members.figures.size(); ++i) {
        const double value = members.figures[i]->value;
        const double worse = std::fmax(worse_by(value, group.centre, better),
                                       worse_by(value, group.baseline, better));
        if (worse >= group.tolerance || value < group.min || value > group.max)
            yardstick.witnesses.add(*members.visits[i], true);
        else if (worse < group.tolerance / 2)
            yardstick.witnesses.add(*members.visits[i], false);
    }
}

}  // namespace shakedown::verdict
