#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "worker/fabric/gpu.hpp"
#include "worker/fabric/ucx.hpp"

namespace shakedown::worker::fabric {

/// Memory that is registered with the adapter once, so that no transfer pays for that.
class Region {
public:
    /// On the GPU, if one is given.
    Region(ucp_context_h context, const Gpu* gpu, std::size_t bytes);

    std::byte* data() const { return memory_.get(); }

    /// What a transfer from or to it tells UCX.
    ucp_request_param_t request_parameters() const;

    void write(std::span<const std::byte> source) const;

    /// In host memory, and good until the next call.
    std::span<const std::byte> read(std::size_t offset, std::size_t bytes);

private:
    ucs_memory_type_t type() const;

    const Gpu* gpu_;
    std::shared_ptr<std::byte> memory_;
    std::unique_ptr<ucp_mem, std::function<void(ucp_mem_h)>> registration_;
    std::vector<std::byte> copy_;
};

/// The bytes of one message.
struct Piece {
    const Region& region;
    std::size_t offset;
    std::size_t bytes;
};

}  // namespace shakedown::worker::fabric
