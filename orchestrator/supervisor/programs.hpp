#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace shakedown::supervisor {

/// A program called `shakedown-worker-NAME`. NAME is a back end, and a toolkit's version if the
/// back end has several: `opencl`, `cuda11`, `cuda12.4`.
struct WorkerProgram {
    std::string name;
    std::string backend;
    std::filesystem::path path;
};

struct Programs {
    std::vector<WorkerProgram> workers;  // by back end, and the newest toolkit first
    std::optional<std::filesystem::path> monitor;
    std::optional<std::filesystem::path> host;    // measures the machine's own memory
    std::optional<std::filesystem::path> fabric;  // the worker for a network port
};

/// The folders of SHAKEDOWN_WORKER_PATH, then that of the running program.
std::vector<std::filesystem::path> program_folders();

/// Of two programs with one name, that in the earlier folder is taken.
Programs find_programs(const std::vector<std::filesystem::path>& folders);

}  // namespace shakedown::supervisor
