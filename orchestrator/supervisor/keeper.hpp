#pragma once

#include <string>
#include <string_view>
#include <vector>

/// A site's command may start daemons, and launchers that put their children in groups of their
/// own. So it runs under a keeper: this program once more, as the parent of every orphan below it.
namespace shakedown::supervisor {

/// The first argument that makes the program a keeper. The command follows.
inline constexpr std::string_view keeper_argument = "--keep";

/// How long a keeper may take to end, after SIGTERM.
inline constexpr double keeper_patience_s = 9;

/// Runs the command on all the CPUs that the job has. When that ends, or the keeper gets a signal
/// to stop or loses its parent, it ends all that is left. Gives the status as a shell would.
int keep(const std::vector<std::string>& command);

}  // namespace shakedown::supervisor
