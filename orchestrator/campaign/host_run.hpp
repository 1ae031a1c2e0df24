#pragma once

#include <filesystem>
#include <optional>

#include "orchestrator/campaign/discovery.hpp"
#include "orchestrator/campaign/task_queue.hpp"

namespace shakedown::campaign {

/// The suite's benchmarks of the machine itself. It is for the node's leader, and wants the other
/// ranks at rest.
class HostRun {
public:
    /// Journals what the node owes.
    HostRun(const Orders& orders, config::Catalog catalog, Recorder& recorder);

    /// Whatever goes wrong ends up in the records.
    void run(const std::optional<std::filesystem::path>& program, const ChildTerms& terms);

private:
    const Orders& orders_;
    Recorder& recorder_;
    TaskQueue queue_;
};

}  // namespace shakedown::campaign
