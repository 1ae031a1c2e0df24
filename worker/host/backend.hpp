#pragma once

#include <memory>

#include "worker/backend.hpp"

namespace shakedown::worker::host {

/// It has no devices, and measures the machine itself on the CPUs that this process may use.
std::unique_ptr<Backend> make_backend();

}  // namespace shakedown::worker::host
