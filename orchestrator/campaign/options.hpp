#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/names.hpp"
#include "model/report.hpp"
#include "orchestrator/config/suite.hpp"

namespace shakedown::campaign {

/// The command line of `run`. What is empty was not given, and comes from the run that is resumed
/// or else from the defaults.
struct RunOptions {
    std::string suite;
    std::string folder;
    config::Overrides overrides;
    std::string backend;
    std::string device_type;
    std::string worker;
    std::string ports;  // as typed
    std::optional<std::uint64_t> expect_gpus;
    bool idle_only = false;
    bool resume = false;
    bool dry_run = false;
    bool prepare = false;
    bool no_mpi = false;
    bool profile = false;
};

enum class DeviceChoice { automatic, gpu, cpu };
constexpr auto names_of(DeviceChoice) {
    return words("auto", "gpu", "cpu");
}

inline DeviceChoice device_choice(const RunInfo& run) {
    return from_name<DeviceChoice>(fact(run.options, option::device_type))
        .value_or(DeviceChoice::automatic);
}

}  // namespace shakedown::campaign
