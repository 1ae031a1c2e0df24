#include "orchestrator/fleet/load.hpp"

#include <malloc.h>

#include <algorithm>
#include <set>

#include "model/backends.hpp"
#include "model/by_name.hpp"
#include "model/suite_commands.hpp"
#include "orchestrator/fleet/coverage.hpp"
#include "orchestrator/fleet/selection.hpp"
#include "orchestrator/store/assembly.hpp"
#include "orchestrator/store/files.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/store/not_a_run.hpp"
#include "orchestrator/store/posix.hpp"
#include "orchestrator/store/sign_of_life.hpp"
#include "orchestrator/store/signoff.hpp"
#include "orchestrator/store/work_so_far.hpp"

namespace shakedown::fleet {
namespace {

namespace fs = std::filesystem;

/// In a series that falls by a share f, a sixth of the samples lie f above another sixth, so its
/// standard deviation is at least f / sqrt(12). Samples are most of a report: the rest stay unread.
constexpr double steady_series = least_fall / 3.5;

bool may_fall(const Result& result, const ByName<Metric>& metrics) {
    if (!result.judged || !(result.summary.stddev > steady_series * std::abs(result.value())))
        return false;
    const Metric* metric = metrics.find(result.metric);
    return metric != nullptr && metric->order == SampleOrder::series;
}

bool has_device_without_figures(const NodeReport& report) {
    return std::ranges::any_of(report.devices, [&](const DeviceRecord& device) {
        return std::ranges::none_of(report.results, [&](const Result& result) {
            return result.status == Status::ok &&
                   (result.device == device.id || result.subject.peer == device.id);
        });
    });
}

bool has_host_without_figures(const NodeReport& report) {
    return std::ranges::count(report.measurements, host_backend, &Measurement::backend) > 0 &&
           std::ranges::count(report.results, host_backend, &Result::backend) == 0;
}

NodeReport read_for_fleet(const fs::path& file, const RunInfo& run, const LoadOptions& options) {
    store::ReadOptions reading{.readings = options.telemetry};
    if (!is_told_by_its_rows(run))
        reading.results = [is_wanted = options.results](const store::ResultGlance& result) {
            // A pair's row may be what makes up for a gap, and a command's all that a node has.
            return result.status != Status::ok || result.of_pair || result.judged ||
                   is_of_command(result) || is_wanted(result);
        };
    NodeReport report = store::read_report(file, reading);

    std::set<std::string, std::less<>> unsteady;
    const ByName metrics(report.metrics);
    for (const Result& result : report.results)
        if (options.telemetry && may_fall(result, metrics)) unsteady.insert(result.metric);
    // A device or a host may only seem unmeasured, because its rows were among those left unread.
    // And a folder may hold the reports of other runs than its own.
    const bool in_doubt = has_device_without_figures(report) || has_host_without_figures(report) ||
                          (is_told_by_its_rows(report.run) && !is_told_by_its_rows(run));
    if (unsteady.empty() && !in_doubt) return report;

    if (in_doubt) reading.results = store::every_result;
    reading.samples = [&](const store::ResultGlance& result) {
        return unsteady.contains(result.metric);
    };
    return store::read_report(file, reading);
}

/// Empty for a file that is no expected node's report.
std::string node_of_report(const fs::path& file, const store::StoredRun& run) {
    if (file.extension() != store::layout::report_extension) return {};
    for (const ExpectedNode& node : run.manifest.nodes)
        if (!run.is_whole || store::safe_file_name(node.name) == file.stem()) return node.name;
    return {};
}

/// Each report needs the same few megabytes. By default glibc hands them back to the kernel in
/// between, which costs a tenth of the time.
void keep_freed_memory() {
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
}

}  // namespace

std::vector<std::string> FleetBuilder::read(std::span<const store::StoredRun> runs) {
    for (const store::StoredRun& first : runs) {
        expect(first.manifest);
        for (const store::StoredRun* run = &first; run != nullptr; run = run->retest.get()) {
            if (run->retest) expect_retest(run->retest->manifest, run->manifest.run);
            if (run->has_journals) note_folder(Absence::Kind::journals, run->path);
            if (run->is_loose) note_folder(Absence::Kind::loose_reports, run->path);
        }
    }

    const auto read_file = [&](const fs::path& file, const store::StoredRun& run) {
        NodeReport report = read_for_fleet(file, run.manifest.run, options_);
        if (options_.derive) options_.derive(report);
        return report;
    };
    const auto add_report = [&](const NodeReport& report, const fs::path& file) {
        add(report, file);
    };
    std::vector<std::string> bad_files;
    for (const store::RunDamage& damage :
         store::read_and_verify(runs, options_.hashing, read_file, add_report)) {
        const std::string node = node_of_report(damage.file, *damage.run);
        if (node.empty() || store::is_present(damage.file))
            add_damaged(damage.run->manifest.run, node, damage.message);
        else
            add_lost(damage.run->manifest.run, node, damage.message);
        bad_files.push_back(damage.message);
    }
    return bad_files;
}

void FleetBuilder::add_running(const store::StoredRun& run) {
    note_folder(Absence::Kind::running, run.path);
    for (const store::StoredRun* part = &run; part != nullptr; part = part->retest.get())
        store::for_each_journalled_node(*part, [&](const ExpectedNode& node, auto records) {
            const auto is_its_report = [name = store::safe_file_name(node.name)](
                                           const fs::path& file) { return file.stem() == name; };
            if (std::ranges::any_of(records, store::tells_of_a_fault) &&
                std::ranges::none_of(part->reports, is_its_report))
                add(store::assemble({part->manifest.run, node}, std::move(records)));
        });
}

Fleet load_fleet(const std::vector<std::string>& runs, const Selection& selection,
                 const LoadOptions& options) {
    FleetBuilder builder(selection, options);
    std::vector<store::StoredRun> opened;
    for (const std::string& run : store::with_signed_runs(runs)) {
        // Asked first: a run that ends in between would seem to have lost its nodes.
        const bool is_running = store::liveness_of(run).has_value();
        opened.push_back(store::open_with_retest(run));
        if (is_running) builder.add_running(opened.back());
        std::ranges::move(store::linked_with_retests(opened.back()), std::back_inserter(opened));
    }
    std::ranges::move(store::unreported_beside(opened), std::back_inserter(opened));
    builder.read(opened);
    return std::move(builder).finish();
}

Archive load_archive(const fs::path& folder, const std::vector<std::string>& only) {
    auto [folders, unreadable, signoffs] = store::find_runs(folder);
    if (folders.empty() && unreadable.empty())
        throw InputError(folder.string() + ": no run at or under this folder; " +
                         store::what_folder_holds(folder));

    const auto is_asked_for = [&](std::string_view metric) {
        return !only.empty() && any_selects(only, metric);
    };
    // It is asked of every row, and a metric's rows stand together.
    const auto is_read = [&, last = std::string(),
                          asked = false](const store::ResultGlance& row) mutable {
        if (!only.empty() && row.metric != last) asked = is_asked_for(last.assign(row.metric));
        return asked || store::essential_result(row);
    };
    FleetBuilder builder(
        [&](const Quantity& quantity, const Metric& /*metric*/) {
            return quantity.headline || is_asked_for(quantity.metric);
        },
        {.results = is_read, .telemetry = false, .hashing = store::Hashing::unless_untouched});
    std::vector<store::StoredRun> runs;
    for (const fs::path& path : folders) {
        // One damaged run must not hide the rest of an archive.
        try {
            runs.push_back(store::open_run(path));
            std::ranges::move(store::linked_with_retests(runs.back()), std::back_inserter(runs));
        } catch (const InputError& error) {
            unreadable.emplace_back(error.what());
        }
    }
    keep_freed_memory();
    for (std::string& line : builder.read(runs)) unreadable.push_back(std::move(line));
    runs = {};
    Archive archive{std::move(builder).finish(), std::move(unreadable)};
    require_matches(only, archive.fleet);
    return archive;
}

}  // namespace shakedown::fleet
