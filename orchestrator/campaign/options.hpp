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
    std::string commands;  // see CommandStep
};

/// A node's command needs a task with all the node's GPUs, and the cluster's needs the allocation
/// to itself. So a job runs each kind in a step of its own.
enum class CommandStep { all, later, nodes, cluster };
constexpr auto names_of(CommandStep) {
    return words("all", "later", "nodes", "cluster");
}

inline CommandStep command_step(const RunOptions& options) {
    return from_name<CommandStep>(options.commands).value_or(CommandStep::all);
}

enum class DeviceChoice { automatic, gpu, cpu };
constexpr auto names_of(DeviceChoice) {
    return words("auto", "gpu", "cpu");
}

inline DeviceChoice device_choice(const RunInfo& run) {
    return from_name<DeviceChoice>(fact(run.options, option::device_type))
        .value_or(DeviceChoice::automatic);
}

}  // namespace shakedown::campaign
