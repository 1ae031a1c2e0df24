#pragma once

#include "kernels/harness/bench.hpp"

namespace shakedown::kernels::collective {

Benchmark allreduce();

}  // namespace shakedown::kernels::collective
