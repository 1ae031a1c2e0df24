#pragma once

#include <string>
#include <utility>

#include "model/clock.hpp"
#include "model/telemetry.hpp"

namespace shakedown::campaign {

inline Event event_now(EventKind kind, std::string message, std::string device = {}) {
    return {.device = std::move(device),
            .time = wall_time(),
            .kind = kind,
            .message = std::move(message)};
}

}  // namespace shakedown::campaign
