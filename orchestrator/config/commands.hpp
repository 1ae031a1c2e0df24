#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/site_command.hpp"
#include "orchestrator/config/node.hpp"

namespace shakedown::config {

/// A suite's `commands`, in the file's order. Throws InputError.
std::vector<SiteCommand> read_commands(const Node& commands);

/// Whether a pattern of `only` selects the command, or may select one of its figures.
bool selects_command(std::string_view pattern, const SiteCommand& command);

/// The key `commands` of a suite that reads back the same; empty if there are none.
std::string commands_to_yaml(const std::vector<SiteCommand>& commands);

}  // namespace shakedown::config
