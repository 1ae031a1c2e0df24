#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "model/report.hpp"

namespace shakedown::store {

/// What a RUN argument stands for. The reports are not read yet: see report_file.hpp.
struct StoredRun {
    std::filesystem::path path;  // as it was given
    Manifest manifest;           // of a single report: its run, with its node as the only one
    std::vector<std::filesystem::path> reports;  // sorted; an expected node may have none
    std::shared_ptr<const StoredRun> retest;     // null where there is none
    bool has_journals = false;                   // `collect` may find more than the reports hold
    bool is_whole = true;                        // and not just one node of a run
    bool is_loose = false;        // a folder of reports, of any runs: its manifest expects no node
    std::string manifest_damage;  // if run.json is not to be trusted; a report then stands in
};

/// Takes a run folder, a folder of loose reports or a single report. For anything else it throws
/// InputError, which says what is there.
StoredRun open_run(const std::filesystem::path& path);

/// As `open_run`, and a report that lies in its run brings its own node's retest along.
StoredRun open_with_retest(const std::filesystem::path& path);

/// Those of a folder's loose reports that are links into a run and have a retest there.
std::vector<StoredRun> linked_with_retests(const StoredRun& run);

/// Single reports stand for their run where they, with the other runs given, cover every node that
/// reported in it. This gives the part of each such run that did not, so that it is still missed.
std::vector<StoredRun> unreported_beside(const std::vector<StoredRun>& given);

/// What a command that builds no fleet says of a folder of loose reports.
inline std::string loose_reports_note(const std::filesystem::path& folder) {
    return folder.string() + ": loose reports without a run.json, so missing nodes cannot be seen";
}

struct FoundRuns {
    std::vector<std::filesystem::path> runs;      // sorted; a retest belongs to its run
    std::vector<std::string> left_out;            // a line for each thing that may hold more
    std::vector<std::filesystem::path> signoffs;  // their runs are among `runs`
};

/// The run folders at or under `folder`, damaged ones too, and the folders of loose reports.
/// Throws InputError if it is not a folder.
FoundRuns find_runs(const std::filesystem::path& folder);

}  // namespace shakedown::store
