#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/report.hpp"

/// How much single events vary, as results in their own right.
namespace shakedown::compare {

/// Adds `.p99` and `.max` to each distribution, and `.fall` to each `.jitter` curve: its first
/// point over its last.
void add_variability(NodeReport& report);

/// The names that may be derived from the metric, in reading order.
std::vector<std::string> variability_of(std::string_view metric);

/// Whether it is a jitter, or is derived.
bool is_variability(std::string_view metric);

/// By what share the greater of two such figures must exceed the other to differ clearly.
double least_clear_variability(std::string_view metric, bool both_have_spreads);

/// The metric that this one is derived from; empty for any other.
std::string_view derived_from(std::string_view metric);

}  // namespace shakedown::compare
