#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "model/report.hpp"

/// One node's report as an HDF5 file; docs/report-format.md gives the layout.
/// Several threads may read at once, while none writes.
namespace shakedown::store {

/// Every row of a table is as wide as the longest, so longer text is cut here.
inline constexpr std::size_t most_text_bytes = 4096;

/// What is known of a result before any of its strings is made.
struct ResultGlance {
    std::string_view metric;
    Status status = Status::not_run;
    bool headline = false;
    bool judged = false;
    bool of_pair = false;
    std::string_view task;
};

inline bool every_result(const ResultGlance& /*result*/) {
    return true;
}

/// All that a verdict needs: about a tenth of a full run.
inline bool essential_result(const ResultGlance& result) {
    return result.judged || result.headline || result.status != Status::ok;
}

/// How much of a report to read. The default is all but the samples and the outputs. A null
/// function takes none.
struct ReadOptions {
    std::function<bool(const ResultGlance&)> results = every_result;
    std::function<bool(const ResultGlance&)> samples = nullptr;  // asked only of results kept
    bool readings = true;  // the time series in each Measurement's conditions
    bool outputs = false;  // what the site's commands printed
};

/// Throws InputError, in one line that names the file, if it is missing, empty, truncated, damaged,
/// foreign or of a newer format.
NodeReport read_report(const std::filesystem::path& file, const ReadOptions& options = {});

/// Only the node, its host and its devices, which is quick. Throws as `read_report`.
NodeReport read_inventory(const std::filesystem::path& file);

/// With every sample and output.
NodeReport read_whole_report(const std::filesystem::path& file);

/// The bytes of the report's file. RunFolder::write_report puts them into a run.
std::string report_image(const NodeReport& report);

/// The `benchmark` column: a family such as `launch`, or what an imported table gave.
inline std::string_view benchmark_of(const Result& result) {
    return family_of(result.task.empty() ? result.metric : result.task);
}

/// The `position` column: the value of the parameter along which the metric's curve runs, if any.
double position_of(const Result& result, std::string_view axis);

/// The `burst_size` column: how many samples were taken back to back, or 0 if it does not say.
std::uint64_t burst_size_of(const Result& result);

/// For RunInfo::software.
std::string hdf5_version();

}  // namespace shakedown::store
