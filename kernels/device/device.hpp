#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "kernels/device/atomics.hpp"
#include "kernels/device/errors.hpp"
#include "kernels/device/product.hpp"
#include "model/params.hpp"

/// All that a benchmark knows of CUDA and OpenCL. Every call is checked, and throws one of
/// errors.hpp; what a back end cannot do throws Unsupported.
namespace shakedown::kernels {

/// A way to launch a kernel.
enum class Api { runtime, driver, opencl };
constexpr auto names_of(Api) {
    return words("runtime", "driver", "opencl");
}

struct Capabilities {
    std::string backend;
    DeviceType type = DeviceType::gpu;
    std::vector<Api> apis;    // the first is the usual one
    std::uint32_t units = 1;  // SMs, or compute units
    std::uint32_t max_block = 1;
    std::uint64_t max_buffer_bytes = 0;
    std::uint64_t last_cache_bytes = 0;  // 0 where the back end does not say
    std::uint64_t shared_bytes = 0;
    std::uint64_t constant_bytes = 0;
    std::uint64_t argument_bytes = 0;
    double pin_rate_gb_s = no_value;
    bool sees_hardware = false;  // a kernel can read its SM's number, cycle counter and addresses
    bool events_by_default = false;
    bool has_doubles = true;
    bool has_product_library = false;  // where the site supplies it; see Device::bind_product

    bool is_cpu() const { return type == DeviceType::cpu; }
};

/// Device memory. Each call has finished when it returns.
class Buffer {
public:
    virtual ~Buffer() = default;
    virtual std::uint64_t bytes() const = 0;
    virtual void fill(std::uint8_t byte) = 0;
    virtual void write_bytes(std::span<const std::byte> source) = 0;
    virtual void read_bytes(std::span<std::byte> target) const = 0;

    template <class T>
    void write(const std::vector<T>& values) {
        write_bytes(std::as_bytes(std::span(values)));
    }

    template <class T>
    std::vector<T> read(std::size_t count) const {
        std::vector<T> values(count);
        read_bytes(std::as_writable_bytes(std::span(values)));
        return values;
    }
};

/// Page-locked host memory. It lies near the worker's cores, and so near the GPU.
class PinnedMemory {
public:
    virtual ~PinnedMemory() = default;
    virtual std::span<std::uint32_t> words() = 0;
};

/// A kernel's argument: a buffer, or a value of exactly the size that the kernel declares.
struct Argument {
    Argument(const Buffer& memory) : buffer(&memory) {}
    Argument(std::vector<std::byte> bytes) : value(std::move(bytes)) {}

    template <class T>
        requires std::is_trivially_copyable_v<T> && (!std::is_pointer_v<T>)
    Argument(const T& plain) : Argument(bytes_of(std::as_bytes(std::span(&plain, 1)))) {}

    const Buffer* buffer = nullptr;
    std::vector<std::byte> value;

private:
    static std::vector<std::byte> bytes_of(std::span<const std::byte> bytes) {
        return {bytes.begin(), bytes.end()};
    }
};

struct KernelCall {
    std::string program;  // the stem of its .cu and .cl files
    std::string kernel;
    Params variant;  // picks a template's instance in CUDA; becomes -DKEY_value in OpenCL
    std::uint64_t blocks = 1;
    std::uint32_t block = 1;
    std::vector<Argument> arguments;
    const Buffer* constants = nullptr;  // seen as constant memory; in OpenCL, the next argument
    std::uint64_t shared_bytes = 0;     // in OpenCL, the last argument
    std::optional<Api> api;
    std::uint32_t stream = 0;
};

enum class Direction { to_device, to_host };

/// Work whose arguments are bound, so that a timed loop holds nothing but the launch.
class Work {
public:
    virtual ~Work() = default;
    virtual void enqueue() = 0;

    /// For all the device's work, on every stream.
    virtual void wait() = 0;

    void run(std::uint64_t times = 1) {
        for (std::uint64_t i = 0; i < times; ++i) enqueue();
        wait();
    }
};

class Kernel : public Work {
public:
    /// Like `run`; gives the seconds between device events around the launches.
    virtual double run_between_events(std::uint64_t times) = 0;

    /// This many launches in a row, as one graph.
    virtual std::unique_ptr<Work> as_graph(std::uint64_t nodes) = 0;
};

/// Square matrices. The result's cell `j * side + i` is row i of `a` times row j of `b`.
struct ProductCall {
    ProductType type;
    std::uint32_t side;
    const Buffer& a;
    const Buffer& b;
    Buffer& result;
};

class Product : public Work {
public:
    /// The library's version and its choice of kernel, as one word.
    virtual std::string algorithm() const = 0;
};

/// A worker's place in a group that is forming.
struct Membership {
    std::size_t member = 0;
    std::size_t members = 1;
    /// Every member calls it once, and gets what the first has given.
    std::function<std::string(std::string)> from_first;
};

/// Devices that work together through the vendor's library. Each member makes the same calls.
class Communicator {
public:
    virtual ~Communicator() = default;
    virtual std::string version() const = 0;

    /// Adds up the members' floats, element by element.
    virtual std::unique_ptr<Work> bind_allreduce(const Buffer& terms, Buffer& sums) = 0;
};

enum class WaitMode { spin, block };
constexpr auto names_of(WaitMode) {
    return words("spin", "block");
}

class PeerAccess;

class Device {
public:
    virtual ~Device() = default;
    virtual const Capabilities& capabilities() const = 0;
    virtual AtomicSupport support(const Atomic& atomic) const = 0;
    virtual std::uint64_t free_bytes() const = 0;

    virtual std::unique_ptr<Buffer> allocate(std::uint64_t bytes) = 0;
    virtual std::unique_ptr<PinnedMemory> allocate_pinned(std::uint64_t bytes) = 0;

    /// The kernel is compiled and loaded on return.
    virtual std::unique_ptr<Kernel> bind(const KernelCall& call) = 0;
    virtual std::unique_ptr<Work> bind_copy(PinnedMemory& host, Buffer& device, Direction direction,
                                            std::uint32_t stream) = 0;

    /// By the vendor's library, which is loaded on first use.
    virtual std::unique_ptr<Product> bind_product(const ProductCall& call) = 0;

    /// Null where the back end has none.
    virtual PeerAccess* peer_access() { return nullptr; }

    /// A device spins until it is told otherwise.
    virtual void set_wait_mode(WaitMode mode) = 0;

    /// Returns once every member has joined. The library is loaded on first use.
    virtual std::unique_ptr<Communicator> join(const Membership& /*membership*/) {
        throw Unsupported("this back end has no library for collectives");
    }

    /// Brackets a region for the vendor's profiler, where there is one.
    virtual void begin_profile(const std::string& name) = 0;
    virtual void end_profile() noexcept = 0;
};

/// Throws Unsupported, with both figures, if `wanted` is past the device's `limit` for `what`.
void require_within(std::uint64_t wanted, std::uint64_t limit, std::string_view what);

/// Holds a call against the device's limits, so that both back ends refuse alike.
void require_fit(const KernelCall& call, const Capabilities& device);

constexpr std::uint64_t blocks_for(std::uint64_t threads, std::uint64_t block) {
    return (threads + block - 1) / block;
}

}  // namespace shakedown::kernels
