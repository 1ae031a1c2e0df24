#include "orchestrator/exchange/export.hpp"

#include <algorithm>
#include <map>
#include <ostream>
#include <set>
#include <unordered_set>
#include <utility>

#include "model/by_name.hpp"
#include "model/params.hpp"
#include "orchestrator/exchange/formats.hpp"
#include "orchestrator/fleet/selection.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/store/files.hpp"
#include "orchestrator/store/report_file.hpp"
#include "orchestrator/text/format.hpp"

namespace shakedown::exchange {
namespace {

/// The element of that name, or a blank one: no result is left out for lack of a description.
template <class T>
const T& described(const ByName<T>& known, std::string_view name) {
    static const T blank;
    const T* found = known.find(name);
    return found == nullptr ? blank : *found;
}

class SectionWriter {
public:
    SectionWriter(const Section& section, const store::ReadOptions& reading, std::ostream& out)
        : section_(section), reading_(reading), out_(out) {}

    /// Gives a line for each report that could not be read.
    std::vector<std::string> write(const std::vector<const store::StoredRun*>& runs) {
        out_ << section_.opening;
        for (const store::StoredRun* run : runs) write_run(*run);
        out_ << section_.closing;
        return std::move(unreadable_);
    }

private:
    void write_run(const store::StoredRun& run) {
        // An imported folder may hold further runs. They follow its own, as in their table.
        std::map<std::pair<double, std::string>, std::vector<std::filesystem::path>> other_runs;
        for (const std::filesystem::path& file : run.reports) {
            if (!out_) return;
            std::error_code unresolved;
            const auto real = std::filesystem::canonical(file, unresolved);
            if (!unresolved && !seen_.insert(real).second) continue;
            const std::optional<NodeReport> report = read(file);
            if (!report) continue;
            if (report->run.id == run.manifest.run.id)
                write_report(*report, file);
            else
                other_runs[{report->run.started, report->run.id}].push_back(file);
        }
        for (const auto& other : other_runs)
            for (const std::filesystem::path& file : other.second)
                if (const std::optional<NodeReport> report = read(file))
                    write_report(*report, file);
    }

    std::optional<NodeReport> read(const std::filesystem::path& file) {
        try {
            return store::read_report(file, reading_);
        } catch (const InputError& error) {
            unreadable_.emplace_back(error.what());
            return std::nullopt;
        }
    }

    void for_each_entry(const NodeReport& report, const EntrySink& take) const {
        const ByName devices(report.devices, &DeviceRecord::id);
        const ByName metrics(report.metrics);
        for (const Result& result : report.results)
            section_.entries({report, described(devices, result.device),
                              described(metrics, result.metric), result},
                             take);
    }

    void write_report(const NodeReport& report, const std::filesystem::path& file) {
        std::unordered_set<std::string> written;
        const auto is_new = [&](std::string_view entry) {
            return section_.unique_part == nullptr ||
                   written.emplace(section_.unique_part(entry)).second;
        };
        if (section_.unique_part != nullptr) {
            // Only a report of the same run and node can clash. Reading it again saves holding
            // the names of a whole fleet's entries.
            auto& copies = files_[{report.run.id, report.node.name}];
            for (const std::filesystem::path& copy : copies)
                if (const std::optional<NodeReport> other = read(copy))
                    for_each_entry(*other, is_new);
            copies.push_back(file);
        }
        for_each_entry(report, [&](std::string_view entry) {
            if (!is_new(entry)) return;
            if (std::exchange(has_entries_, true)) out_ << section_.between;
            out_ << entry;
        });
    }

    const Section& section_;
    const store::ReadOptions& reading_;
    std::ostream& out_;
    bool has_entries_ = false;
    std::set<std::filesystem::path> seen_;
    std::map<std::pair<std::string, std::string>, std::vector<std::filesystem::path>> files_;
    std::vector<std::string> unreadable_;
};

void note_what_is_missing(const store::StoredRun& run, std::vector<std::string>& lines) {
    if (run.reports == std::vector{run.path}) return;  // a single report, under any name
    if (run.is_loose)
        lines.push_back(run.path.string() + ": loose reports, so missing nodes cannot be seen");
    std::set<std::string> files;
    for (const std::filesystem::path& file : run.reports) files.insert(file.stem());
    std::vector<std::string> nodes;
    for (const ExpectedNode& node : run.manifest.nodes)
        if (!files.contains(store::safe_file_name(node.name))) nodes.push_back(node.name);
    if (!nodes.empty())
        lines.push_back(run.path.string() + ": no report of " +
                        hostlist::compress(std::move(nodes)));
    if (run.has_journals)
        lines.push_back(run.path.string() + ": has journals; `collect` may find more results");
}

/// What must be known before the first line is written.
struct Preview {
    std::set<std::string> metrics;
    std::set<std::string> parameters;
};

/// Without `--samples` it stops once every pattern has selected something.
Preview preview(const std::vector<const store::StoredRun*>& runs, const ExportOptions& options) {
    Preview found;
    const auto is_matched = [&](const std::string& pattern) {
        return std::ranges::any_of(found.metrics,
                                   [&](const std::string& name) { return selects(pattern, name); });
    };
    const auto note_metric = [&](const store::ResultGlance& row) {
        found.metrics.emplace(row.metric);
        return options.samples && row.status == Status::ok &&
               fleet::any_selects(options.only, row.metric);
    };
    for (const store::StoredRun* run : runs)
        for (const std::filesystem::path& file : run->reports) {
            if (!options.samples && std::ranges::all_of(options.only, is_matched)) return found;
            try {
                const NodeReport report =
                    store::read_report(file, {.results = note_metric, .readings = false});
                for (const Result& result : report.results)
                    for (const auto& [name, value] : split_params(result.params))
                        found.parameters.insert(name);
            } catch (const InputError&) {
                continue;  // it is named when its turn comes
            }
        }
    return found;
}

/// As the table of samples, and counts the results that leave no row in it.
Section counting_the_empty(Section samples, std::size_t& count) {
    samples.entries = [rows = samples.entries, &count](const ExportRow& row,
                                                       const EntrySink& take) {
        if (row.result.samples.empty() && row.result.status != Status::unsupported) ++count;
        rows(row, take);
    };
    return samples;
}

}  // namespace

ExportOmissions export_runs(std::span<const store::StoredRun> runs, const ExportOptions& options,
                            std::ostream& out) {
    if (options.samples && options.format == ExportFormat::prometheus)
        throw InputError("--samples: Prometheus holds one value for a series; use csv or json");
    std::vector<const store::StoredRun*> with_retests;
    for (const store::StoredRun& run : runs)
        for (const store::StoredRun* part = &run; part != nullptr; part = part->retest.get())
            with_retests.push_back(part);

    const Preview ahead = preview(with_retests, options);
    fleet::require_matches(options.only, std::vector(ahead.metrics.begin(), ahead.metrics.end()));
    const store::ReadOptions reading{
        .results = [&](const auto& row) { return fleet::any_selects(options.only, row.metric); },
        .samples = options.samples ? store::every_result : nullptr,
        .readings = false};
    std::size_t without_samples = 0;
    const std::vector<Section> sections =
        options.samples ? std::vector{counting_the_empty(
                              sample_section(options.format, ahead.parameters), without_samples)}
                        : sections_of(options.format);

    ExportOmissions omissions;
    for (const store::StoredRun* run : with_retests) note_what_is_missing(*run, omissions.missing);
    for (const Section& section : sections)
        omissions.unreadable = SectionWriter(section, reading, out).write(with_retests);
    if (without_samples > 0)
        omissions.missing.push_back("no samples of " + text::counted(without_samples, "result") +
                                    ": not ok, or imported as a summary");
    for (const store::StoredRun* run : with_retests)
        if (!run->manifest_damage.empty()) omissions.unreadable.push_back(run->manifest_damage);
    return omissions;
}

}  // namespace shakedown::exchange
