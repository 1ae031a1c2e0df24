#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "worker/fabric/library.hpp"

namespace shakedown::worker::fabric {

/// Whether CUDA_VISIBLE_DEVICES names one by its UUID. Otherwise no driver is started.
bool is_given_gpu();

/// The memory of the first GPU that this process sees, through the driver alone, so that one
/// program serves every toolkit. Its context stays current on the thread that made it.
class Gpu {
public:
    /// Throws kernels::Unsupported without a driver. Every call throws kernels::DeviceError.
    Gpu();

    std::shared_ptr<std::byte> allocate(std::size_t bytes) const;
    void write(std::byte* target, std::span<const std::byte> source) const;
    void read(std::span<std::byte> target, const std::byte* source) const;

private:
    template <class... Arguments>
    void call(const char* name, Arguments... arguments) const;

    Library driver_{"libcuda.so.1"};
};

}  // namespace shakedown::worker::fabric
