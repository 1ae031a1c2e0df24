#pragma once

#include <memory>
#include <optional>
#include <string>

/// Finds the site's NCCL, for the worker that uses it and for `doctor`.
namespace shakedown {

struct NcclFile {
    std::shared_ptr<void> module;
    std::string path;
    int code = 0;  // of its version: 22803

    std::string version() const;
};

inline constexpr const char* how_to_get_nccl =
    "load its module, or add the folder of libnccl.so.2 to LD_LIBRARY_PATH";

/// Looks where the loader does, in $NCCL_HOME, in $CUDA_HOME, and in /usr/local/cuda.
std::optional<NcclFile> load_nccl();

}  // namespace shakedown
