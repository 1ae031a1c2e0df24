#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "orchestrator/store/stored_run.hpp"

/// What the runs of an archive hold, without their results.
namespace shakedown::store {

/// By a run's own reports; a retest measures the same devices again.
struct Contents {
    std::set<std::string> clusters;
    std::uint64_t nodes = 0;
    std::uint64_t devices = 0;
    std::set<std::string> models;
};

struct ListedRun {
    std::filesystem::path folder;
    std::string id;
    double started = 0;
    Origin origin = Origin::measured;
    std::string suite;
    std::size_t expected_nodes = 0;
    Contents contents;
    std::string verdict;  // as its job left it; empty if there is none
};

struct RunList {
    std::vector<ListedRun> runs;          // oldest first
    std::vector<std::string> unreadable;  // a line for each file or folder
    std::vector<std::string> notes;
};

/// `pass`, `fail` or `incomplete`, from a verdict.json. Throws BadFile.
std::string verdict_in(const std::filesystem::path& file);

/// Every run at or under the folder. Throws InputError if there is none.
RunList list_runs(const std::filesystem::path& folder);

/// Leaves contents.json in a run of several nodes, so that `list_runs` need not open each report.
/// It only saves time, so nothing is thrown, and it is not believed once the reports have changed.
void index_contents(const std::filesystem::path& run);

/// Whether `index_contents` found that the reports match their checksums, and the file system has
/// seen no change to them since.
bool is_untouched_since_verified(const StoredRun& run);

}  // namespace shakedown::store
