#include "worker/fabric/rate_samples.hpp"

#include <gmock/gmock.h>

#include <algorithm>

namespace shakedown::worker::fabric {
namespace {

/// A link of 1 GB/s carries a message of this size in 1/32 s.
constexpr std::uint64_t message_bytes = 1'000'000'000 / 32;

std::vector<double> steady_arrivals() {
    std::vector<double> arrivals(32);
    for (std::size_t i = 0; i < arrivals.size(); ++i) arrivals[i] = static_cast<double>(i + 1) / 32;
    return arrivals;
}

auto are_all(double rate) {
    return testing::AllOf(testing::SizeIs(testing::Ge(5)),
                          testing::Each(testing::DoubleNear(rate, 1e-9)));
}

TEST(RateSamples, ALongBatchIsCutIntoSteps) {
    RateSamples samples(1, 5);
    samples.add_batch(0, steady_arrivals(), message_bytes);
    EXPECT_TRUE(samples.has_enough(1));
    EXPECT_THAT(samples.rates(), are_all(1));
}

TEST(RateSamples, AReceiverThatWakesLateIsNoFasterThanItsLink) {
    std::vector<double> arrivals = steady_arrivals();
    std::fill(arrivals.begin() + 7, arrivals.begin() + 10, arrivals[10]);
    RateSamples samples(1, 5);
    samples.add_batch(0, arrivals, message_bytes);
    EXPECT_THAT(samples.rates(), are_all(1));
}

TEST(RateSamples, ALinkThatSlowsDownShowsIt) {
    std::vector<double> arrivals = steady_arrivals();
    for (double& at_s : arrivals) at_s += std::max(0.0, at_s - 0.25);
    RateSamples samples(1, 5);
    samples.add_batch(0, arrivals, message_bytes);
    EXPECT_DOUBLE_EQ(samples.rates().front(), 1);
    EXPECT_DOUBLE_EQ(samples.rates().back(), 0.5);
}

TEST(RateSamples, TheChecksBetweenShortBatchesAreOffTheClock) {
    RateSamples samples(100, 5);
    for (int began_s = 0; began_s < 100; began_s += 4)
        samples.add_batch(began_s, steady_arrivals(), 50 * message_bytes);
    EXPECT_THAT(samples.rates(), are_all(50));
}

}  // namespace
}  // namespace shakedown::worker::fabric
