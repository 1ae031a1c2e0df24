#pragma once

#include "model/benchmark.hpp"

/// The benchmarks between two ports. They need no Device, so their code is in worker/fabric.
namespace shakedown::kernels::fabric {

BenchmarkInfo bandwidth();
BenchmarkInfo latency();

}  // namespace shakedown::kernels::fabric
