#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/report.hpp"
#include "tests/support/dice.hpp"

/// Made-up reports of the real size and shape, for tests and benchmarks. They are labelled
/// `Origin::generated`; their figures are plausible, and none of them was measured.
namespace shakedown::support {

enum class GpuModel { k20, v100, h100 };
constexpr auto names_of(GpuModel) {
    return words("k20", "v100", "h100");
}

/// So many nodes that each hold these GPUs.
struct NodeKind {
    std::size_t count = 1;
    std::vector<GpuModel> gpus;
};

/// `count` nodes with `gpus` GPUs of one model.
NodeKind nodes_of(std::size_t count, std::size_t gpus, GpuModel model);

enum class FaultKind {
    slow,          // `metric` is worse by `amount`, with nothing in the telemetry to say why
    hot,           // thermal slowdown: the SM clock and all that follows it fall by `amount`
    narrow_link,   // PCIe x4 of x16, and transfers to match
    wrong_answer,  // in `metric`
    timeout,       // in `metric`
    xid,           // Xid 79 during the run
    ecc,           // new uncorrectable errors
    other_driver,  // on the whole node
    missing_gpu,
    missing_node,
    exchanged,  // no fault: the slot holds another GPU
};
constexpr auto names_of(FaultKind) {
    return words("slow", "hot", "narrow_link", "wrong_answer", "timeout", "xid", "ecc",
                 "other_driver", "missing_gpu", "missing_node", "exchanged");
}

struct Fault {
    FaultKind kind = FaultKind::slow;
    std::size_t node = 0;
    std::size_t gpu = 0;
    std::string metric = "memory.bandwidth";  // a pattern: see `selects`
    double amount = 0.2;                      // a time grows by this share, a rate falls by it
};

enum class Detail {
    full,       // as a real `full` run
    summaries,  // every result, without samples or telemetry readings
    lean,       // as `summaries`, with only the headline and judged results
};
constexpr auto names_of(Detail) {
    return words("full", "summaries", "lean");
}

/// For drift, keep the seed, and let `run` and a `slow` fault's amount grow together.
struct FleetPlan {
    std::vector<NodeKind> nodes = {nodes_of(1, 4, GpuModel::h100)};
    std::vector<Fault> faults;
    Detail detail = Detail::full;
    std::vector<std::string> backends = {"cuda", "opencl"};
    Mode mode = Mode::concurrent;
    std::uint64_t seed = 1;  // chooses the hardware: UUIDs, and each device's own speed
    std::uint64_t run = 0;   // chooses the noise, the run id, and the date: 30 days apart
    std::size_t shift = 0;   // node i holds the GPUs that node i + shift has in an unshifted run
    double spread = 0.015;   // the standard deviation between devices, as a share
    std::string prefix = "gpu";  // nodes are gpu01, gpu02, ...; with more digits as needed
};

class GeneratedFleet {
public:
    explicit GeneratedFleet(FleetPlan plan);

    /// Expects every node and GPU of the plan, the missing ones too.
    const Manifest& manifest() const { return manifest_; }

    std::size_t size() const { return manifest_.nodes.size(); }

    /// Whether a `missing_node` fault says that this node has no report.
    bool is_missing(std::size_t node) const;

    /// The same plan gives the same report, in whatever order nodes are asked for.
    NodeReport report(std::size_t node) const;

    std::string device_id(std::size_t node, std::size_t gpu) const;

private:
    Dice hardware_of(std::size_t node, std::size_t gpu) const;
    std::size_t chassis_of(std::size_t node) const;
    const std::vector<GpuModel>& gpus_of(std::size_t node) const;
    std::span<const Fault> faults_of(std::size_t node) const;
    bool has_fault(std::size_t node, FaultKind kind) const;

    FleetPlan plan_;
    Manifest manifest_;
};

}  // namespace shakedown::support
