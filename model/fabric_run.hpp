#pragma once

#include <string>
#include <vector>

#include "model/report.hpp"
#include "model/text.hpp"

namespace shakedown {

namespace option {
/// `yes` where the suite measures ports, and no device by itself. It follows from the catalog,
/// which those who read a run do not have.
inline constexpr const char* links_alone = "links_alone";
}  // namespace option

/// Such a run owes its ports' figures, and takes a node's GPUs only as it finds them.
inline bool needs_no_device(const RunInfo& run) {
    return fact(run.options, option::links_alone) == "yes";
}

/// Those of `--ports`.
inline std::vector<std::string> named_ports(const RunInfo& run) {
    if (!run.options.contains(option::ports)) return {};
    const auto names = split(fact(run.options, option::ports), ',');
    return {names.begin(), names.end()};
}

}  // namespace shakedown
