#pragma once

#include "kernels/device/device.hpp"
#include "worker/cuda/api.hpp"

namespace shakedown::worker::cuda {

/// Device memory, and the call that gives it back.
using OwnedMemory = std::unique_ptr<void, cudaError_t (*)(void*)>;

std::unique_ptr<kernels::Buffer> make_buffer(std::uint64_t bytes);
std::unique_ptr<kernels::Buffer> make_buffer(OwnedMemory memory, std::uint64_t bytes);
std::unique_ptr<kernels::PinnedMemory> make_pinned(std::uint64_t bytes);
std::unique_ptr<kernels::Work> make_copy(kernels::PinnedMemory& host, kernels::Buffer& device,
                                         kernels::Direction direction, cudaStream_t stream);
std::unique_ptr<kernels::Work> make_copy(kernels::Buffer& target, const kernels::Buffer& source);

void* address_of(const kernels::Buffer& buffer);

/// Work that the runtime API waits for.
template <class Base>
class RuntimeWork : public Base {
public:
    void wait() override { check(cudaDeviceSynchronize(), "cudaDeviceSynchronize"); }
};

}  // namespace shakedown::worker::cuda
