#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "model/benchmark.hpp"
#include "model/suite.hpp"
#include "orchestrator/config/node.hpp"

namespace shakedown::config {

/// Of one benchmark: the product of the lengths of its lists.
inline constexpr std::size_t max_sweep_points = 10'000;

using Catalog = std::span<const BenchmarkInfo>;

/// What the command line changes in a suite.
struct Overrides {
    std::vector<std::string> set;   // timeout=10s, launch.queued.args=0,10
    std::vector<std::string> only;  // see `selects`; these replace the suite's own
};

/// Whether a built-in suite has exactly this name.
bool is_built_in(const std::string& name);

/// `source` is the name of a built-in suite (quick, full, soak) or else a YAML file. The tasks come
/// in the catalog's order, and one that has no selected metric is left out. Throws InputError.
Suite load_suite(const std::string& source, const Overrides& overrides, Catalog catalog);

/// The same for a file that has been read already.
Suite resolve_suite(Node root, const Overrides& overrides, Catalog catalog);

/// A suite file that loads to the same Suite.
std::string to_yaml(const Suite& suite);

}  // namespace shakedown::config
