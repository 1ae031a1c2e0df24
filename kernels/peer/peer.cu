#include "kernels/device/cuda_kernel.hpp"

namespace shakedown::kernels {
namespace {

// Volatile, so that no hop is served by this GPU's own cache. A spoilt link is a wrong answer, and
// the bound keeps it from being a fault too.
__global__ void chase_peer(const volatile unsigned* words, unsigned last, unsigned at,
                           unsigned hops, unsigned* end) {
    for (unsigned i = 0; i < hops && at <= last; ++i) at = words[at];
    *end = at;
}

}  // namespace

CudaKernels peer_kernels() {
    return {offer<chase_peer>("chase_peer")};
}

}  // namespace shakedown::kernels
