#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/statistics.hpp"

/// What the figures of groups say about their nodes. A collective goes at the pace of its slowest
/// member, so a good group clears every node in it. The search and the verdict both reason so.
namespace shakedown::groups {

struct Node {
    std::string leaf;  // the switches above it; empty without a topology
    std::string kind;  // nodes of one kind should be equally fast

    auto operator<=>(const Node&) const = default;
};

/// Places among the nodes, ascending.
using Members = std::vector<std::uint32_t>;

struct Trial {
    Members members;
    double rate = no_value;  // none if it broke off or gave a wrong answer
    std::uint64_t work = 0;  // only rates of the same work compare
};

bool crosses_leaves(std::span<const Node> nodes, const Members& members);

enum class Pace {
    unknown,  // it has too few like trials
    good,
    slow,
    broken,
};

struct Reading {
    Pace pace = Pace::unknown;
    double reference = no_value;
};

/// Holds each trial against its like: those of as many nodes of the same kind, that stay within a
/// leaf or do not. A fault only ever lowers a rate, so the reference is their upper quartile.
std::vector<Reading> read_trials(std::span<const Node> nodes, std::span<const Trial> trials,
                                 double tolerance);

/// Bad trials, by their places among those given.
struct Diagnosis {
    std::vector<bool> is_cleared;                              // by node
    std::map<std::uint32_t, std::vector<std::size_t>> blamed;  // the trials that only it explains
    std::vector<std::size_t> unexplained;                      // they hold no node that is blamed
};

using TrialTest = std::function<bool(std::size_t trial)>;

/// A node is blamed if it is in no good trial, and in two bad ones whose other members all are.
Diagnosis diagnose(std::size_t nodes, std::span<const Trial> trials, const TrialTest& is_good,
                   const TrialTest& is_bad);

}  // namespace shakedown::groups
