#include <algorithm>
#include <utility>

#include "orchestrator/verdict/cables.hpp"
#include "orchestrator/verdict/port_bar.hpp"

namespace shakedown::verdict {
namespace {

class SpeedCheck {
public:
    SpeedCheck(Cables& cables, const Link& example, const Peers& peers, const Context& context)
        : cables_(cables),
          layout_(cables.record().layout()),
          example_(example),
          fleet_(context.fleet),
          faults_(layout_.ports.size()) {
        bars_.reserve(layout_.ports.size());
        for (std::uint32_t port = 0; port < layout_.ports.size(); ++port)
            bars_.emplace_back(cables.record().subject_of(port), example, peers, context);
    }

    void check(const FabricPhase& phase) {
        const TriedTransfers all = tries_of_speed(phase, Grade::fail);
        const TriedTransfers near = tries_of_speed(phase, Grade::warn);
        fabric::Diagnosis failed = diagnose(all.tries, bars_.size());
        const std::vector<Accused> accused = accused_in(failed, all.tries, faults_.ports);
        clear_ports(all);
        for (const Accused& each : accused) charge_port(each, all, faults_.ports[each.end]);
        for (const auto& [port, against] : failed.unproven)
            if (!faults_.has_passed[port]) faults_.ports[port].lacks = {unconfirmed()};
        check_slow_routes(all, failed);

        fabric::Diagnosis warned = diagnose(near.tries, bars_.size());
        for (const Accused& each : accused_in(warned, near.tries, faults_.ports))
            if (!failed.blames(each.end) && !failed.unproven.contains(each.end))
                charge_port(each, near, faults_.ports[each.end]);
    }

    void finish() && {
        for (const auto& [port, charges] : faults_.ports)
            for (Deviation& deviation : cables_.verdict_of(port).deviations)
                for (const Finding& finding : charges.findings)
                    if (deviation.quantity == example_.quantity)
                        deviation.grade = std::max(deviation.grade, finding.level);
        cables_.hand_over(faults_);
    }

private:
    /// A pair can be held only to what its weaker port should reach.
    TriedTransfers tries_of_speed(const FabricPhase& phase, Grade level) const {
        const bool is_latency = fleet_.quantities[example_.quantity].better == Better::lower;
        TriedTransfers all;
        for (const Transfer& each : phase.transfers) {
            const Link* link = each.like(example_);
            const PortBar& sender = bars_[each.from];
            if (link == nullptr || each.round.purpose == Purpose::uplinks || !sender.is_set())
                continue;
            const PortBar& receiver = bars_[each.to].is_set() ? bars_[each.to] : sender;
            const double needed =
                is_latency && !layout_.has_known_latency(each.from, each.to)
                    ? std::min(sender.needed_by_limits(), receiver.needed_by_limits())
                    : std::min(sender.needed(level), receiver.needed(level));
            const fabric::Try next{each.from, each.to, sender.score_of(link->value), needed,
                                   each.round.is_alone()};
            if (!cables_.is_spoilt_by_uplink(next, faults_)) all.add(next, each);
        }
        return all;
    }

    std::vector<Finding> findings_on(const Transfer& transfer, const PortBar& bar,
                                     const LinkFault& fault) const {
        const Link& link = *transfer.like(example_);
        std::vector<Finding> findings = bar.findings_for(link.value);
        for (Finding& finding : findings) {
            finding.run_id = fleet_.runs[link.run].id;
            finding.cause = cause_of(fault, false);
            finding.link = fault;
        }
        return findings;
    }

    void charge_port(const Accused& accused, const TriedTransfers& all, Charges& charges) const {
        const Transfer& transfer = *all.sources[accused.telling];
        const PortBar& bar = bars_[bars_[accused.end].is_set() ? accused.end : transfer.from];
        std::vector<Finding> findings = findings_on(transfer, bar, cables_.fault_of(accused));
        for (Finding& finding : findings)
            allow_for_scatter(finding, accused.scatter, bar.tolerance());
        // The planner repeats whatever its peers find slow, so here it was cut short.
        const auto is_unconfirmed = [&](const Finding& finding) {
            return finding.rule == rule::peers && accused.against.repeats < 2;
        };
        const bool would_fail = has_failure(findings);
        std::erase_if(findings, is_unconfirmed);
        if (would_fail && !has_failure(findings))
            charges.lacks = {unconfirmed()};
        else if (would_fail || !has_failure(charges.findings))
            charges.findings = std::move(findings);
    }

    Note unconfirmed() const {
        return {.topic = Topic::unconfirmed, .figure = fleet_.quantities[example_.quantity]};
    }

    void clear_ports(const TriedTransfers& all) {
        const std::vector<double> proven = proven_by(all.tries, bars_.size());
        for (std::uint32_t port = 0; port < bars_.size(); ++port) {
            if (!has_value(proven[port])) continue;
            faults_.was_tried[port] = true;
            if (proven[port] < bars_[port].needed(Grade::fail)) continue;
            faults_.has_passed[port] = true;
            if (faults_.ports.contains(port))
                faults_.ports[port].clear(bars_[port].value_of(proven[port]));
        }
    }

    void check_slow_routes(const TriedTransfers& all, const fabric::Diagnosis& found) {
        for (const fabric::Try& each : all.tries)
            if (const auto known = faults_.routes.find({each.from, each.to});
                known != faults_.routes.end() && !each.is_bad())
                known->second.clear(bars_[each.from].value_of(each.reached));
        for (const auto& [route, against] : found.pairs) {
            if (against.repeats < fabric::tries_when_slow ||
                cables_.is_explained_by_uplink(route.first, route.second))
                continue;
            const std::size_t best = std::ranges::max(
                against.tries, {}, [&](std::size_t i) { return all.tries[i].reached; });
            faults_.routes[route].findings = findings_on(*all.sources[best], bars_[route.first],
                                                         cables_.fault_of(route, against));
        }
    }

    Cables& cables_;
    const fabric::Layout& layout_;
    const Link& example_;
    const Fleet& fleet_;
    std::vector<PortBar> bars_;  // by port
    CableFaults faults_;
};

}  // namespace

void check_slow_cables(Cables& cables, const Link& example, const Peers& peers,
                       const Context& context) {
    SpeedCheck check(cables, example, peers, context);
    for (const FabricPhase& phase : cables.record().phases()) check.check(phase);
    std::move(check).finish();
}

}  // namespace shakedown::verdict
