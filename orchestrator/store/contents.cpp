#include "orchestrator/store/contents.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "orchestrator/store/checksums.hpp"
#include "orchestrator/store/errors.hpp"
#include "orchestrator/store/files.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/store/not_a_run.hpp"
#include "orchestrator/store/posix.hpp"
#include "orchestrator/store/report_file.hpp"
#include "orchestrator/store/signoff.hpp"

namespace shakedown::store {

namespace fs = std::filesystem;

namespace {

/// One report is read about as quickly as an index.
constexpr std::size_t least_reports_to_index = 2;

/// Changes with the reports' names, sizes and listed checksums, and survives a copy of the folder.
std::string stamp_of(const StoredRun& run) {
    const fs::path list = run.path / layout::checksum_file;
    std::string state = is_present(list) ? sha256_of_file(list) : "";
    for (const fs::path& file : run.reports) {
        std::error_code gone;
        state += fmt::format("\n{} {}", file.filename().native(), fs::file_size(file, gone));
    }
    return sha256(state);
}

/// Changes with the list, and whenever a report is written, replaced or copied: no program can set
/// a file's time of change.
std::string state_of_files(const StoredRun& run) {
    std::string state = sha256_of_file(run.path / layout::checksum_file);
    for (const fs::path& file : run.reports) {
        struct stat status{};
        if (::stat(file.c_str(), &status) != 0) throw BadFile(file, "missing");
        state += fmt::format("\n{} {} {} {}.{}", file.filename().native(), status.st_ino,
                             status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    }
    return sha256(state);
}

bool matches_its_checksums(const StoredRun& run) {
    const ChecksumList list = ChecksumList::of_run(run.path);
    return std::ranges::all_of(run.reports, [&](const fs::path& file) {
        return list.has(layout::nodes_folder / file.filename(), sha256_of_file(file));
    });
}

nlohmann::json index_of(const StoredRun& run) {
    return nlohmann::json::parse(read_file(run.path / layout::contents_file, std::size_t{1} << 20));
}

std::optional<Contents> indexed_contents(const StoredRun& run) {
    if (!is_present(run.path / layout::contents_file)) return std::nullopt;
    try {
        const nlohmann::json index = index_of(run);
        if (index.at("stamp").get<std::string>() != stamp_of(run)) return std::nullopt;
        Contents contents;
        index.at("clusters").get_to(contents.clusters);
        index.at("nodes").get_to(contents.nodes);
        index.at("devices").get_to(contents.devices);
        index.at("models").get_to(contents.models);
        return contents;
    } catch (const std::exception&) {
        return std::nullopt;  // the reports say the same
    }
}

Contents contents_by_reports(const StoredRun& run, std::vector<std::string>& unreadable) {
    Contents contents;
    // An imported folder may hold several reports of one node.
    std::set<std::string> nodes;
    std::set<std::pair<std::string, std::string>> devices;
    for (const fs::path& file : run.reports) {
        try {
            const NodeReport report = read_inventory(file);
            nodes.insert(report.node.name);
            const std::string_view cluster = fact(report.host, host_fact::slurm_cluster);
            if (cluster != unavailable && !cluster.empty()) contents.clusters.emplace(cluster);
            for (const DeviceRecord& device : report.devices) {
                devices.emplace(report.node.name, device.id);
                if (!device.model.empty()) contents.models.insert(device.model);
            }
        } catch (const InputError& error) {
            unreadable.emplace_back(error.what());
        }
    }
    contents.nodes = nodes.size();
    contents.devices = devices.size();
    return contents;
}

void list_run(const StoredRun& run, RunList& list) {
    const fs::path& folder = run.path;
    if (!run.manifest_damage.empty()) list.unreadable.push_back(run.manifest_damage);
    const std::optional<Contents> indexed = indexed_contents(run);
    const RunInfo& info = run.manifest.run;
    list.runs.push_back(
        {.folder = folder,
         .id = info.id,
         .started = has_value(info.started) ? info.started : 0,
         .origin = info.origin,
         .suite = info.suite.name,
         .expected_nodes = run.manifest.nodes.size(),
         .contents = indexed ? *indexed : contents_by_reports(run, list.unreadable)});
    if (is_present(folder / layout::verdict_file))
        list.runs.back().verdict = verdict_in(folder / layout::verdict_file);
}

/// They may be of several runs.
void list_loose_reports(const StoredRun& folder, RunList& list) {
    list.notes.push_back(loose_reports_note(folder.path));
    std::map<std::string, StoredRun> by_id;
    for (const fs::path& file : folder.reports) {
        try {
            const RunInfo info = open_run(file).manifest.run;
            by_id.try_emplace(info.id, StoredRun{.path = folder.path, .manifest = {info}})
                .first->second.reports.push_back(file);
        } catch (const InputError& error) {
            list.unreadable.emplace_back(error.what());
        }
    }
    for (const auto& [id, run] : by_id) list_run(run, list);
}

/// A sign-off's copy stands in only for a run that is nowhere else.
void drop_signed_copies(const std::vector<fs::path>& signoffs, std::vector<ListedRun>& runs) {
    std::set<fs::path> homes;
    for (const fs::path& signoff : signoffs) homes.insert(signoff / layout::runs_folder);
    const auto is_copy = [&](const ListedRun& run) {
        return homes.contains(run.folder.parent_path());
    };
    std::set<std::string> originals;
    for (const ListedRun& run : runs)
        if (!is_copy(run)) originals.insert(run.id);
    std::erase_if(runs,
                  [&](const ListedRun& run) { return is_copy(run) && originals.contains(run.id); });
}

}  // namespace

/// The file is as large as its fleet, and has the verdict at its start.
std::string verdict_in(const fs::path& file) {
    using Json = nlohmann::json;
    std::string verdict;
    bool is_next = false;
    const auto take = [&](int depth, Json::parse_event_t event, Json& value) {
        if (is_next && value.is_string()) value.get_to(verdict);
        is_next = depth == 1 && event == Json::parse_event_t::key && value == "verdict";
        return true;
    };
    std::ignore = Json::parse(InputFile(file).read(1024), take, /*allow_exceptions=*/false);
    if (verdict.empty()) throw BadFile(file, "holds no verdict");
    return verdict;
}

RunList list_runs(const fs::path& folder) {
    auto [folders, left_out, signoffs] = find_runs(folder);
    RunList list{.unreadable = std::move(left_out)};
    for (const fs::path& each : folders) {
        try {
            const StoredRun run = open_run(each);
            (run.is_loose ? list_loose_reports : list_run)(run, list);
        } catch (const InputError& error) {
            list.unreadable.emplace_back(error.what());
        }
    }
    if (folders.empty() && list.unreadable.empty())
        throw BadFile(folder, "no run at or under this folder; " + what_folder_holds(folder));
    drop_signed_copies(signoffs, list.runs);
    std::ranges::stable_sort(list.runs, {}, &ListedRun::started);
    return list;
}

bool is_untouched_since_verified(const StoredRun& run) try {
    return run.is_whole && index_of(run).at("verified") == state_of_files(run);
} catch (const std::exception&) {
    return false;
}

void index_contents(const fs::path& run) try {
    const StoredRun stored{.path = run, .reports = layout::reports_in(run)};
    if (stored.reports.size() < least_reports_to_index || is_untouched_since_verified(stored) ||
        is_signoff(fs::canonical(run).parent_path().parent_path()))
        return;
    // First, for a live step may add a report.
    const std::string stamp = stamp_of(stored);
    const std::string state = state_of_files(stored);
    std::vector<std::string> unreadable;
    const Contents contents = contents_by_reports(stored, unreadable);
    if (!unreadable.empty()) return;
    const nlohmann::json index = {{"stamp", stamp},
                                  {"verified", matches_its_checksums(stored) ? state : ""},
                                  {"clusters", contents.clusters},
                                  {"nodes", contents.nodes},
                                  {"devices", contents.devices},
                                  {"models", contents.models}};
    write_file(run / layout::contents_file, index.dump(2) + '\n');
} catch (const std::exception&) {
    return;  // a read-only archive or a full disk costs readers some time, and the run nothing
}

}  // namespace shakedown::store
