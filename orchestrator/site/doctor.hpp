#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/cublas.hpp"
#include "model/facts.hpp"
#include "model/names.hpp"
#include "model/port.hpp"
#include "orchestrator/cluster/mpi_library.hpp"
#include "orchestrator/site/slurm.hpp"

/// Whether the main job can run from this host, and what to do if not.
namespace shakedown::site {

/// What one worker program says when it is asked for its devices.
struct WorkerTrial {
    std::string name;  // cuda13
    bool starts = false;
    std::size_t devices = 0;
    std::string problem;
};

/// What the worker for network ports says.
struct NetworkTrial {
    std::string library;  // UCX 1.18.0, /usr/lib/libucp.so.0
    std::string problem;  // with that, or with the first RDMA port that it cannot use
};

/// All that the diagnosis rests on.
struct Survey {
    Facts variables;
    Slurm slurm;
    Answer partitions;  // sinfo's `%R %D %G`
    cluster::MpiSearch mpi;
    std::vector<WorkerTrial> workers;
    std::size_t gpus_on_bus = 0;
    std::string nvidia_driver;           // its version; empty if it is not loaded
    std::vector<std::string> libraries;  // those of `driver_libraries` that load
    std::vector<CublasFile> cublas;      // the newest first
    std::string nccl;                    // its version and its file; empty if there is none
    std::vector<PortRecord> ports;       // those that `fabric` would test
    NetworkTrial network;
    std::filesystem::path job_script;  // empty if it is not there
    std::string folder_problem;        // why `results` cannot be written here
};

inline constexpr auto driver_libraries = words("libcuda.so.1", "libnvidia-ml.so.1");

Survey survey_site(std::vector<WorkerTrial> workers);

struct Diagnosis {
    enum class Level { ok, note, blocker };  // a blocker keeps the job from running

    Level level = Level::ok;
    std::string topic;
    std::string finding;  // with the fix, if there is a lack
};

std::vector<Diagnosis> diagnose(const Survey& survey);

}  // namespace shakedown::site
