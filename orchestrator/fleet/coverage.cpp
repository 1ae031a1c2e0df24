#include "orchestrator/fleet/coverage.hpp"

#include <algorithm>

#include "orchestrator/fleet/suite_settings.hpp"

namespace shakedown::fleet {

bool only_health_checked(const Device& device, const Fleet& fleet) {
    return std::ranges::all_of(
        device.visits, [&](const Visit& visit) { return is_idle_only(fleet.runs[visit.run]); });
}

bool is_told_by_its_rows(const RunInfo& run) {
    return run.origin == Origin::imported || !run.suite.only.empty();
}

bool selects_as_much(const RunInfo& run, const RunInfo& other) {
    return run.suite.only.empty() || run.suite.only == other.suite.only;
}

bool covers(const RunInfo& run, const RunInfo& other) {
    if (is_idle_only(run) && !is_idle_only(other)) return false;
    if (!selects_as_much(run, other) || work_of(run, {}) != work_of(other, {})) return false;
    if (!run.suite.every_backend && other.suite.every_backend && other.suite.backends.size() > 1)
        return false;
    for (const std::string& backend : other.suite.backends)
        if (std::ranges::count(run.suite.backends, backend) == 0) return false;
    for (const SiteCommand& command : other.suite.commands) {
        const auto is_like = [&](const SiteCommand& own) { return own.does_work_of(command); };
        if (command.scope != CommandScope::cluster &&
            std::ranges::none_of(run.suite.commands, is_like))
            return false;
    }
    return std::ranges::all_of(other.suite.tasks, [&](const Task& task) {
        return std::ranges::find(run.suite.tasks, task) != run.suite.tasks.end();
    });
}

}  // namespace shakedown::fleet
