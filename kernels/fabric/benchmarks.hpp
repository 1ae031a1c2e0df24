#pragma once

#include "model/benchmark.hpp"
#include "model/names.hpp"

/// The benchmarks between two ports. They need no Device, so their code is in worker/fabric.
namespace shakedown::kernels::fabric {

/// Where the bytes lie, at both ends.
enum class Memory { host, device };
constexpr auto names_of(Memory) {
    return words("host", "device");
}

BenchmarkInfo bandwidth();
BenchmarkInfo latency();

}  // namespace shakedown::kernels::fabric
