#pragma once

#include <string>

#include "orchestrator/fleet/progress.hpp"
#include "orchestrator/text/printer.hpp"

namespace shakedown::output {

void print_status(text::Printer& printer, const fleet::Progress& progress,
                  const std::string& folder, double now);

}  // namespace shakedown::output
