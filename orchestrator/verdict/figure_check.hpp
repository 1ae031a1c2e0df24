#pragma once

#include <optional>
#include <vector>

#include "orchestrator/verdict/hardware.hpp"
#include "orchestrator/verdict/yardstick.hpp"

namespace shakedown::verdict {

/// What is known of one GPU's figure besides its value.
struct Circumstances {
    std::optional<HardwareLimit> hardware;
    double own = no_value;       // the baseline's figure of this very GPU
    double replaced = no_value;  // by this one, in a retest
    bool power_capped = false;
    bool has_cause = false;  // one that is a fault, and not only a difference
};

/// Puts one peer group's yardstick to a figure. Its findings have no run and no cause yet.
class FigureCheck {
public:
    FigureCheck(const Key& key, const Yardstick& yardstick, const Rules& rules,
                const Circumstances& circumstances = {})
        : key_(key),
          yardstick_(yardstick),
          group_(yardstick.group),
          rules_(rules),
          known_(circumstances) {}

    /// Against the peers, the baseline, the limits and the hardware.
    std::vector<Finding> findings_for(double value) const;
    Grade grade_of(double value) const;
    bool fails(double value) const { return grade_of(value) == Grade::fail; }

    /// How one reference judges a figure.
    struct Reading {
        Against against = Against::peers;
        double reference = no_value;
        Margins margins;
        Grade grade = Grade::pass;
    };

    Reading by_hardware(double value) const;

    /// The peers' reading, unless another judges harder or they are too few.
    Reading hardest(double value) const;
    double reference_for(double value) const { return hardest(value).reference; }

    /// The median hides a disturbance that the mean and the 99th percentile show.
    std::optional<Finding> noisy_tail(const Figure& figure) const;

    /// Where the peers fall alike, the fall is the model's or the room's; and a GPU that settles at
    /// its power limit is doing what it should.
    std::optional<Finding> falling(const Figure& figure, const Strain* strain) const;

private:
    Reading read(Against against, double value, double reference, const Margins& margins,
                 bool supported = false) const;
    bool is_of_slower_group(double value) const;
    bool fails_among_all(double value) const;
    Reading by_peers(double value) const;
    Reading by_baseline(double value) const;
    Finding finding_of(const Reading& reading, double value) const;

    const Key& key_;
    const Yardstick& yardstick_;
    const PeerGroup& group_;
    const Rules& rules_;
    Circumstances known_;
};

}  // namespace shakedown::verdict
