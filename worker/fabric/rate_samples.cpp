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
    const bool may_be_cut = arrivals.back() > step_s_;
    double before_s = 0;
    for (const double& at_s : arrivals) {
        open_.bytes += static_cast<double>(message_bytes);
        open_.seconds += at_s - std::exchange(before_s, at_s);
        const double now_s = began_s + at_s;
        if (now_s - step_began_s_ < step_s_ || (!may_be_cut && &at_s != &arrivals.back())) continue;
        steps_.push_back(std::exchange(open_, {}));
        step_began_s_ = now_s;
        // The other pairs of the round have ended, and what they shared is this one's alone.
        if (has_enough(now_s)) return;
    }
}

bool RateSamples::has_enough(double now_s) const {
    return steps_.size() >= fewest_ && now_s >= duration_s_ - step_s_;
}

std::vector<double> RateSamples::rates() const {
    std::vector<double> rates;
    for (const Step& step : steps_) {
        const Step rest = &step == &steps_.back() ? open_ : Step{};
        rates.push_back((step.bytes + rest.bytes) / (step.seconds + rest.seconds) / 1e9);
    }
    return rates;
}

}  // namespace shakedown::worker::fabric
