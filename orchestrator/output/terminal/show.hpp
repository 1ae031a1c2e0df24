#pragma once

#include <string>
#include <vector>

#include "model/exit_status.hpp"
#include "orchestrator/output/terminal/vocabulary.hpp"

namespace shakedown::output {

/// Reads a run folder or a report, prints its summary, and gives its exit status.
ExitStatus show_run(Printer& printer, const std::string& run);

/// As `show_run`, with the selected results in full in place of the headline figures.
ExitStatus show_results(Printer& printer, const std::string& run,
                        const std::vector<std::string>& patterns);

/// What the suite's commands printed, each under a heading.
ExitStatus show_command_output(text::Printer& printer, const std::string& run,
                               const std::vector<std::string>& patterns);

}  // namespace shakedown::output
