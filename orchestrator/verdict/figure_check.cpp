#include "orchestrator/verdict/figure_check.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace shakedown::verdict {
namespace {

/// The strictest for each clause, since a waiver of one clause must leave the others.
std::map<std::string, double> bounds_missed(const std::vector<const Limit*>& limits, double value) {
    std::map<std::string, double> bounds;
    for (const Limit* limit : limits) {
        if (!limit->is_missed_by(value)) continue;
        const double bound = value < limit->min ? limit->min : limit->max;
        double& kept = bounds.try_emplace(limit->name, bound).first->second;
        if (std::abs(bound - value) > std::abs(kept - value)) kept = bound;
    }
    return bounds;
}

}  // namespace

FigureCheck::Reading FigureCheck::read(Against against, double value, double reference,
                                       const Margins& margins, bool supported) const {
    const auto grade = [&](double figure, bool with_support) {
        return margins.grade(worse_by(figure, reference, key_.better), with_support);
    };
    // Peers were measured in one site at one time, so a miss that repeats is no busy host. A
    // baseline may be of other hosts, so there a retest only upholds a failure.
    supported |=
        known_.has_cause || grade(known_.replaced, against == Against::peers) == Grade::fail;
    return {against, reference, margins, grade(value, supported)};
}

bool FigureCheck::is_of_slower_group(double value) const {
    return worse_by(value, group_.border, key_.better) > 0;
}

bool FigureCheck::fails_among_all(double value) const {
    const Split& split = *yardstick_.split;
    return read(Against::peers, value, split.centre_of_all, split.among_all).grade == Grade::fail;
}

FigureCheck::Reading FigureCheck::by_peers(double value) const {
    Reading reading = read(Against::peers, value, group_.centre, yardstick_.among_peers);
    if (!is_of_slower_group(value)) return reading;
    const Split& split = *yardstick_.split;
    const Reading among_its_own =
        read(Against::peers, value, split.groups.slower.centre, split.among_slower);
    if (group_.set_by_host) return among_its_own;
    if (among_its_own.grade == Grade::fail) return reading;
    // Chips differ in what they make of the same power.
    if (known_.power_capped || (!split.of_one_work && !fails_among_all(value)))
        reading.grade = std::min(reading.grade, Grade::warn);
    return reading;
}

FigureCheck::Reading FigureCheck::by_baseline(double value) const {
    const bool of_itself = has_value(known_.own);
    const double reference = of_itself ? known_.own : group_.baseline;
    const bool left_the_healthy =
        by_hardware(value).grade != Grade::pass && reference >= known_.hardware->healthy;
    return read(Against::baseline, value, reference,
                of_itself ? yardstick_.from_itself : yardstick_.from_baseline, left_the_healthy);
}

FigureCheck::Reading FigureCheck::by_hardware(double value) const {
    if (!known_.hardware || rules_.hardware == Severity::off) return {Against::hardware};
    const HardwareLimit& limit = *known_.hardware;
    const double least = yardstick_.has_binding_tolerance ? group_.tolerance : 0;
    const double far = std::max(rules_.hardware_fail, least);
    Margins margins{.warn = far};
    if (limit.can_fail && !limit.of_link) margins = {std::min(rules_.hardware_warn, far), far};
    if (limit.can_fail && limit.of_link) margins.fail = std::max(rules_.gross_loss, far);
    const Grade grade = margins.grade(worse_by(value, limit.healthy, key_.better));
    return {Against::hardware, limit.healthy, margins,
            std::min(grade, rules_.hardware == Severity::fail ? Grade::fail : Grade::warn)};
}

FigureCheck::Reading FigureCheck::hardest(double value) const {
    Reading hardest = by_peers(value);
    if (const Reading other = by_baseline(value);
        !has_value(yardstick_.among_peers.warn) || other.grade > hardest.grade)
        hardest = other;
    const Reading hardware = by_hardware(value);
    return hardware.grade > hardest.grade ? hardware : hardest;
}

Finding FigureCheck::finding_of(const Reading& reading, double value) const {
    const bool of_peers = reading.against == Against::peers;
    Finding finding{of_peers ? rule::peers : rule::baseline,
                    reading.grade,
                    reading.against,
                    "",
                    key_,
                    value,
                    reading.reference};
    if (reading.against == Against::hardware) {
        finding.rule = rule::hardware;
        finding.reference = known_.hardware->value;
        finding.detail = BelowHardware{reading.reference / finding.reference};
        return finding;
    }
    OffReference detail{.of_itself = !of_peers && has_value(known_.own)};
    const bool by_faster_group = of_peers && yardstick_.split && !group_.set_by_host;
    if (by_faster_group && !fails_among_all(value)) finding.rule = rule::two_groups;
    if (by_faster_group && is_of_slower_group(value)) {
        const auto& [faster, slower] = yardstick_.split->groups;
        detail.group = {slower.size, faster.size,
                        known_.power_capped && reading.grade == Grade::warn};
    } else if (reading.grade == Grade::warn) {
        detail.fails_at = reading.margins.fails_at();
        detail.set_by_host = reading.margins.fail_unsupported > reading.margins.fail;
        detail.widened = of_peers && !detail.set_by_host && detail.fails_at > group_.tolerance;
    }
    finding.detail = detail;
    return finding;
}

std::vector<Finding> FigureCheck::findings_for(double value) const {
    std::vector<Finding> findings;
    const auto add = [&](const Reading& reading) {
        if (reading.grade != Grade::pass) findings.push_back(finding_of(reading, value));
    };
    add(by_peers(value));
    add(by_baseline(value));
    for (const auto& [clause, bound] : bounds_missed(yardstick_.limits, value))
        findings.push_back({.rule = rule::limit,
                            .against = Against::limit,
                            .figure = key_,
                            .value = value,
                            .reference = bound,
                            .detail = OffReference{},
                            .clause = clause});
    add(by_hardware(value));
    return findings;
}

Grade FigureCheck::grade_of(double value) const {
    if (value < group_.min || value > group_.max) return Grade::fail;
    return hardest(value).grade;
}

std::optional<Finding> FigureCheck::noisy_tail(const Figure& figure) const {
    // The slower of two kinds of host has a slower tail too.
    if (is_of_slower_group(figure.value)) return std::nullopt;
    for (const bool of_mean : {false, true}) {
        const double value = of_mean ? figure.mean : figure.p99;
        const Scale& peers = of_mean ? yardstick_.means : yardstick_.tails;
        const Margins margins = margins_among_peers(peers, key_.better, rules_.tail, rules_);
        if (margins.grade(worse_by(value, peers.centre, key_.better)) == Grade::fail)
            return Finding{.rule = rule::noisy_tail,
                           .level = Grade::warn,
                           .against = Against::peers,
                           .figure = key_,
                           .value = value,
                           .reference = peers.centre,
                           .detail = NoisyTail{of_mean}};
    }
    return std::nullopt;
}

std::optional<Finding> FigureCheck::falling(const Figure& figure, const Strain* strain) const {
    const double threshold = std::max(rules_.falling_load, group_.tolerance);
    if (yardstick_.falls.size == 0 || figure.fall < threshold) return std::nullopt;
    const bool compared = yardstick_.falls.size >= rules_.min_group;
    const double usual = compared ? std::max(yardstick_.falls.centre, 0.0) : 0;
    const bool beyond_peers = figure.fall - usual >= threshold;
    const bool capped = strain != nullptr && strain->power_capped_s > 0;
    if (capped && !(compared && beyond_peers)) return std::nullopt;

    const Grade level =
        std::min(beyond_peers ? Grade::fail : Grade::warn, rules_.ceiling_of(rule::falling_load));
    if (level == Grade::pass) return std::nullopt;
    Finding finding{.rule = rule::falling_load,
                    .level = level,
                    .figure = key_,
                    .value = figure.fall * 100.0,
                    .reference = usual * 100,
                    .detail = Fall{compared}};
    finding.figure.unit = "%";
    return finding;
}

}  // namespace shakedown::verdict
