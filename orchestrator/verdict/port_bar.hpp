#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "orchestrator/verdict/checks.hpp"
#include "orchestrator/verdict/figure_check.hpp"

namespace shakedown::verdict {

/// What one port must reach in one quantity, by its peers, the baseline, the limits and its own
/// hardware. It speaks in scores: figures with their sign turned so that higher is better.
class PortBar {
public:
    /// `subject` is the port, under the index of Fleet::subject.
    PortBar(std::size_t subject, const Figure& like, const Peers& peers, const Context& context);

    /// Not so if the port has no figure of its own, or there is nothing to hold it against.
    bool is_set() const { return yardstick_ != nullptr; }

    /// A figure beyond a limit on its good side has the worst score.
    double score_of(double value) const;
    double value_of(double score) const { return sign_ * score; }

    /// The least score that is better than the level.
    double needed(Grade level) const { return level == Grade::fail ? fail_ : warn_; }
    double tolerance() const { return yardstick_->group.tolerance; }
    double needed_by_limits() const { return limit_; }

    /// They have no run and no cause yet.
    std::vector<Finding> findings_for(double value) const;

private:
    static constexpr double anything = std::numeric_limits<double>::lowest();

    void raise_to(double reference, double warn, double fail);

    const Key* key_;
    const Rules* rules_;
    const Yardstick* yardstick_ = nullptr;
    std::optional<HardwareLimit> hardware_;
    double sign_;
    double limit_ = anything;
    double fail_ = anything;
    double warn_ = anything;
};

}  // namespace shakedown::verdict
