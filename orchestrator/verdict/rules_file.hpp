#pragma once

#include <vector>

#include "orchestrator/config/node.hpp"
#include "orchestrator/verdict/rules.hpp"

/// The parts of reading a rules file. Each throws InputError, with the file and the line.
namespace shakedown::verdict {

/// jobs/acceptance.yaml, as it is built in.
config::Node default_rules_tree();

std::vector<ReplacedDevice> read_replaced(const config::Node& list);

/// A waiver may name one of the limits.
std::vector<Waiver> read_waivers(const config::Node& list, const std::vector<Limit>& limits);

}  // namespace shakedown::verdict
