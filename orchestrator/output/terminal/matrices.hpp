#pragma once

#include <string>
#include <vector>

#include "orchestrator/output/terminal/vocabulary.hpp"

namespace shakedown::output {

/// A table of senders and receivers for each node and each small rail, for the metrics that the
/// patterns select. Past `most` of them, it says where the rest are.
void print_matrices(Printer& printer, const Fleet& fleet, const std::vector<std::string>& patterns,
                    std::size_t most);

}  // namespace shakedown::output
