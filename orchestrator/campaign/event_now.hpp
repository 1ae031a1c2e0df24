#pragma once

#include <chrono>
#include <string>
#include <utility>

#include "model/telemetry.hpp"

namespace shakedown::campaign {

/// Seconds since 1970, as are all times in a report.
inline double wall_time() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch())
        .count();
}

inline double seconds_since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline Event event_now(EventKind kind, std::string message, std::string device = {}) {
    return {.device = std::move(device),
            .time = wall_time(),
            .kind = kind,
            .message = std::move(message)};
}

}  // namespace shakedown::campaign
