#include <algorithm>

#include "model/units.hpp"
#include "orchestrator/verdict/causes.hpp"
#include "orchestrator/verdict/checks.hpp"
#include "orchestrator/verdict/figure_check.hpp"
#include "orchestrator/verdict/host_causes.hpp"

namespace shakedown::verdict {
namespace {

using Stands = OffReference::Stands;

struct Ranked {
    Finding finding;
    QuantityId quantity = 0;
    double size = 0;  // as a share
};

double size_of(const Finding& finding) {
    if (finding.rule == rule::noisy_tail) return 0;
    if (finding.rule == rule::falling_load) return finding.value / 100;
    return std::abs((finding.value - finding.reference) / finding.reference);
}

/// The worst figure speaks for all that one cause has spoilt against one kind of reference.
std::vector<Finding> folded(std::vector<Ranked> ranked) {
    std::ranges::stable_sort(ranked, std::greater{},
                             [](const Ranked& r) { return std::pair(r.finding.level, r.size); });
    std::vector<Finding> findings;
    for (Ranked& next : ranked) {
        const auto leader = std::ranges::find_if(findings, [&](const Finding& known) {
            return known.cause.is_known && known.cause == next.finding.cause &&
                   known.against == next.finding.against && known.clause == next.finding.clause &&
                   (known.rule == rule::two_groups) == (next.finding.rule == rule::two_groups);
        });
        if (leader == findings.end())
            findings.push_back(std::move(next.finding));
        else
            leader->also.push_back(next.quantity);
    }
    return findings;
}

/// Judges one subject's own figures, one by one.
class PerformanceCheck {
public:
    PerformanceCheck(std::size_t device, const Peers& peers, const Context& context)
        : index_(device),
          device_(context.fleet.subject(device)),
          peers_(peers),
          context_(context) {}

    void judge(const Peers::Placed& standing) {
        const Figure& figure = *standing.figure;
        if (figure.of_links)  // see check_links
            return add_deviation(standing, check_for(standing), Grade::pass);
        if (is_placeholder(figure)) return;
        if (judge_as_alone(standing)) return;
        const std::vector<const Figure*> replaced = device_.replaced_by(figure);
        const Figure* last = replaced.empty() ? nullptr : replaced.back();
        const FigureCheck check = check_for(standing);
        Grade grade = hold(standing, last, why_it_stands(figure));
        if (grade == Grade::pass)
            if (const auto tail = check.noisy_tail(figure)) record(*tail, standing);
        const std::optional<Finding> fall = fall_of(figure, check);
        if (fall) record(*fall, standing);
        if (last == nullptr) return;

        for (const Peers::Placed& earlier : peers_.left_behind(index_, figure))
            if (grade != Grade::fail && still_fails(earlier, standing))
                grade =
                    hold(earlier, nullptr, Stands::until_cleared, device_.visit_of(figure).node);

        const FigureCheck then =
            check_for({last, peers_.group_of(index_, *last).value_or(standing.group)});
        if (grade != Grade::fail) note_cleared(then.findings_for(last->value), *last, figure.value);
        if (!fall || fall->level != Grade::fail)
            if (const auto earlier = fall_of(*last, then))
                note_cleared({*earlier}, *last, std::max(figure.fall * 100.0, 0.0));
    }

    Performance finish() && {
        performance_.findings = folded(std::move(findings_));
        performance_.cleared = folded(std::move(cleared_));
        return std::move(performance_);
    }

private:
    FigureCheck check_for(const Peers::Placed& placed, const Figure* replaced = nullptr) const {
        const Figure& figure = *placed.figure;
        const Key& key = context_.fleet.quantities[figure.quantity];
        const Yardstick& yardstick = peers_.yardsticks()[placed.group];
        Circumstances known{.hardware = context_.hardware.of(device_, figure),
                            .replaced = replaced != nullptr ? replaced->value : no_value,
                            .power_capped = yardstick.split && is_capped_rate(figure)};
        if (yardstick.reference != nullptr)
            if (const auto own = yardstick.reference->own.find(device_.id);
                own != yardstick.reference->own.end())
                known.own = own->second;
        if (yardstick.group.set_by_host &&
            FigureCheck(key, yardstick, context_.rules, known).grade_of(figure.value) ==
                Grade::warn)
            known.has_cause = is_fault(likely_cause(device_, figure, yardstick, context_).cause);
        return {key, yardstick, context_.rules, known};
    }

    /// Where the driver does not say, a load that is held is taken to reach the power limit.
    bool is_capped_rate(const Figure& figure) const {
        const Metric& metric = context_.fleet.metric_of(figure.quantity);
        const Strain* strain = strain_behind(device_, figure, context_.fleet);
        if (metric.better != Better::higher || strain == nullptr) return false;
        return has_value(strain->power_capped_s) ? is_power_capped(*strain)
                                                 : metric.order == SampleOrder::series;
    }

    /// `import` marks such a row now, but older imports hold it as a figure.
    bool is_placeholder(const Figure& figure) {
        const Key& key = context_.fleet.quantities[figure.quantity];
        if (figure.value > 0 || !figure.judged || !is_time_unit(key.unit) ||
            run_of(figure).origin != Origin::imported)
            return false;
        performance_.lacks.push_back({.topic = Topic::no_time, .figure = key});
        return true;
    }

    /// Where GPUs share an uplink by design, what one does alone takes the place of a failure.
    bool judge_as_alone(const Peers::Placed& standing) {
        const Figure& figure = *standing.figure;
        if (context_.hardware.on_its_uplink(device_, figure) < 2) return false;
        const FigureCheck check = check_for(standing);
        if (!check.fails(figure.value)) return false;
        const Figure* alone = measured_alone(device_, figure, context_.fleet);
        if (alone == nullptr) return false;
        Figure in_its_place = *alone;
        in_its_place.quantity = figure.quantity;
        if (hold({&in_its_place, standing.group}, &figure, Stands::as_latest) != Grade::fail)
            note_cleared(check.findings_for(figure.value), figure, alone->value);
        return true;
    }

    const RunInfo& run_of(const Figure& figure) const {
        return context_.fleet.runs[device_.visit_of(figure).run];
    }

    Stands why_it_stands(const Figure& figure) const {
        if (device_.unlike.empty() || find_figure(device_.figures, figure.quantity) == &figure)
            return Stands::as_latest;
        return run_of(figure).origin == Origin::imported ? Stands::as_imported
                                                         : Stands::by_its_settings;
    }

    /// A failure follows a device to another kind of host, until the figure that it gives there is
    /// good by the yardstick that failed it, or among peers that can tell.
    bool still_fails(const Peers::Placed& earlier, const Peers::Placed& standing) const {
        const FigureCheck there = check_for(earlier);
        return there.fails(earlier.figure->value) && there.fails(standing.figure->value) &&
               !peers_.yardsticks()[standing.group].can_clear();
    }

    /// Against the peers, the baseline, the limits and the hardware.
    Grade hold(const Peers::Placed& placed, const Figure* replaced, Stands stands,
               const std::string& retested_in = {}) {
        const Figure& figure = *placed.figure;
        const FigureCheck check = check_for(placed, replaced);
        Grade grade = Grade::pass;
        for (Finding& finding : check.findings_for(figure.value)) {
            if (auto* detail = std::get_if<OffReference>(&finding.detail)) {
                detail->stands = stands;
                detail->retested_in = retested_in;
                if (detail->group)
                    detail->group->apart =
                        what_parts(device_.visit_of(figure), peers_.yardsticks()[placed.group]);
            }
            if (replaced != nullptr) finding.earlier = replaced->value;
            grade = std::max(grade, record(std::move(finding), placed));
        }
        add_deviation(placed, check, grade);
        return grade;
    }

    /// Of two with one grade, that in the chief group stays.
    void add_deviation(const Peers::Placed& placed, const FigureCheck& check, Grade grade) {
        const QuantityId quantity = placed.figure->quantity;
        const double value = placed.figure->value;
        const Better better = context_.fleet.quantities[quantity].better;
        const FigureCheck::Reading by = check.hardest(value);
        const Deviation deviation{quantity,
                                  placed.group,
                                  value,
                                  by.reference,
                                  worse_by(value, by.reference, better),
                                  grade,
                                  by.against,
                                  worsened(by.reference, by.margins.fails_at(), better)};
        const auto rank = [&](const Deviation& each) {
            return std::pair(each.grade, peers_.yardsticks()[each.group].group.variant == 0);
        };
        std::vector<Deviation>& known = performance_.deviations;
        if (known.empty() || known.back().quantity != deviation.quantity)
            known.push_back(deviation);
        else if (rank(deviation) > rank(known.back()))
            known.back() = deviation;
    }

    std::optional<Finding> fall_of(const Figure& figure, const FigureCheck& check) const {
        if (figure.fall <= 0 || device_.type != DeviceType::gpu) return std::nullopt;
        return check.falling(figure, strain_behind(device_, figure, context_.fleet));
    }

    Grade record(Finding finding, const Peers::Placed& placed) {
        const Figure& figure = *placed.figure;
        Explanation why =
            likely_cause(device_, figure, peers_.yardsticks()[placed.group], context_);
        if (finding.level == Grade::fail && is_disturbance(why.cause)) {
            finding.level = Grade::warn;
            performance_.disturbances.insert(why.cause);
        }
        // What the site itself demands holds for any host.
        if (may_be_no_fault(why.cause) && finding.against != Against::limit &&
            !peers_.yardsticks()[placed.group].has_binding_tolerance)
            finding.level = Grade::warn;
        finding.run_id = run_of(figure).id;
        finding.cause = why.cause;
        finding.evidence = std::move(why.evidence);
        findings_.push_back({finding, figure.quantity, size_of(finding)});
        return finding.level;
    }

    void note_cleared(std::vector<Finding> earlier, const Figure& replaced, double now) {
        const auto failed = std::ranges::find(earlier, Grade::fail, &Finding::level);
        if (failed == earlier.end()) return;
        const double size = size_of(*failed);
        failed->run_id = run_of(replaced).id;
        failed->earlier = std::exchange(failed->value, now);
        failed->cause = cause::did_not_recur;
        cleared_.push_back({std::move(*failed), replaced.quantity, size});
    }

    std::size_t index_;
    const Device& device_;
    const Peers& peers_;
    const Context& context_;
    Performance performance_;
    std::vector<Ranked> findings_;
    std::vector<Ranked> cleared_;
};

}  // namespace

Performance check_performance(std::size_t device, const Peers& peers, const Context& context) {
    PerformanceCheck check(device, peers, context);
    for (const Figure* figure : context.fleet.subject(device).standing())
        if (const auto group = peers.group_of(device, *figure)) check.judge({figure, *group});
    return std::move(check).finish();
}

}  // namespace shakedown::verdict
