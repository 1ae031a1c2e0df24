#pragma once

#include <chrono>

namespace shakedown::telemetry {

template <class Clock>
double seconds_on() {
    return std::chrono::duration<double>(Clock::now().time_since_epoch()).count();
}

}  // namespace shakedown::telemetry
