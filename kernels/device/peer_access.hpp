#pragma once

#include <memory>
#include <string>

#include "kernels/device/device.hpp"

namespace shakedown::kernels {

/// What joins two GPUs of a node.
struct Wiring {
    enum class Kind {
        hidden,  // this process may not use the other GPU
        none,    // neither reaches the other's memory
        pcie,
        nvlink,
        same_device,
    };

    Kind kind = Kind::none;
    int tier = 0;  // the driver's mark, which tells one NVLink between them from two
};

/// A device's way into memory that another worker of the node holds.
class PeerAccess {
public:
    virtual ~PeerAccess() = default;

    virtual std::string pci_address() const = 0;
    virtual Wiring wiring_to(const std::string& pci_address) const = 0;

    /// Gives the bytes by which another worker can borrow the buffer. It must outlive the loan.
    virtual std::string lend(const Buffer& buffer) = 0;
    virtual std::unique_ptr<Buffer> borrow(const std::string& loan, std::uint64_t bytes) = 0;

    /// By this device's copy engines.
    virtual std::unique_ptr<Work> bind_copy(Buffer& target, const Buffer& source) = 0;
};

}  // namespace shakedown::kernels
