#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "orchestrator/verdict/assess.hpp"

namespace shakedown::verdict {

/// The GPUs that a run or the inventory expects of one node, and that no run has found.
struct MissingGpus {
    std::string node;
    std::size_t count = 0;
    std::size_t expected = 0;
    /// Their PCI addresses, where the complete nodes that are built alike leave no doubt.
    std::vector<std::string> slots;
};

/// In the order of the nodes.
std::vector<MissingGpus> missing_gpus(const Assessment& assessment);

std::size_t total_of(const std::vector<MissingGpus>& missing);

}  // namespace shakedown::verdict
