#include "orchestrator/verdict/port_bar.hpp"

#include <algorithm>
#include <cmath>

#include "orchestrator/verdict/fabric_checks.hpp"

namespace shakedown::verdict {

PortBar::PortBar(std::size_t subject, const Figure& like, const Peers& peers,
                 const Context& context)
    : key_(&context.fleet.quantities[like.quantity]),
      rules_(&context.rules),
      sign_(key_->better == Better::lower ? -1 : 1) {
    const Device& port = context.fleet.subject(subject);
    for (const Figure* own : port.standing())
        if (own->quantity == like.quantity && own->work == like.work)
            if (const auto group = peers.group_of(subject, *own))
                yardstick_ = &peers.yardsticks()[*group];
    if (yardstick_ == nullptr) return;

    const PeerGroup& group = yardstick_->group;
    limit_ = fail_ = warn_ = std::fmax(anything, sign_ > 0 ? group.min : -group.max);
    raise_to(group.centre, yardstick_->among_peers.warn, yardstick_->among_peers.fails_at());
    raise_to(group.baseline, yardstick_->from_baseline.warn, yardstick_->from_baseline.fails_at());
    if (is_plain_rate(*key_)) hardware_ = limit_of_port(port, context.fleet);
    const FigureCheck::Reading reading =
        FigureCheck(*key_, *yardstick_, *rules_, {hardware_}).by_hardware(no_value);
    raise_to(reading.reference, reading.margins.warn,
             rules_->hardware == Severity::fail ? reading.margins.fail : no_value);
}

void PortBar::raise_to(double reference, double warn, double fail) {
    fail_ = std::fmax(fail_, sign_ * worsened(reference, fail, key_->better));
    warn_ = std::fmax(std::max(warn_, fail_), sign_ * worsened(reference, warn, key_->better));
}

double PortBar::score_of(double value) const {
    const bool is_too_good =
        sign_ > 0 ? value > yardstick_->group.max : value < yardstick_->group.min;
    return is_too_good ? -std::numeric_limits<double>::infinity() : sign_ * value;
}

std::vector<Finding> PortBar::findings_for(double value) const {
    return FigureCheck(*key_, *yardstick_, *rules_, {hardware_}).findings_for(value);
}

}  // namespace shakedown::verdict
