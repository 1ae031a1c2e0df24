#pragma once

#include <optional>

#include "model/port_files.hpp"

namespace shakedown::worker::fabric {

/// Some drivers fetch their counters from the adapter only every second or two.
inline constexpr double counters_lag_s = 2.5;

/// Shows by a port's byte counters, from construction on, that traffic took that port. Over TCP it
/// is the kernel's routes that choose the port, whichever one UCX was told to use.
class TrafficProof {
public:
    explicit TrafficProof(PortFiles port) : port_(std::move(port)), before_(traffic_of(port_)) {}

    /// Throws std::runtime_error unless they have risen by this much. False where the port does not
    /// count, as some virtual functions do not.
    bool require(const Traffic& payload, double lag_s = counters_lag_s) const;

private:
    std::optional<Traffic> rise() const;

    PortFiles port_;
    std::optional<Traffic> before_;
};

}  // namespace shakedown::worker::fabric
