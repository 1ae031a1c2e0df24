#pragma once

#include "orchestrator/verdict/checks.hpp"
#include "orchestrator/verdict/verdict.hpp"

/// Nothing unmeasured passes: what follows for a verdict from `Fleet::missing`.
namespace shakedown::verdict {

/// Of any but one of links.
Note note_on(const Absence& absence, const Fleet& fleet);

/// Of a result or a link that is not `ok`.
Note note_on(QuantityId id, Status status, const std::string& reason, const Fleet& fleet);
Note note_on(const Link& link, const Fleet& fleet);

/// What concerns a run or a node.
void check_runs_and_nodes(const Context& context, Verdict& verdict);

/// A subject's wrong answers become findings, its other gaps lacks, and the faults that a later run
/// made up for warnings. Gives whether a retest is called for.
bool check_results(std::size_t subject, const Context& context, SubjectVerdict& verdict);

/// The same for a link that is not `ok`, which speaks for so many of the subject's.
void add_link_fault(const Link& link, std::size_t links, const Fleet& fleet,
                    SubjectVerdict& verdict);

/// What is missing may yet come, and the job's retest may clear a failure: no node is excluded.
void hold_back_while_running(const Fleet& fleet, Verdict& verdict);

}  // namespace shakedown::verdict
