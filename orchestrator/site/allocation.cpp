#include "orchestrator/site/allocation.hpp"

#include <algorithm>
#include <map>

#include "model/environment.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "orchestrator/cluster/launcher.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/site/gres.hpp"
#include "orchestrator/site/slurm.hpp"

namespace shakedown::site {
namespace {

std::string_view variable(const Facts& variables, std::string_view name) {
    const auto found = variables.find(name);
    return found == variables.end() ? std::string_view() : found->second;
}

using GpuCounts = std::map<std::string, std::uint64_t, std::less<>>;

GpuCounts read_gpu_counts(std::string_view job) {
    GpuCounts counts;
    for (const std::string_view line : split(job, '\n')) {
        if (!trim(line).starts_with("Nodes=")) continue;
        const std::uint64_t gpus = count_gpus(field(line, "GRES=")).all();
        for (const std::string& node : hostlist::expand(field(line, "Nodes=")))
            counts.emplace(node, gpus);
    }
    return counts;
}

/// scontrol lists every task of a job array for the array's own id.
std::string_view record_of(std::string_view job_id, std::string_view jobs) {
    while (!jobs.empty()) {
        const std::size_t next = jobs.find("\nJobId=");
        const std::string_view record = jobs.substr(0, next);
        if (field(record, "JobId=") == job_id) return record;
        jobs.remove_prefix(std::min(record.size() + 1, jobs.size()));
    }
    return {};
}

std::optional<double> read_time(std::string_view job, std::string_view label,
                                std::string_view otherwise) {
    for (const std::string_view line : split(job, '\n'))
        if (trim(line).starts_with("StartTime=")) return to_number(field(line, label));
    return to_number(otherwise);
}

std::vector<std::string> covered_nodes(const Facts& variables) {
    // mpirun starts its daemons as a step, and salloc its shell: neither is a choice of nodes.
    // Such special steps have the last numbers, which some versions print as negative.
    const double step = numeric_fact(variables, "SLURM_STEP_ID");
    const bool is_special = step < 0 || step >= 0xFFFFFFF0;
    const bool is_own_step = !is_special && !cluster::read_launch(variables).is_mpirun();
    std::string_view list = is_own_step ? variable(variables, "SLURM_STEP_NODELIST") : "";
    if (list.empty()) list = variable(variables, "SLURM_JOB_NODELIST");

    std::vector<std::string> nodes = hostlist::expand(list);
    std::ranges::sort(nodes, hostlist::natural_less);
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    return nodes;
}

}  // namespace

std::optional<Allocation> find_allocation(double patience_s) {
    const std::string job_id = environment("SLURM_JOB_ID");
    if (job_id.empty()) return std::nullopt;
    const Answer answer = ask_slurm({"scontrol", "show", "job", "-d", job_id}, patience_s);
    Allocation allocation = read_allocation(process_variables(), answer.text);
    if (!allocation.problem.empty() && !answer.problem.empty())
        allocation.problem += ": " + answer.problem;
    return allocation;
}

Allocation read_allocation(const Facts& variables, std::string_view job) {
    Allocation allocation{.job_id = std::string(variable(variables, "SLURM_JOB_ID"))};
    job = record_of(allocation.job_id, job);
    allocation.start_time =
        read_time(job, "StartTime=", variable(variables, "SLURM_JOB_START_TIME"));
    allocation.end_time = read_time(job, "EndTime=", variable(variables, "SLURM_JOB_END_TIME"));

    const GpuCounts counts = read_gpu_counts(job);
    for (std::string& name : covered_nodes(variables)) {
        ExpectedNode& node = allocation.nodes.emplace_back(ExpectedNode{.name = std::move(name)});
        if (const auto count = counts.find(node.name); count != counts.end())
            node.gpus = count->second;
        else
            allocation.problem = "Slurm did not say how many GPUs the job holds on each node";
    }
    return allocation;
}

}  // namespace shakedown::site
