#include "kernels/collective/collective.h"
#include "kernels/device/cuda_kernel.hpp"

namespace shakedown::kernels {
namespace {

__global__ void write_terms(float* own, Terms terms) {
    for (unsigned i = thread_index(); i < terms.count; i += gridDim.x * blockDim.x)
        own[i] = static_cast<float>(own_term(terms, i));
}

__global__ void check_sums(const float* __restrict__ sums, Terms terms, SumReport* report) {
    for (unsigned i = thread_index(); i < terms.count; i += gridDim.x * blockDim.x) {
        if (sums[i] == static_cast<float>(right_sum(terms, i))) continue;
        if (atomicAdd(&report->errors, 1) > 0) continue;
        report->index = i;
        report->found = sums[i];
    }
    if (threadIdx.x == 0) atomicAdd(&report->blocks, 1);
}

}  // namespace

CudaKernels collective_kernels() {
    return {offer<write_terms>("write_terms"), offer<check_sums>("check_sums")};
}

}  // namespace shakedown::kernels
