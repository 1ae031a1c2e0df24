#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "model/metric.hpp"

namespace shakedown::fabric {

/// One measurement between two ends: ports, or leaves. It reaches no more than the worse of them
/// allows, and a busy host only lowers it. So the best try of an end shows what that end can do.
struct Try {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    double reached = 0;  // higher is better; a try without a value says nothing
    double needed = 0;
    bool counts = true;  // else something other than its ends may have spoilt it

    bool is_bad() const { return reached < needed; }
};

/// A try in which all that matters is whether data got through. Only a later round makes up for one
/// in which none did, since a cable can be cut at any time.
Try try_of_contact(std::uint32_t from, std::uint32_t to, std::size_t round, bool got_through,
                   bool counts = true);

/// The bad tries that no better one of an end, or of a pair, makes up for.
struct Case {
    std::vector<std::size_t> tries;  // by their places among those given
    std::size_t repeats = 0;         // those that count, in the direction that has more
    std::size_t witnessed = 0;       // those of them with a partner that did well elsewhere
};

struct Diagnosis {
    std::map<std::uint32_t, Case> culprits;  // bad with a partner that did well elsewhere
    std::map<std::uint32_t, Case> suspects;  // bad with other suspects: nothing tells them apart
    std::map<std::uint32_t, Case> unproven;  // bad only with culprits, or in tries that don't count
    std::map<std::pair<std::uint32_t, std::uint32_t>, Case>
        pairs;  // of ends that do well elsewhere

    bool blames(std::uint32_t end) const {
        return culprits.contains(end) || suspects.contains(end);
    }
};

/// Sending and receiving are judged apart, since a cable can fail in one direction. `ends` is past
/// the highest of them.
Diagnosis diagnose(std::span<const Try> tries, std::size_t ends);

/// How often a fault must show before it is taken for real: a busy host slows many a try.
inline constexpr std::size_t tries_when_slow = 5;
inline constexpr std::size_t tries_when_silent = 2;

/// The median, but of two in the middle the better, as faults only ever make a figure worse.
/// No values give `no_value`.
double usual_of(std::vector<double> values, Better better = Better::higher);

}  // namespace shakedown::fabric
