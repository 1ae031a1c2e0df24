#include "kernels/device/cuda_kernel.hpp"
#include "kernels/memory/memory.h"

namespace shakedown::kernels {
namespace {

__device__ unsigned checked_vector(unsigned step) {
    return (blockIdx.x * vectors_to_check + step) * blockDim.x + threadIdx.x;
}

__device__ uint4 pattern_vector(Pattern pattern, unsigned vector) {
    const unsigned word = 4 * vector;
    return {pattern_word(pattern, word), pattern_word(pattern, word + 1),
            pattern_word(pattern, word + 2), pattern_word(pattern, word + 3)};
}

__global__ void write_pattern(uint4* memory, Pattern pattern) {
    memory[thread_index()] = pattern_vector(pattern, thread_index());
}

__global__ void copy_vectors(uint4* __restrict__ target, const uint4* __restrict__ source) {
    target[thread_index()] = source[thread_index()];
}

__device__ __noinline__ void note_mismatches(CheckReport* report, Pattern pattern, unsigned vector,
                                             uint4 found) {
    const unsigned words[] = {found.x, found.y, found.z, found.w};
    for (unsigned i = 0; i < 4; ++i) {
        if (words[i] == pattern_word(pattern, 4 * vector + i)) continue;
        const unsigned earlier = atomicAdd(&report->errors, 1);
        if (earlier < mismatches_kept) report->first[earlier] = {4 * vector + i, words[i]};
    }
}

__global__ void check_pattern(const uint4* __restrict__ memory, Pattern pattern,
                              CheckReport* report) {
    uint4 found[vectors_to_check];  // all loads are under way before the first is needed
#pragma unroll
    for (unsigned step = 0; step < vectors_to_check; ++step)
        found[step] = memory[checked_vector(step)];
#pragma unroll
    for (unsigned step = 0; step < vectors_to_check; ++step) {
        const unsigned vector = checked_vector(step);
        const uint4 is = found[step], should = pattern_vector(pattern, vector);
        if ((is.x ^ should.x) | (is.y ^ should.y) | (is.z ^ should.z) | (is.w ^ should.w))
            note_mismatches(report, pattern, vector, is);
    }
    if (threadIdx.x == 0) atomicAdd(&report->blocks, 1);
}

}  // namespace

CudaKernels memory_kernels() {
    return {offer<write_pattern>("write_pattern"), offer<copy_vectors>("copy_vectors"),
            offer<check_pattern>("check_pattern")};
}

}  // namespace shakedown::kernels
