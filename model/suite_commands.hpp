#pragma once

#include <algorithm>
#include <string_view>

#include "model/suite.hpp"

/// What follows from a suite's commands.
namespace shakedown {

constexpr bool tells_of_each_gpu(ImportFormat format) {
    return format == ImportFormat::nvbandwidth || format == ImportFormat::dcgmi ||
           format == ImportFormat::gpu_burn;
}

inline bool is_site_metric(std::string_view name) {
    return name.starts_with(site_prefix);
}

/// Whether it is the row that stands for a command, and tells how that ended.
bool is_of_command(const auto& row) {
    return row.metric == row.task && is_site_metric(row.task);
}

inline bool has_command(const Suite& suite, CommandScope scope) {
    return std::ranges::count(suite.commands, scope, &SiteCommand::scope) > 0;
}

/// Whether anything is left for a retest, which skips the cluster's commands.
inline bool has_work_for_nodes(const Suite& suite) {
    return !suite.tasks.empty() || has_command(suite, CommandScope::device) ||
           has_command(suite, CommandScope::node);
}

/// Whether it has nothing but commands that tell of no single GPU. Its runs list none, since a GPU
/// that is listed would pass.
inline bool leaves_devices_out(const Suite& suite) {
    return suite.tasks.empty() && !suite.commands.empty() &&
           std::ranges::none_of(suite.commands, [](const SiteCommand& command) {
               return command.scope == CommandScope::device ||
                      (command.parser && tells_of_each_gpu(*command.parser));
           });
}

}  // namespace shakedown
