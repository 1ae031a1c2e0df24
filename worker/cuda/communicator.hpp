#pragma once

#include "kernels/device/device.hpp"

namespace shakedown::worker::cuda {

/// Through the site's NCCL. Throws Unsupported if there is none, or none for this GPU and driver.
std::unique_ptr<kernels::Communicator> make_communicator(const kernels::Membership& membership);

}  // namespace shakedown::worker::cuda
