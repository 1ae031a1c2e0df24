#pragma once

#include "orchestrator/config/node.hpp"
#include "orchestrator/config/suite.hpp"

namespace shakedown::config {

inline constexpr auto suite_keys = words(
    "name", "mode", "backends", "every_backend", "timeout", "duration", "gpu_timing", "seed",
    "repeats", "precision", "sample_time", "only", "benchmarks", "commands", "cluster_commands");

/// Whether a pattern of `only` selects the benchmark, or one of its metrics.
bool selects_any(std::string_view pattern, const BenchmarkInfo& info);

/// Makes the suite's `benchmarks` a map. A list of names will do; without the key, all those of a
/// single device run.
void spell_out_benchmarks(Node& root, Catalog catalog);

/// Writes the command line's changes into the suite's tree, so that one reader checks both.
void apply_overrides(Node& root, const Overrides& overrides, Catalog catalog);

}  // namespace shakedown::config
