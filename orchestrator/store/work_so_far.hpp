#pragma once

#include <functional>
#include <string>
#include <vector>

#include "orchestrator/store/record.hpp"
#include "orchestrator/store/stored_run.hpp"

namespace shakedown::store {

/// Gives each node that has journals, with their records, oldest first. It changes nothing, and
/// holds one node in memory.
void for_each_journalled_node(
    const StoredRun& run,
    const std::function<void(const ExpectedNode&, std::vector<Record>)>& take);

/// A wrong answer, an Xid or a counter that rose.
bool tells_of_a_fault(const Record& record);

}  // namespace shakedown::store
