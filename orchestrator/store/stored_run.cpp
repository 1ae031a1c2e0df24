#include "orchestrator/store/stored_run.hpp"

#include <algorithm>
#include <set>

#include "model/text.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/store/errors.hpp"
#include "orchestrator/store/files.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/store/manifest.hpp"
#include "orchestrator/store/not_a_run.hpp"
#include "orchestrator/store/posix.hpp"
#include "orchestrator/store/report_file.hpp"
#include "orchestrator/store/seal.hpp"
#include "orchestrator/store/signoff.hpp"

namespace shakedown::store {
namespace {

namespace fs = std::filesystem;

Manifest manifest_in_report(const fs::path& file) {
    // Its results are looked at, so that a damaged report is refused before any output.
    const auto keep_none = [](const ResultGlance& /*result*/) { return false; };
    NodeReport report = read_report(file, {.results = keep_none, .readings = false});
    return {std::move(report.run), {report.node}};
}

/// The run of the first report that can be read.
void take_run_from_reports(StoredRun& run) {
    for (const fs::path& file : run.reports) {
        try {
            run.manifest.run = manifest_in_report(file).run;
            return;
        } catch (const BadFile&) {
            continue;  // whoever reads the reports names it
        }
    }
}

/// A run.json that has changed can still say which nodes to miss, but not which run this is.
void take_manifest(StoredRun& run) {
    const bool has_list = is_present(run.path / layout::checksum_file);
    try {
        if (has_list) require_unchanged(run.path, layout::manifest_file);
    } catch (const BadFile& error) {
        run.manifest_damage = error.what();
    }
    try {
        run.manifest = read_manifest(run.path / layout::manifest_file);
    } catch (const BadFile& error) {
        const bool is_as_written = has_list ? run.manifest_damage.empty() : run.reports.empty();
        if (is_as_written) throw;
        if (run.manifest_damage.empty()) run.manifest_damage = error.what();
        run.manifest.run.id = run.path.string();
    }
    if (!run.manifest_damage.empty()) take_run_from_reports(run);
}

StoredRun open_folder(const fs::path& folder) {
    if (!layout::is_or_was_run(folder)) layout::require_run_folder(folder);
    StoredRun run{.path = folder,
                  .reports = layout::reports_in(folder),
                  .has_journals = !names_in(folder / layout::journal_folder).empty()};
    if (run.reports.empty() && !is_present(folder / layout::manifest_file))
        run.reports = layout::loose_reports_in(folder);
    take_manifest(run);
    const fs::path retest = folder / layout::retest_folder;
    if (layout::is_or_was_run(retest))
        run.retest = std::make_shared<StoredRun>(open_folder(retest));
    return run;
}

StoredRun open_loose_reports(const fs::path& folder) {
    StoredRun run{.path = folder,
                  .reports = layout::loose_reports_in(folder),
                  .is_whole = false,
                  .is_loose = true};
    if (run.reports.empty()) return open_folder(folder);
    // A run's own `nodes` must not hide what its manifest and its retest know.
    const fs::path home = layout::place_of(run.reports.front()).run;
    std::error_code absent;
    if (fs::equivalent(folder, home / layout::nodes_folder, absent) &&
        (is_present(home / layout::manifest_file) || is_present(home / layout::checksum_file)))
        return open_folder(home);
    run.manifest.run.id = folder.string();
    take_run_from_reports(run);
    return run;
}

StoredRun open_report(const fs::path& file) {
    return {
        .path = file, .manifest = manifest_in_report(file), .reports = {file}, .is_whole = false};
}

/// What a retest, and any retest of that, holds or should hold of one node. Null if nothing.
std::shared_ptr<const StoredRun> part_for(const std::string& node, StoredRun retest) {
    retest.is_whole = false;
    std::erase_if(retest.manifest.nodes, [&](const auto& each) { return each.name != node; });
    const fs::path name = safe_file_name(node) + layout::report_extension;
    std::erase_if(retest.reports, [&](const fs::path& file) { return file.filename() != name; });
    if (retest.retest) retest.retest = part_for(node, *retest.retest);
    if (retest.manifest.nodes.empty() && retest.reports.empty() && retest.manifest_damage.empty())
        return retest.retest;
    return std::make_shared<StoredRun>(std::move(retest));
}

/// Why a file in an archive may stand for runs that are not read, or nothing.
std::string_view why_left_out(const fs::path& file) {
    if (!is_present(file)) return "a link that leads nowhere";
    const std::string extension = lower_case(file.extension().string());
    const bool is_compressed_tar = lower_case(file.stem().extension().string()) == ".tar";
    const bool is_packed = is_compressed_tar || extension == ".tar" || extension == ".tgz" ||
                           extension == ".txz" || extension == ".tbz2" || extension == ".zip";
    const fs::path unpacked = file.parent_path() / (is_compressed_tar ? file.stem() : file).stem();
    return is_packed && !is_folder(unpacked) ? "packed; unpack it to have it read" : "";
}

/// Follows links, and enters no folder twice.
void gather_runs(const fs::path& folder, std::set<fs::path>& seen, FoundRuns& found) try {
    std::error_code unresolved;
    if (!seen.insert(fs::canonical(folder, unresolved)).second) return;
    std::vector<std::string> names = names_in(folder);
    const bool is_run = layout::is_or_was_run(folder);
    if (is_run || !layout::loose_reports_in(folder).empty()) found.runs.push_back(folder);
    if (is_signoff(folder)) found.signoffs.push_back(folder);

    std::ranges::sort(names, hostlist::natural_less);
    for (const std::string& name : names) {
        const bool part_of_run = name == layout::retest_folder || name == layout::nodes_folder;
        // Hidden folders hold file servers' snapshots, and so every run again.
        if (name.starts_with('.') || name == "lost+found" || (is_run && part_of_run)) continue;
        if (is_folder(folder / name))
            gather_runs(folder / name, seen, found);
        else if (const std::string_view why = why_left_out(folder / name); !is_run && !why.empty())
            found.left_out.push_back((folder / name).string().append(": ").append(why));
    }
} catch (const BadFile& error) {
    found.left_out.emplace_back(error.what());
}

}  // namespace

StoredRun open_run(const fs::path& path) {
    if (is_present(path) && !is_folder(path)) return open_report(path);
    return layout::is_or_was_run(path) ? open_folder(path) : open_loose_reports(path);
}

StoredRun open_with_retest(const fs::path& path) {
    StoredRun run = open_run(path);
    const fs::path home = run.is_whole || run.is_loose ? fs::path() : layout::place_of(path).run;
    if (!home.empty() && layout::is_or_was_run(home / layout::retest_folder))
        run.retest =
            part_for(run.manifest.nodes.front().name, open_folder(home / layout::retest_folder));
    return run;
}

std::vector<StoredRun> linked_with_retests(const StoredRun& run) {
    std::vector<StoredRun> linked;
    if (!run.is_loose) return linked;
    for (const fs::path& file : run.reports) {
        const fs::path home = layout::place_of(file).run;
        if (home.empty() || !layout::is_or_was_run(home / layout::retest_folder)) continue;
        try {
            linked.push_back(open_with_retest(file));
        } catch (const DamagedFile&) {
            continue;  // whoever reads the folder names it
        }
    }
    return linked;
}

std::vector<StoredRun> unreported_beside(const std::vector<StoredRun>& given) {
    std::set<std::string> covered;
    std::set<fs::path> homes;
    for (const StoredRun& run : given) {
        for (const ExpectedNode& node : run.manifest.nodes)
            covered.insert(safe_file_name(node.name));
        if (!run.is_whole && !run.is_loose) homes.insert(layout::place_of(run.path).run);
    }
    std::vector<StoredRun> parts;
    for (const fs::path& home : homes) {
        if (given.size() < 2 || home.empty() || !is_present(home / layout::manifest_file)) continue;
        const StoredRun whole = open_folder(home);
        const auto is_covered = [&](const fs::path& file) { return covered.contains(file.stem()); };
        if (!std::ranges::all_of(whole.reports, is_covered)) continue;
        StoredRun part{.path = home, .manifest = {whole.manifest.run}, .is_whole = false};
        for (const ExpectedNode& node : whole.manifest.nodes)
            if (!covered.contains(safe_file_name(node.name))) part.manifest.nodes.push_back(node);
        if (!part.manifest.nodes.empty()) parts.push_back(std::move(part));
    }
    return parts;
}

FoundRuns find_runs(const fs::path& folder) {
    if (!is_present(folder)) throw BadFile(folder, "no such folder");
    if (!is_folder(folder)) {
        const std::string what = what_file_is(folder);
        throw BadFile(folder, what.empty() ? "not a folder" : "not a folder, but " + what);
    }
    std::set<fs::path> seen;
    FoundRuns found;
    gather_runs(folder, seen, found);
    return found;
}

}  // namespace shakedown::store
