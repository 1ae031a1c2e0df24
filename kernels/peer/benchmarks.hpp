#pragma once

#include "kernels/harness/bench.hpp"

namespace shakedown::kernels::peer {

Benchmark bandwidth();
Benchmark latency();

}  // namespace shakedown::kernels::peer
