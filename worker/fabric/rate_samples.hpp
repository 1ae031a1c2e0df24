#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace shakedown::worker::fabric {

/// Cuts a stream into equal steps of time, and gives the rate in each. A link may take several
/// steps for a batch, or have several batches in a step with checks between them.
///
/// A receiver that was kept from its core finds messages waiting, and would seem to get them faster
/// than the link can carry them. So within a batch, a step that is faster than the one before
/// shares its rate with that one. A busy host can then only lower a figure.
class RateSamples {
public:
    RateSamples(double duration_s, std::size_t fewest);

    /// `began_s` is by the stream's clock, and `arrivals` are seconds since then.
    void add_batch(double began_s, std::span<const double> arrivals, std::uint64_t message_bytes);

    bool has_enough(double now_s) const;

    /// In GB/s.
    std::vector<double> rates() const;

private:
    struct Stretch {
        double bytes = 0;
        double seconds = 0;
        std::size_t steps = 1;
        bool begins_with_batch = true;

        double rate() const { return bytes / seconds / 1e9; }
    };

    void end_step(bool ends_batch);

    double duration_s_;
    std::size_t fewest_;
    double step_s_;
    double step_began_s_ = 0;
    std::size_t steps_ = 0;
    std::vector<Stretch> stretches_;
    Stretch open_;
};

}  // namespace shakedown::worker::fabric
