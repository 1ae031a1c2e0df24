#pragma once

#include <string>
#include <vector>

#include "orchestrator/campaign/command_process.hpp"
#include "orchestrator/store/record.hpp"

/// From what a site's command did to the rows of a report. Both functions are pure.
namespace shakedown::campaign {

/// `site.NAME`, which stands for the command until it has run, and then holds its time or its
/// failure. `whose` gives the subject and the mode.
Result row_of(const SiteCommand& command, const Result& whose);

/// In the order in which a journal may be cut off anywhere. `devices` are the node's.
std::vector<store::Record> records_of(const SiteCommand& command, Result row,
                                      const CommandEnding& ending, const std::string& node,
                                      const std::vector<DeviceRecord>& devices);

}  // namespace shakedown::campaign
