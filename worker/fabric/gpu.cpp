#include "worker/fabric/gpu.hpp"

#include <fmt/format.h>

#include "kernels/device/errors.hpp"
#include "model/text.hpp"

namespace shakedown::worker::fabric {

bool is_given_gpu() {
    return has_nvidia_prefix(environment("CUDA_VISIBLE_DEVICES"));
}

// A CUdeviceptr is an integer of 64 bits, and is passed as a pointer is.
template <class... Arguments>
void Gpu::call(const char* name, Arguments... arguments) const {
    int (*const function)(Arguments...) = driver_.find(name);
    const int code = function(arguments...);
    if (code == 0) return;
    int (*const explain)(int, const char**) = driver_.find("cuGetErrorString");
    const char* text = nullptr;
    explain(code, &text);
    throw kernels::DeviceError(
        fmt::format("{}: {} (CUDA error {})", name, text == nullptr ? "unknown" : text, code));
}

Gpu::Gpu() {
    int device = 0;
    void* context = nullptr;
    call("cuInit", 0U);
    call("cuDeviceGet", &device, 0);
    call("cuDevicePrimaryCtxRetain", &context, device);
    call("cuCtxSetCurrent", context);
}

std::shared_ptr<std::byte> Gpu::allocate(std::size_t bytes) const {
    int (*const release)(std::byte*) = driver_.find("cuMemFree_v2");
    std::byte* memory = nullptr;
    call("cuMemAlloc_v2", &memory, bytes);
    return {memory, release};
}

void Gpu::write(std::byte* target, std::span<const std::byte> source) const {
    call("cuMemcpyHtoD_v2", target, source.data(), source.size());
    call("cuCtxSynchronize");  // a copy from pageable memory returns before it has arrived
}

void Gpu::read(std::span<std::byte> target, const std::byte* source) const {
    call("cuMemcpyDtoH_v2", target.data(), source, target.size());
}

}  // namespace shakedown::worker::fabric
