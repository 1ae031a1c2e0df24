#pragma once

#include <cstddef>
#include <vector>

#include "orchestrator/verdict/rules.hpp"
#include "orchestrator/verdict/verdict.hpp"

/// The arithmetic of a performance verdict.
namespace shakedown::verdict {

/// Where values lie and how they scatter, in a way that a sick minority cannot move.
struct Scale {
    std::size_t size = 0;
    double centre = no_value;  // the median
    double spread = no_value;  // sigma, from the MAD
};

/// Leaves out what has no value.
Scale scale_of(std::vector<double> values);

/// As a share of the reference; negative is better. Anything worse than a reference of 0 is
/// infinitely worse.
double worse_by(double value, double reference, Better better);

/// The value that is worse than the reference by this share.
double worsened(double reference, double share, Better better);

/// How much worse than a reference a figure must be, as a share; no_value where it never is.
struct Margins {
    double warn = no_value;
    double fail = no_value;
    double fail_unsupported = no_value;  // where a miss may be the host's doing; else `fail`

    /// `supported`: a cause or a retest says that the miss is no chance.
    Grade grade(double worse, bool supported = false) const;
    double fails_at() const { return std::fmax(fail, fail_unsupported); }
};

/// A failure needs the tolerance and the outlier threshold. A near miss has the first alone, or
/// the second and half the first. Few peers widen the threshold, unless a miss `is_retried`.
Margins margins_among_peers(const Scale& peers, Better better, double tolerance, const Rules& rules,
                            bool is_retried = false);

/// For a tolerance that somebody wrote: a failure needs only that. `spread` is the baseline's own,
/// as a share.
Margins binding_margins(double spread, double tolerance, const Rules& rules);

/// A failure needs the tolerance, and the outlier threshold of the devices behind the baseline.
Margins margins_from_baseline(double spread, std::size_t devices, Better better, double tolerance,
                              const Rules& rules);

/// How much worse than their centre the slowest hundredth of the values are. A few hosts are far
/// slower than the MAD suggests, so this is no_value unless there are enough hosts to show them.
double slowest_of(std::vector<double> values, std::size_t hosts, double centre, Better better);

/// From where a host-side figure fails with nothing to support it: at a gross loss, or else far
/// beyond the `slowest` of many hosts.
double beyond_any_host(double slowest, Better better, const Rules& rules);

}  // namespace shakedown::verdict
