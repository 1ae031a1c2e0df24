#pragma once

#include <vector>

#include "orchestrator/store/record.hpp"

namespace shakedown::store {

/// Lays a node's records, oldest first, over `earlier`: its report so far, or one with only `run`
/// and `node`. Ranks' records may come in any interleaving, and laying the same ones twice changes
/// nothing.
/// - A Result replaces the one at its point (device, backend, metric, params), but never a wrong
///   answer. When a task that was Planned anew is done, the unfinished row that stood for all of
///   it goes.
/// - A DeviceRecord updates the device. A wrong answer stays, and so do a counter's rise and the
///   facts that the new record lacks.
/// - A Measurement replaces the one of the same task that started at the same time, or is added.
/// - Events are added. A `gap` in `earlier` goes when its device is recorded again, or, if it
///   concerns the node, when HostFacts are.
NodeReport assemble(NodeReport earlier, std::vector<Record> records);

}  // namespace shakedown::store
