#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "model/exit_status.hpp"
#include "orchestrator/campaign/options.hpp"
#include "orchestrator/fleet/fleet.hpp"

/// The commands that measure. Each throws InputError on bad input.
namespace shakedown::campaign {

using SummaryPrinter = std::function<void(const fleet::Fleet&)>;

/// Every rank calls it. Rank 0 alone has the summary printed and gives the run's status, and the
/// launcher passes that on.
ExitStatus run(const RunOptions& options, config::Catalog catalog, const SummaryPrinter& print);

/// `run --mpi-allreduce`, which every rank calls. With `prepare` it only journals that the run owes
/// this, if it does, and prints the nodes that it takes.
ExitStatus run_mpi_allreduce(const RunOptions& options, config::Catalog catalog);

struct Collected {
    ExitStatus status;
    fleet::Fleet fleet;
};

/// Builds the reports from the journals in the run's folder and in the folders `from`.
Collected collect(const std::filesystem::path& folder,
                  const std::vector<std::filesystem::path>& from, bool with_retest);

}  // namespace shakedown::campaign
