#pragma once

#include <memory>

#include "kernels/device/peer_access.hpp"

namespace shakedown::worker::cuda {

/// Through CUDA's handles for other processes, so that each worker keeps to its one context.
std::unique_ptr<kernels::PeerAccess> make_peer_access(int ordinal);

}  // namespace shakedown::worker::cuda
