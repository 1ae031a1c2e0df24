#include "worker/driver_variables.hpp"

#include <fmt/ranges.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <span>

#include "model/names.hpp"

namespace shakedown::worker {
namespace {

constexpr auto cleared_variables = words(
    // NVIDIA: how work is queued, and at which clock it runs
    "CUDA_LAUNCH_BLOCKING", "CUDA_SCALE_LAUNCH_QUEUES", "CUDA_DEVICE_MAX_*CONNECTIONS",
    "CUDA_GRAPHS_USE_NODE_PRIORITY", "CUDA_AUTO_BOOST", "CUDA_DISABLE_PERF_BOOST",
    "CUDA_DEVICE_DEFAULT_PERSISTING_L2_CACHE_PERCENTAGE_LIMIT",
    // which code runs, and when it is loaded
    "CUDA_FORCE_*JIT", "CUDA_DISABLE_*JIT", "CUDA_MODULE_*LOADING",
    // an error that waits for a debugger would look like a hang
    "CUDA_DEVICE_WAITS_ON_EXCEPTION", "CUDA_ENABLE_*COREDUMP*",
    // cuBLAS: which product is computed, and how
    "NVIDIA_TF32_OVERRIDE", "CUBLAS_*", "CUBLASLT_*",
    // NCCL: every group would meet at this one address
    "NCCL_COMM_ID",
    // AMD
    "AMD_SERIALIZE_*", "AMD_OCL_WAIT_COMMAND", "AMD_OCL_*_OPTIONS*", "AMD_LOG_LEVEL",
    "AMD_DIRECT_DISPATCH", "GPU_FLUSH_ON_EXECUTION", "GPU_MAX_HW_QUEUES", "GPU_MAX_WORKGROUP_SIZE*",
    // PoCL
    "POCL_DEBUG", "POCL_EXTRA_BUILD_FLAGS");

constexpr auto recorded_variables = words(
    "CUDA_MPS_*_PERCENTAGE", "CUDA_MPS_*_LIMIT", "CUDA_MPS_CLIENT_PRIORITY", "CUDA_INJECTION*_PATH",
    "OPENCL_LAYERS", "HSA_ENABLE_*", "HSA_DISABLE_*", "HSA_XNACK", "HSA_CU_MASK",
    "HSA_OVERRIDE_GFX_VERSION", "HSA_TOOLS_LIB", "ROC_GLOBAL_CU_MASK", "ROC_ACTIVE_WAIT_TIMEOUT",
    "GPU_MAX_HEAP_SIZE", "GPU_*_ALLOC_PERCENT", "GPU_BLIT_ENGINE_TYPE", "GPU_FORCE_BLIT_COPY_SIZE",
    "POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT", "POCL_AFFINITY", "POCL_WORK_GROUP_METHOD");

std::string variable_of(const std::string& entry) {
    return entry.substr(0, entry.find('='));
}

/// The environment's `NAME=value` entries whose name matches one of the globs.
std::set<std::string> entries_matching(std::span<const std::string_view> globs) {
    std::set<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string name = variable_of(*entry);
        const auto matches = [&](std::string_view glob) {
            return fnmatch(std::string(glob).c_str(), name.c_str(), 0) == 0;
        };
        if (std::ranges::any_of(globs, matches)) entries.emplace(*entry);
    }
    return entries;
}

}  // namespace

void clear_tuning_variables() {
    for (const std::string& entry : entries_matching(cleared_variables))
        unsetenv(variable_of(entry).c_str());
}

std::string driver_variables() {
    return fmt::format("{}", fmt::join(entries_matching(recorded_variables), " "));
}

}  // namespace shakedown::worker
