#pragma once

#include <filesystem>
#include <vector>

/// The names in a run folder.
namespace shakedown::store::layout {

inline constexpr const char* manifest_file = "run.json";
inline constexpr const char* checksum_file = "SHA256SUMS";
inline constexpr const char* contents_file = "contents.json";
inline constexpr const char* verdict_file = "verdict.json";
inline constexpr const char* sign_of_life_file = ".running";
inline constexpr const char* nodes_folder = "nodes";
inline constexpr const char* journal_folder = "journal";
inline constexpr const char* retest_folder = "retest";
inline constexpr const char* report_extension = ".h5";

/// The run's reports, gpu2 before gpu10. Hidden files, which copying often adds, are none.
std::vector<std::filesystem::path> reports_in(const std::filesystem::path& run);

/// Likewise those that lie in the folder itself.
std::vector<std::filesystem::path> loose_reports_in(const std::filesystem::path& folder);

/// Whether the folder has a manifest, a report in `nodes`, or a list of checksums that names a
/// manifest; or loose reports beside `nodes` or any such list.
bool is_or_was_run(const std::filesystem::path& folder);

struct Place {
    std::filesystem::path run;
    std::filesystem::path name;  // within the run
};

/// Where a report lies, or else what it links to. Empty for one that was copied out of its run.
Place place_of(const std::filesystem::path& report);

/// Throws BadFile, with what is there instead, unless the folder has a manifest.
void require_run_folder(const std::filesystem::path& folder);

}  // namespace shakedown::store::layout
