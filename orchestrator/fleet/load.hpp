#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "orchestrator/fleet/fleet.hpp"
#include "orchestrator/store/report_file.hpp"
#include "orchestrator/store/verified_reading.hpp"

namespace shakedown::fleet {

/// Marks the `gap` event that stands for what a damaged journal has lost.
inline constexpr std::uint64_t damaged_journal_code = 1;

/// Which figures to keep, at 40 bytes each. The judged ones are always kept, since they show what
/// a peer lacks. It is asked once for each quantity, not for each result.
using Selection = std::function<bool(const Quantity&, const Metric&)>;

inline bool every_figure(const Quantity& /*quantity*/, const Metric& /*metric*/) {
    return true;
}

struct LoadOptions {
    /// Which `ok` results to read, besides the judged. Leaving rows unread makes a large fleet
    /// quick. Several threads call it at once, each on a copy of its own.
    std::function<bool(const store::ResultGlance&)> results = store::every_result;
    /// Without it there is no `Figure::fall`, and of counters and conditions only what is amiss.
    bool telemetry = true;
    /// Adds results that follow from those of a report, on several threads at once.
    std::function<void(NodeReport&)> derive;
    store::Hashing hashing = store::Hashing::every_report;
};

/// Reads RUN arguments node by node, each with its `retest` folder. A device that several reports
/// hold becomes one. A missing or damaged file is a gap in `Fleet::missing`; an
/// argument that is no run throws InputError.
Fleet load_fleet(const std::vector<std::string>& runs, const Selection& selection = every_figure,
                 const LoadOptions& options = {});

struct Archive {
    Fleet fleet;  // with its headline figures and those asked for, and without telemetry
    std::vector<std::string>
        unreadable;  // a line for each file or folder that is damaged or not read
};

/// Reads every run at or under the folder. Throws InputError if there is none, or if a pattern
/// selects no metric.
Archive load_archive(const std::filesystem::path& folder,
                     const std::vector<std::string>& only = {});

/// Makes a fleet from reports, given in any order.
class FleetBuilder {
public:
    explicit FleetBuilder(Selection selection = every_figure, LoadOptions options = {});
    ~FleetBuilder();

    /// Adds stored runs, each with its retest. Gives a line for each damaged or lost file.
    std::vector<std::string> read(std::span<const store::StoredRun> runs);

    /// Marks a run as still being measured, and adds those of its nodes that have no report yet
    /// and have already met a fault.
    void add_running(const store::StoredRun& run);

    /// Each of the manifest's nodes is missing until its report is added.
    void expect(const Manifest& manifest);
    /// A retest counts as the later run, whatever the clocks said.
    void expect_retest(const Manifest& retest, const RunInfo& first);
    void add(const NodeReport& report, const std::filesystem::path& file = {});

    /// No later run makes up for a damaged report. One that is gone is a missing node.
    /// With no node, it is another file of the run that is damaged.
    void add_damaged(const RunInfo& run, const std::string& node, const std::string& why);
    void add_lost(const RunInfo& run, const std::string& node, const std::string& why);

    Fleet finish() &&;

private:
    struct State;

    void note_folder(Absence::Kind kind, const std::filesystem::path& folder);

    LoadOptions options_;
    std::unique_ptr<State> state_;
};

}  // namespace shakedown::fleet
