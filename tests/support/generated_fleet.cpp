#include "tests/support/generated_fleet.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/catalog.hpp"
#include "model/version.hpp"
#include "tests/support/generated_gpu.hpp"
#include "tests/support/gpu_profile.hpp"

namespace shakedown::support {
namespace {

constexpr double first_run_started = 1'767'603'600;  // 2026-01-05 09:00 UTC
constexpr double seconds_between_runs = 30 * 86400;

RunInfo generated_run(const FleetPlan& plan) {
    Suite suite = {.name = "full", .mode = plan.mode, .backends = plan.backends};
    for (const BenchmarkInfo& benchmark : kernels::benchmark_infos()) {
        if (!benchmark.is_default()) continue;
        Task& task = suite.tasks.emplace_back(Task{.benchmark = benchmark.name});
        for (const Parameter& parameter : benchmark.parameters)
            task.settings[parameter.name] = parameter.defaults;
    }
    return {.id = fmt::format("generated-{}-{}", plan.seed, plan.run),
            .job_id = std::to_string(1000 + plan.run),
            .started = first_run_started + static_cast<double>(plan.run) * seconds_between_runs,
            .origin = Origin::generated,
            .suite = std::move(suite),
            .software = {{"shakedown", std::string(version())}}};
}

std::vector<Metric> generated_metrics() {
    std::vector<Metric> metrics;
    for (const BenchmarkInfo& benchmark : kernels::benchmark_infos())
        if (benchmark.is_default())
            metrics.insert(metrics.end(), benchmark.metrics.begin(), benchmark.metrics.end());
    return metrics;
}

Facts generated_host(const NodeReport& report, const GpuProfile& gpu) {
    return {{host_fact::hostname, report.node.name},
            {host_fact::cpu, gpu.cpu},
            {host_fact::cpu_count, "32"},
            {host_fact::governor, "performance"},
            {host_fact::kernel, "5.14.0-427.el9.x86_64"},
            {host_fact::os, "Rocky Linux 9.4"},
            {host_fact::memory_bytes, "274877906944"},
            {host_fact::mpi, "Open MPI 4.1.6"},
            {host_fact::slurm_job, report.run.job_id},
            {host_fact::slurm_partition, "gpu"},
            {host_fact::slurm_cluster, "generated"}};
}

}  // namespace

NodeKind nodes_of(std::size_t count, std::size_t gpus, GpuModel model) {
    return {count, std::vector<GpuModel>(gpus, model)};
}

GeneratedFleet::GeneratedFleet(FleetPlan plan)
    : plan_(std::move(plan)), manifest_{.run = generated_run(plan_)} {
    std::ranges::stable_sort(plan_.faults, {}, &Fault::node);
    std::size_t count = 0;
    for (const NodeKind& kind : plan_.nodes) count += kind.count;
    manifest_.nodes.resize(count);

    const std::size_t digits = std::max<std::size_t>(std::to_string(count).size(), 2);
    for (std::size_t node = 0; node < count; ++node)
        manifest_.nodes[node] = {fmt::format("{}{:0{}}", plan_.prefix, node + 1, digits),
                                 gpus_of(node).size()};
}

std::size_t GeneratedFleet::chassis_of(std::size_t node) const {
    return (node + plan_.shift) % size();
}

const std::vector<GpuModel>& GeneratedFleet::gpus_of(std::size_t node) const {
    auto kind = plan_.nodes.begin();
    for (std::size_t left = chassis_of(node); left >= kind->count; ++kind) left -= kind->count;
    return kind->gpus;
}

std::span<const Fault> GeneratedFleet::faults_of(std::size_t node) const {
    return std::ranges::equal_range(plan_.faults, node, {}, &Fault::node);
}

bool GeneratedFleet::has_fault(std::size_t node, FaultKind kind) const {
    return std::ranges::count(faults_of(node), kind, &Fault::kind) > 0;
}

bool GeneratedFleet::is_missing(std::size_t node) const {
    return has_fault(node, FaultKind::missing_node);
}

Dice GeneratedFleet::hardware_of(std::size_t node, std::size_t gpu) const {
    const Dice first = Dice(plan_.seed).of(chassis_of(node)).of(gpu);
    const bool is_exchanged = std::ranges::any_of(faults_of(node), [&](const Fault& fault) {
        return fault.kind == FaultKind::exchanged && fault.gpu == gpu;
    });
    return is_exchanged ? first.of("spare") : first;
}

std::string GeneratedFleet::device_id(std::size_t node, std::size_t gpu) const {
    Dice dice = hardware_of(node, gpu).of("uuid");
    const std::uint64_t high = dice.bits();
    const std::uint64_t low = dice.bits();
    return fmt::format("GPU-{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", high >> 32, (high >> 16) & 0xffff,
                       high & 0xffff, low >> 48, low & 0xffff'ffff'ffff);
}

NodeReport GeneratedFleet::report(std::size_t node) const {
    static const std::vector<Metric> metrics = generated_metrics();
    NodeReport report = {
        .run = manifest_.run, .node = manifest_.nodes.at(node), .metrics = metrics};
    const std::vector<GpuModel>& gpus = gpus_of(node);
    if (gpus.empty()) return report;

    // The oldest GPU decides the host and the driver.
    const GpuProfile& oldest = profile_of(std::ranges::min(gpus));
    report.host = generated_host(report, oldest);
    const double host_cost = 1 + plan_.spread * Dice(plan_.seed).of("host").of(node).normal();
    for (std::size_t slot = 0; slot < gpus.size(); ++slot) {
        std::vector<Fault> faults;
        std::ranges::copy_if(faults_of(node), std::back_inserter(faults),
                             [slot](const Fault& fault) { return fault.gpu == slot; });
        if (std::ranges::count(faults, FaultKind::missing_gpu, &Fault::kind) > 0) continue;

        const Dice hardware = hardware_of(node, slot);
        GeneratedGpu{
            .plan = plan_,
            .model = gpus[slot],
            .host = std::ranges::min(gpus),
            .id = device_id(node, slot),
            .slot = slot,
            .driver = has_fault(node, FaultKind::other_driver) ? "550.54.15" : oldest.driver,
            .faults = std::move(faults),
            .hardware = hardware,
            .noise = hardware.of("run").of(plan_.run),
            .host_cost = host_cost}
            .add_to(report);
    }
    return report;
}

}  // namespace shakedown::support
