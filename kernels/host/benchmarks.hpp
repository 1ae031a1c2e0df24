#pragma once

#include "kernels/harness/bench.hpp"

namespace shakedown::kernels::host {

Benchmark bandwidth();
Benchmark latency();

}  // namespace shakedown::kernels::host
