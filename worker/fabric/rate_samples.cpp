#include "worker/fabric/rate_samples.hpp"

#include <algorithm>
#include <utility>

namespace shakedown::worker::fabric {

RateSamples::RateSamples(double duration_s, std::size_t fewest)
    : duration_s_(duration_s),
      fewest_(fewest),
      step_s_(duration_s / static_cast<double>(std::max<std::size_t>(8, fewest + 1))) {}

void RateSamples::add_batch(double began_s, std::span<const double> arrivals,
                            std::uint64_t message_bytes) {
    const bool is_long = arrivals.back() > step_s_;
    double before_s = 0;
    for (const double& at_s : arrivals) {
        open_.bytes += static_cast<double>(message_bytes);
        open_.seconds += at_s - std::exchange(before_s, at_s);
        const double now_s = began_s + at_s;
        const bool is_last = &at_s == &arrivals.back();
        const bool is_due = now_s - step_began_s_ >= step_s_;
        const bool ends_step = is_long ? is_due || is_last : is_due && is_last;
        if (!ends_step) continue;
        end_step(is_last);
        step_began_s_ = now_s;
        // The other pairs of the round have ended, and what they shared is this one's alone.
        if (has_enough(now_s)) return;
    }
}

void RateSamples::end_step(bool ends_batch) {
    Stretch last = std::exchange(open_, {.begins_with_batch = ends_batch});
    while (!last.begins_with_batch && last.rate() > stretches_.back().rate()) {
        const Stretch& earlier = stretches_.back();
        last = {earlier.bytes + last.bytes, earlier.seconds + last.seconds,
                earlier.steps + last.steps, earlier.begins_with_batch};
        stretches_.pop_back();
    }
    stretches_.push_back(last);
    ++steps_;
}

bool RateSamples::has_enough(double now_s) const {
    return steps_ >= fewest_ && now_s >= duration_s_ - step_s_;
}

std::vector<double> RateSamples::rates() const {
    std::vector<double> rates;
    for (const Stretch& stretch : stretches_)
        rates.insert(rates.end(), stretch.steps, stretch.rate());
    return rates;
}

}  // namespace shakedown::worker::fabric
