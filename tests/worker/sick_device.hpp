#pragma once

#include <algorithm>
#include <functional>

#include "kernels/device/device.hpp"

namespace shakedown::kernels {

/// A stand-in for a sick device: a real one, with a hook that may alter or refuse each kernel call.
class SickDevice : public Device {
public:
    explicit SickDevice(Device& real) : limits(real.capabilities()), real_(real) {}

    Capabilities limits;
    std::function<void(KernelCall&)> tamper = [](KernelCall&) {};
    bool drops_copies = false;
    std::uint64_t most_free_bytes = UINT64_MAX;

    const Capabilities& capabilities() const override { return limits; }
    AtomicSupport support(const Atomic& atomic) const override { return real_.support(atomic); }
    std::uint64_t free_bytes() const override {
        return std::min(real_.free_bytes(), most_free_bytes);
    }
    std::unique_ptr<Buffer> allocate(std::uint64_t bytes) override { return real_.allocate(bytes); }
    std::unique_ptr<PinnedMemory> allocate_pinned(std::uint64_t bytes) override {
        return real_.allocate_pinned(bytes);
    }
    std::unique_ptr<Kernel> bind(const KernelCall& call) override {
        KernelCall altered = call;
        tamper(altered);
        return real_.bind(altered);
    }
    std::unique_ptr<Work> bind_copy(PinnedMemory& host, Buffer& buffer, Direction direction,
                                    std::uint32_t stream) override {
        if (drops_copies) return real_.bind({.program = "launch", .kernel = "empty_0"});
        return real_.bind_copy(host, buffer, direction, stream);
    }
    std::unique_ptr<Product> bind_product(const ProductCall& call) override {
        return real_.bind_product(call);
    }
    void set_wait_mode(WaitMode mode) override { real_.set_wait_mode(mode); }
    void begin_profile(const std::string& /*name*/) override {}
    void end_profile() noexcept override {}

private:
    Device& real_;
};

}  // namespace shakedown::kernels
