#pragma once

#include <functional>
#include <memory>

#include "kernels/harness/bench.hpp"

/// What the two workers of a pair do together. Both make the same calls.
namespace shakedown::kernels::peer {

bool is_sender(const Bench& bench);

/// One way to take a pair's figure. Both ends call it, and the sender's figures count.
struct Method {
    const char* name;
    Timer timer;
    Figures (*take)(const Bench& bench);
};

/// Finds the pair's path, and measures by the method that suits it.
void measure_pair(Bench& bench, const Metric& metric, const Method& direct, const Method& staged);

/// The receiver lends its buffer, and waits while the sender works on it. The sender gives null.
Samples on_loan(const Bench& bench, const Buffer* lent, std::uint64_t bytes,
                const std::function<Samples(Buffer& borrowed)>& work);

/// The seconds of one copy from the sender's buffer to the receiver's, through host memory that the
/// two share. Each round has its own number, with which the sender fills and the receiver checks.
Samples time_staged_copies(const Bench& bench, Buffer& own,
                           const std::function<void(std::uint64_t round)>& fill,
                           const std::function<void(std::uint64_t round)>& check);

}  // namespace shakedown::kernels::peer
