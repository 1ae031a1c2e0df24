#pragma once

#include <string>

#include "model/result.hpp"
#include "model/site_command.hpp"
#include "orchestrator/supervisor/command.hpp"
#include "orchestrator/supervisor/stop.hpp"

namespace shakedown::campaign {

/// Of each stream: how much is searched for figures, and how much a report keeps.
inline constexpr std::size_t most_searched_bytes = std::size_t{32} << 20;
inline constexpr std::size_t most_kept_bytes = std::size_t{4} << 20;

struct CommandEnding {
    Status status = Status::ok;  // `not_run` if the run was stopped
    std::string reason;
    double started = 0;
    double seconds = 0;
    supervisor::Outcome printed;
};

/// Runs it under a keeper, in the user's environment without the marks of this job step, and with
/// these variables. When it returns, nothing that the command started is left.
CommandEnding execute(const SiteCommand& command, const supervisor::Variables& variables,
                      const supervisor::Stop& stop);

}  // namespace shakedown::campaign
