#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

/// Prometheus' text format.
namespace shakedown::exchange {

/// In its quotes.
std::string label_value(std::string_view text);

inline std::string gauge_header(std::string_view name, std::string_view help) {
    return fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name, help);
}

}  // namespace shakedown::exchange
