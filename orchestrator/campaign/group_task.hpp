#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "model/collective.hpp"
#include "orchestrator/campaign/task_run.hpp"
#include "orchestrator/config/suite.hpp"
#include "orchestrator/groups/search.hpp"

namespace shakedown::campaign {

/// The suite's benchmark for groups of nodes, through one library.
class GroupTask {
public:
    /// Nothing if the suite does not ask for it.
    static std::optional<GroupTask> find(const Suite& suite, config::Catalog catalog,
                                         collective::Library library);

    const BenchmarkInfo& info() const { return *info_; }

    /// A round that searches takes only the size that is judged.
    Task task_for(groups::Purpose purpose) const;
    std::vector<std::uint64_t> sizes_for(groups::Purpose purpose) const;

    /// What stands for the task until it has results. It belongs in the first node's report.
    Result row_for(const std::vector<std::string>& nodes) const;

private:
    GroupTask(Task task, const BenchmarkInfo& info, collective::Library library, Mode mode)
        : task_(std::move(task)), info_(&info), library_(library), mode_(mode) {}

    Task task_;
    const BenchmarkInfo* info_;
    collective::Library library_;
    Mode mode_;
};

/// No wider than the verdict's, so that what that calls slow has been looked into.
constexpr double search_tolerance_of(collective::Library library) {
    return std::max(0.07, collective::leeway_of(library).usual);
}

/// Marks the row's task as done.
Measurement end_of(const Result& row, double started);

}  // namespace shakedown::campaign
