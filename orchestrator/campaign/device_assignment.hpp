#pragma once

#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "orchestrator/campaign/discovery.hpp"
#include "orchestrator/campaign/options.hpp"
#include "orchestrator/placement/placement.hpp"

namespace shakedown::campaign {

/// What one rank tells its node's leader after discovery.
struct RankDiscovery {
    std::vector<Discovery> backends;  // those that it asked
    placement::CpuSet allowed;
    GpuNames named;  // by its CUDA_VISIBLE_DEVICES

    static auto fields(auto& s) { return std::tie(s.backends, s.allowed, s.named); }
};

/// What says, apart from the back ends, which devices a node should have.
struct Expectation {
    DeviceChoice choice = DeviceChoice::automatic;
    std::optional<std::uint64_t> gpus;  // 0 says nothing: it is what a job without GRES holds
    std::vector<std::string> pci_gpus;
    std::vector<DeviceRecord> surveyed;  // by NVML
    std::string survey_problem;          // about the GPUs that NVML counts and cannot describe
    std::string visibility_hint;
    bool every_backend = true;
    bool idle_only = false;
    bool needs_no_device = false;
};

struct DeviceAssignment {
    std::vector<placement::Binding> bindings;
    std::vector<Event> events;  // what is missing or left out
    std::string team_backend;   // for tasks of several devices: the first that lists the most

    static auto fields(auto& s) { return std::tie(s.bindings, s.events, s.team_backend); }
};

/// Chooses the devices to measure, gives each to a rank, and accounts for the rest. `auto` takes
/// CPU devices only where nothing hints at a GPU, so that a broken driver cannot pass for a result.
DeviceAssignment assign_devices(std::span<const RankDiscovery> ranks, const Expectation& expected,
                                const placement::Topology& topology);

}  // namespace shakedown::campaign
