#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "model/device.hpp"
#include "model/facts.hpp"
#include "model/metric.hpp"
#include "model/port.hpp"
#include "model/result.hpp"
#include "model/suite.hpp"
#include "model/telemetry.hpp"

namespace shakedown {

/// Where a run's figures come from. Only the tests make `generated` ones.
enum class Origin { measured, imported, generated };
constexpr auto names_of(Origin) {
    return words("measured", "imported", "generated");
}

/// What the manifest and every report of one run share.
struct RunInfo {
    std::string id;
    std::string job_id;  // empty outside Slurm
    double started = 0;
    Origin origin = Origin::measured;
    Suite suite;
    Facts options;   // those of `run` that choose devices and workers, for `--resume`
    Facts software;  // versions by name: shakedown, hdf5, compiler

    static auto fields(auto& r) {
        return std::tie(r.id, r.job_id, r.started, r.origin, r.suite, r.options, r.software);
    }
};

/// The keys of RunInfo::options.
namespace option {
inline constexpr const char* backend = "backend";
inline constexpr const char* device_type = "device_type";
inline constexpr const char* worker = "worker";
inline constexpr const char* expect_gpus = "expect_gpus";
inline constexpr const char* idle_only = "idle_only";
inline constexpr const char* ports = "ports";  // mlx5_0,mlx5_1
// Only with commands, so that a retest can name them again.
inline constexpr const char* suite_file = "suite_file";
inline constexpr const char* suite_set = "suite_set";  // each `--set` on a line
}  // namespace option

/// Whether the run is a health check, which leaves busy GPUs alone and does not miss them.
inline bool is_idle_only(const RunInfo& run) {
    return fact(run.options, option::idle_only) == "yes";
}

struct ExpectedNode {
    std::string name;
    std::optional<std::uint64_t> gpus;  // unknown without Slurm or `--expect-gpus`

    static auto fields(auto& n) { return std::tie(n.name, n.gpus); }
};

/// `run.json`: what a run set out to measure.
struct Manifest {
    RunInfo run;
    std::vector<ExpectedNode> nodes;
    std::vector<std::string> notes;  // the job's, on how it had to measure

    static auto fields(auto& m) { return std::tie(m.run, m.nodes, m.notes); }
};

/// `nodes/NODE.h5`. It is complete in itself: planned work that was never done is in `results`
/// with the status `not_run`, and a missing GPU shows against `node.gpus`.
struct NodeReport {
    RunInfo run;
    ExpectedNode node;
    Facts host;
    std::vector<DeviceRecord> devices;
    std::vector<Metric> metrics;
    std::vector<Result> results;
    std::vector<Measurement> measurements;
    std::vector<Event> events;
    std::vector<PortRecord> ports;
    std::vector<CommandOutput> outputs;

    static auto fields(auto& r) {
        return std::tie(r.run, r.node, r.host, r.devices, r.metrics, r.results, r.measurements,
                        r.events, r.ports, r.outputs);
    }
};

}  // namespace shakedown
