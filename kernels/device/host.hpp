#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace shakedown::kernels {

/// Memory, and the cores beside it. CPUs go by the operating system's numbers.
struct NumaNode {
    unsigned number = 0;
    std::uint64_t memory_bytes = 0;
    std::uint64_t cache_bytes = 0;  // all of the last level
    std::size_t cores = 0;
    std::vector<unsigned> cpus;    // all their hardware threads
    std::vector<unsigned> usable;  // one on each core that this worker may use
};

/// Pages that come into being when they are first written.
class HostMemory {
public:
    virtual ~HostMemory() = default;
    virtual std::span<std::uint64_t> words() = 0;

    /// False where a container forbids it, so that a page may lie on another NUMA node.
    virtual bool is_bound() const = 0;
};

/// All that a benchmark knows of the machine itself. Calls throw std::runtime_error.
class Host {
public:
    virtual ~Host() = default;

    /// Those with cores of their own: not a GPU's memory, nor an expander's.
    virtual const std::vector<NumaNode>& numa_nodes() const = 0;

    virtual std::unique_ptr<HostMemory> allocate(const NumaNode& node, std::uint64_t bytes) = 0;
    virtual void pin_this_thread(unsigned cpu) const = 0;

    /// How long these CPUs have worked since the machine started, in sum.
    virtual double busy_seconds(std::span<const unsigned> cpus) const = 0;
};

}  // namespace shakedown::kernels
