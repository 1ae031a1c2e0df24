#pragma once

#include <functional>
#include <span>

#include "kernels/device/host.hpp"
#include "kernels/harness/bench.hpp"

/// What the benchmarks of a host's memory share.
namespace shakedown::kernels::host {

inline constexpr std::size_t words_in_block = (2 << 20) / sizeof(std::uint64_t);

Parameter bytes_parameter();

/// A NUMA node's cores, each with an equal share of a buffer there, in whole blocks.
class Crew {
public:
    using Job = std::function<void(std::size_t member)>;

    Crew(const Bench& bench, const NumaNode& node);

    std::size_t size() const { return node_.usable.size(); }
    std::span<std::uint64_t> words() const { return memory_->words(); }
    std::span<std::uint64_t> share_of(std::size_t member) const;

    /// Runs the job on every core, and throws what a member threw.
    void prepare(const Job& job) const;

    /// The same on the first `members`, with a watch on what else runs. The caller's own thread
    /// does `meanwhile`, which must not throw.
    void measure(std::size_t members, const Job& job, const std::function<void()>& meanwhile = {});

    /// With the caveat that the last `measure` calls for, if any.
    Figures figures(Samples samples) const;

private:
    /// Gives the share of its time for which the average member had its core.
    double run(std::size_t members, const Job& job, const std::function<void()>& meanwhile) const;
    const char* caveat() const;

    Host& host_;
    const NumaNode& node_;
    std::unique_ptr<HostMemory> memory_;
    bool was_crowded_ = false;
};

/// One point for each NUMA node.
void measure_numa_nodes(Bench& bench, const Metric& metric, const char* method,
                        Samples (*take)(const Bench& bench, Crew& crew));

}  // namespace shakedown::kernels::host
