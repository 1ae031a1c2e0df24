#pragma once

#include <memory>
#include <string>

#include "kernels/device/device.hpp"
#include "kernels/device/host.hpp"
#include "model/protocol.hpp"

namespace shakedown::worker {

/// What sets one worker program apart from the others. Calls throw kernels::DeviceError.
class Backend {
public:
    virtual ~Backend() = default;
    virtual std::string name() const = 0;

    /// Makes no context on any device.
    virtual std::vector<DeviceRecord> devices(const std::string& node) = 0;

    virtual std::unique_ptr<kernels::Device> open(const std::string& node,
                                                  const std::string& id) = 0;

    /// Of the one worker that measures the machine itself, and opens no device.
    virtual kernels::Host* host() { return nullptr; }
};

}  // namespace shakedown::worker
