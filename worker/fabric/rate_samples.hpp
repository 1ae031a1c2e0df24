#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace shakedown::worker::fabric {

/// Cuts a stream into equal steps of time, and gives the rate in each. A link may take several
/// steps for a batch, or have several batches in a step with checks between them.
class RateSamples {
public:
    RateSamples(double duration_s, std::size_t fewest);

    /// `began_s` is by the stream's clock, and `arrivals` are seconds since then.
    void add_batch(double began_s, std::span<const double> arrivals, std::uint64_t message_bytes);

    bool has_enough(double now_s) const;

    /// In GB/s. What has not filled a step goes with the one before: messages that were under way
    /// together may end together, and so seem faster than the link.
    std::vector<double> rates() const;

private:
    struct Step {
        double bytes = 0;
        double seconds = 0;
    };

    double duration_s_;
    std::size_t fewest_;
    double step_s_;
    double step_began_s_ = 0;
    std::vector<Step> steps_;
    Step open_;
};

}  // namespace shakedown::worker::fabric
