#include "worker/cuda/peer_access.hpp"

#include <fmt/format.h>

#include "worker/cuda/memory.hpp"
#include "worker/nvidia.hpp"

namespace shakedown::worker::cuda {
namespace {

using kernels::Wiring;

/// Some virtual GPUs share no memory, and without NVSwitch a GPU has at most eight peers.
void check_sharing(cudaError_t code, std::string_view call) {
    if (code != cudaErrorNotSupported && code != cudaErrorPeerAccessUnsupported &&
        code != cudaErrorTooManyPeers)
        return check(code, call);
    cudaGetLastError();
    throw kernels::Unsupported(fmt::format("{}: {}", call, cudaGetErrorString(code)));
}

class CudaPeerAccess : public kernels::PeerAccess {
public:
    explicit CudaPeerAccess(int ordinal) : ordinal_(ordinal) {}

    std::string pci_address() const override {
        return worker::pci_address(attribute(cudaDevAttrPciDomainId, ordinal_),
                                   attribute(cudaDevAttrPciBusId, ordinal_),
                                   attribute(cudaDevAttrPciDeviceId, ordinal_));
    }

    Wiring wiring_to(const std::string& address) const override {
        int peer = 0;
        if (cudaDeviceGetByPCIBusId(&peer, address.c_str()) != cudaSuccess) {
            cudaGetLastError();
            return {Wiring::Kind::hidden};
        }
        if (peer == ordinal_) return {Wiring::Kind::same_device};
        const auto ask = [&](cudaDeviceP2PAttr name) {
            int value = 0;
            check(cudaDeviceGetP2PAttribute(&value, name, ordinal_, peer),
                  "cudaDeviceGetP2PAttribute");
            return value;
        };
        if (ask(cudaDevP2PAttrAccessSupported) == 0) return {Wiring::Kind::none};
        // CUDA does not name the link, but only NVLink carries all its atomics.
        if (ask(cudaDevP2PAttrNativeAtomicSupported) == 0) return {Wiring::Kind::pcie};
        return {Wiring::Kind::nvlink, ask(cudaDevP2PAttrPerformanceRank)};
    }

    std::string lend(const kernels::Buffer& buffer) override {
        cudaIpcMemHandle_t handle{};
        check_sharing(cudaIpcGetMemHandle(&handle, address_of(buffer)), "cudaIpcGetMemHandle");
        return {handle.reserved, sizeof handle.reserved};
    }

    std::unique_ptr<kernels::Buffer> borrow(const std::string& loan, std::uint64_t bytes) override {
        cudaIpcMemHandle_t handle{};
        loan.copy(handle.reserved, sizeof handle.reserved);
        void* address = nullptr;
        check_sharing(cudaIpcOpenMemHandle(&address, handle, cudaIpcMemLazyEnablePeerAccess),
                      "cudaIpcOpenMemHandle");
        return make_buffer({address, cudaIpcCloseMemHandle}, bytes);
    }

    std::unique_ptr<kernels::Work> bind_copy(kernels::Buffer& target,
                                             const kernels::Buffer& source) override {
        return make_copy(target, source);
    }

private:
    int ordinal_;
};

}  // namespace

std::unique_ptr<kernels::PeerAccess> make_peer_access(int ordinal) {
    return std::make_unique<CudaPeerAccess>(ordinal);
}

}  // namespace shakedown::worker::cuda
