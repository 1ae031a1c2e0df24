#pragma once

#include <string>
#include <vector>

#include "model/exit_status.hpp"
#include "orchestrator/output/terminal/vocabulary.hpp"

namespace shakedown::output {

/// Something that a reader of a run's figures must know, said once for all that it concerns.
struct MissingLine {
    ExitStatus status = ExitStatus::done;  // `done` for what was left out, and for notes
    std::string kind;     // a result's status, a device's state, missing, xid, note
    std::string message;  // where, what and why
};

/// `Fleet::missing` and the Xids. Failures first, then gaps, then the rest.
std::vector<MissingLine> missing_lines(const Fleet& fleet);

/// Under two headings: what is not ok, and what was left out.
void print_missing(Printer& printer, const Fleet& fleet);

/// The gaps, and what the files cannot tell, for a command that has named the bad files already.
void print_gaps(Printer& printer, const Fleet& fleet);

}  // namespace shakedown::output
