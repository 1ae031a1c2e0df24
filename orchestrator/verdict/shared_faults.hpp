#pragma once

#include <cstddef>
#include <vector>

#include "orchestrator/verdict/verdict.hpp"

namespace shakedown::verdict {

/// What is said once: the fault of one subject, or one that most of a node's devices share, and
/// that therefore points to the node.
struct SharedFault {
    std::vector<std::size_t> subjects;  // see Verdict::of; the worst is first
    std::size_t devices_in_node = 0;

    std::size_t worst() const { return subjects.front(); }
    bool is_of_node() const { return subjects.size() > 1; }
    bool operator==(const SharedFault&) const = default;
};

/// Holds each subject of that grade once, by its chief fault. In the order of the subjects.
std::vector<SharedFault> faults_of(const Verdict& verdict, Grade grade);

/// Whether each of the fault's subjects has the like of this finding.
bool is_shared(const Finding& finding, const SharedFault& fault, const Verdict& verdict);

}  // namespace shakedown::verdict
