#pragma once

#include "orchestrator/campaign/options.hpp"

/// From the command line to what a run measures, and how. Both throw InputError.
namespace shakedown::campaign {

RunInfo new_run(const RunOptions& options, config::Catalog catalog);

/// Only the timeouts and the worker may change: with anything else, old and new results would not
/// make one run.
RunInfo resumed_run(const RunInfo& earlier, const RunOptions& options, config::Catalog catalog);

}  // namespace shakedown::campaign
