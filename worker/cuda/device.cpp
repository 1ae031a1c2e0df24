#include "worker/cuda/device.hpp"

#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <map>

#include "worker/cuda/communicator.hpp"
#include "worker/cuda/launches.hpp"
#include "worker/cuda/memory.hpp"
#include "worker/cuda/peer_access.hpp"
#include "worker/cuda/products.hpp"
#include "worker/cuda/programs.hpp"
#include "worker/nvidia.hpp"

namespace shakedown::worker::cuda {
namespace {

using namespace kernels;

void unload_module(CUmodule module) {
    driver().unload_module(module);
}

struct MemoryInfo {
    std::size_t free = 0;
    std::size_t total = 0;
};

MemoryInfo memory_info() {
    MemoryInfo memory;
    check(cudaMemGetInfo(&memory.free, &memory.total), "cudaMemGetInfo");
    return memory;
}

Capabilities capabilities_of(int ordinal) {
    const auto limit = [ordinal](cudaDeviceAttr name) {
        return static_cast<std::uint32_t>(attribute(name, ordinal));
    };
    // The clock is in kHz, and data moves on both of its edges.
    const double pin_rate =
        2e3 * limit(cudaDevAttrMemoryClockRate) * limit(cudaDevAttrGlobalMemoryBusWidth) / 8 / 1e9;
    return {.backend = "cuda",
            .apis = {Api::runtime, Api::driver},
            .units = limit(cudaDevAttrMultiProcessorCount),
            .max_block = limit(cudaDevAttrMaxThreadsPerBlock),
            .max_buffer_bytes = memory_info().total / 2,
            .last_cache_bytes = limit(cudaDevAttrL2CacheSize),
            .shared_bytes = limit(cudaDevAttrMaxSharedMemoryPerBlock),
            .constant_bytes = limit(cudaDevAttrTotalConstantMemory),
            .argument_bytes = cuda_argument_bytes,
            .pin_rate_gb_s = pin_rate > 0 ? pin_rate : no_value,
            .sees_hardware = true,
            .has_product_library = true};
}

class CudaDevice : public Device {
public:
    explicit CudaDevice(int ordinal)
        : capabilities_(capabilities_of(ordinal)),
          generation_(attribute(cudaDevAttrComputeCapabilityMajor, ordinal)),
          capability_(10 * generation_ + attribute(cudaDevAttrComputeCapabilityMinor, ordinal)),
          peer_access_(make_peer_access(ordinal)) {
        const cudaFuncAttributes code =
            load(find_kernel({.program = "basic", .kernel = "increment"}));
        source_generation_ = code.ptxVersion / 10;
    }

    const Capabilities& capabilities() const override { return capabilities_; }

    AtomicSupport support(const Atomic& atomic) const override {
        // The add of doubles is chosen in the source, which may be for an older GPU than this one.
        const bool adds_doubles = atomic.type == AtomicType::f64 && atomic.op == AtomicOp::add;
        return nvidia_support(atomic, adds_doubles ? source_generation_ : generation_);
    }

    std::uint64_t free_bytes() const override { return memory_info().free; }

    std::unique_ptr<Buffer> allocate(std::uint64_t bytes) override {
        require_within(bytes, capabilities_.max_buffer_bytes, "bytes in one buffer");
        return make_buffer(bytes);
    }

    std::unique_ptr<PinnedMemory> allocate_pinned(std::uint64_t bytes) override {
        return make_pinned(bytes);
    }

    std::unique_ptr<Kernel> bind(const KernelCall& call) override {
        require_fit(call, capabilities_);
        const CudaKernel& kernel = find_kernel(call);
        if (call.api == Api::driver)
            return make_driver_kernel(module_function(call.kernel), kernel, call,
                                      stream(call.stream));

        load(kernel);
        if (call.constants != nullptr) {
            check(cudaMemcpyToSymbol(kernel.constants, address_of(*call.constants),
                                     call.constants->bytes(), 0, cudaMemcpyDeviceToDevice),
                  "cudaMemcpyToSymbol");
            check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
        }
        return make_runtime_kernel(kernel, call, stream(call.stream));
    }

    std::unique_ptr<Work> bind_copy(PinnedMemory& host, Buffer& device, Direction direction,
                                    std::uint32_t number) override {
        return make_copy(host, device, direction, stream(number));
    }

    std::unique_ptr<Product> bind_product(const ProductCall& call) override {
        return make_product(call, capability_);
    }

    PeerAccess* peer_access() override { return peer_access_.get(); }

    void set_wait_mode(WaitMode mode) override {
        const cudaError_t code = cudaSetDeviceFlags(
            mode == WaitMode::spin ? cudaDeviceScheduleSpin : cudaDeviceScheduleBlockingSync);
        if (code != cudaErrorSetOnActiveProcess) return check(code, "cudaSetDeviceFlags");
        cudaGetLastError();
        throw Unsupported("this driver cannot change how a running process waits");
    }

    std::unique_ptr<Communicator> join(const Membership& membership) override {
        return make_communicator(membership);
    }

    void begin_profile(const std::string& name) override {
        check(cudaProfilerStart(), "cudaProfilerStart");
        nvtxRangePushA(name.c_str());
    }

    void end_profile() noexcept override {
        nvtxRangePop();
        cudaProfilerStop();
    }

private:
    const CudaKernel& find_kernel(const KernelCall& call) {
        CudaKernels& offered = programs_[call.program];
        if (offered.empty()) offered = program_kernels(call.program);
        const std::string name =
            call.variant.empty() ? call.kernel : call.kernel + " " + join_params(call.variant);
        const auto found = std::ranges::find(offered, name, &CudaKernel::name);
        if (found == offered.end())
            throw std::logic_error(call.program + ".cu offers no kernel " + name);
        return *found;
    }

    /// The runtime would otherwise load a kernel during its first, timed, launch.
    static cudaFuncAttributes load(const CudaKernel& kernel) {
        cudaFuncAttributes attributes{};
        check(cudaFuncGetAttributes(&attributes, kernel.function), "loading a kernel");
        return attributes;
    }

    CUfunction module_function(const std::string& name) {
        if (!module_)
            module_ =
                create<Module>("cuModuleLoadData", driver().load_module, launch_module_image());
        CUfunction function = nullptr;
        check(driver().find_function(&function, module_.get(), name.c_str()),
              "cuModuleGetFunction");
        return function;
    }

    cudaStream_t stream(std::uint32_t number) {
        if (number == 0) return nullptr;
        Stream& made = streams_[number];
        if (!made)
            made = create<Stream>("cudaStreamCreateWithFlags", cudaStreamCreateWithFlags,
                                  unsigned{cudaStreamNonBlocking});
        return made.get();
    }

    using Module = Handle<CUmodule, unload_module>;

    Capabilities capabilities_;
    int generation_;
    int capability_;
    std::unique_ptr<PeerAccess> peer_access_;
    int source_generation_ = 0;
    std::map<std::string, CudaKernels> programs_;
    std::map<std::uint32_t, Stream> streams_;
    Module module_;
};

}  // namespace

std::unique_ptr<Device> open_device(int ordinal) {
    check(cudaSetDevice(ordinal), "cudaSetDevice");
    check(cudaSetDeviceFlags(cudaDeviceScheduleSpin), "cudaSetDeviceFlags");
    check(cudaFree(nullptr), "making a context");
    return std::make_unique<CudaDevice>(ordinal);
}

}  // namespace shakedown::worker::cuda
