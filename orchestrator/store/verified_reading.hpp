#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <vector>

#include "orchestrator/store/stored_run.hpp"
#include "orchestrator/store/verification.hpp"

namespace shakedown::store {

struct RunDamage : Damage {
    const StoredRun* run = nullptr;
};

using ReportReader =
    std::function<NodeReport(const std::filesystem::path& file, const StoredRun& run)>;
using ReportSink = std::function<void(const NodeReport& report, const std::filesystem::path& file)>;

/// A report is mostly samples, which few commands need but a hash must read. What is read has
/// checksums of its own in either case.
enum class Hashing { every_report, unless_untouched };

/// Reads each report of the runs and their retests, once however often they name it. `read` is
/// called on several threads at once, and `take` on this one, in the order of the files.
/// Gives one entry for each file that `verify` calls damaged, or on which either threw InputError,
/// and for each journal with a fault that the reports may lack.
std::vector<RunDamage> read_and_verify(std::span<const StoredRun> runs, Hashing hashing,
                                       const ReportReader& read, const ReportSink& take);

}  // namespace shakedown::store
