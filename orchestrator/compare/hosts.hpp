#pragma once

#include <map>
#include <string>
#include <vector>

#include "orchestrator/compare/comparison.hpp"

/// Which of a row's figures come from like hosts. Hosts are alike if their CPU model is. Where that
/// is unknown, only the very nodes that all the groups share are.
namespace shakedown::compare {

/// The figures of one row, by group.
using SourcesByGroup = std::map<std::size_t, std::vector<Source>>;

class HostKinds {
public:
    explicit HostKinds(const SourcesByGroup& sources);

    /// They are like if both groups have the same kinds in the same proportions.
    Hosts between(std::size_t group, std::size_t reference) const;

    std::size_t size() const { return by_kind_.size(); }

    /// The figures on each kind that two groups or more have, the best founded first.
    std::vector<std::pair<std::string, SourcesByGroup>> shared() const;

private:
    std::map<std::string, SourcesByGroup> by_kind_;  // an unknown kind is empty
    std::map<std::size_t, std::size_t> devices_;     // by group
};

}  // namespace shakedown::compare
