#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/params.hpp"
#include "orchestrator/config/node.hpp"

/// The kinds of value that rules and baselines share.
namespace shakedown::verdict {

/// `FILE:LINE`.
std::string place_of(const config::Node& node);

/// A map's entry; empty where the key is absent.
std::string text_in(const config::Node& map, std::string_view key);

/// A map's entry; no_value where the key is absent.
double number_in(const config::Node& map, std::string_view key);

/// A map's `params`, written as `a=1 b=2` or as a map.
Params params_in(const config::Node& map);

/// A map's `nodes`, sorted; empty where the key is absent.
std::vector<std::string> nodes_in(const config::Node& map);

/// The limit of one host list holds for those of all the entries together, and before any is spelt
/// out.
void limit_hosts(const config::Node& entries);

/// A share above 0: at 0, half of any fleet would fail.
double tolerance_in(const config::Node& value);

}  // namespace shakedown::verdict
