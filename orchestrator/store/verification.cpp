#include "orchestrator/store/verification.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "orchestrator/store/errors.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/store/journal.hpp"
#include "orchestrator/store/posix.hpp"
#include "orchestrator/store/report_file.hpp"
#include "orchestrator/store/seal.hpp"
#include "orchestrator/store/stored_run.hpp"
#include "orchestrator/store/work_so_far.hpp"

namespace shakedown::store {

namespace fs = std::filesystem;

namespace {

Verification verify_loose_reports(const StoredRun& run) {
    Verification all;
    std::size_t unlisted = 0;
    for (const fs::path& file : run.reports) {
        try {
            const Verification one = verify(file);
            all.sound_files += one.sound_files;
            all.damage.insert(all.damage.end(), one.damage.begin(), one.damage.end());
            all.unsealed.insert(all.unsealed.end(), one.unsealed.begin(), one.unsealed.end());
            unlisted += one.notes.size();
        } catch (const BadFile& error) {
            all.unsealed.emplace_back(error.what());
        }
    }
    all.notes.push_back(
        loose_reports_note(run.path) +
        (unlisted > 0 ? ", and only the checksums inside the files were checked" : ""));
    return all;
}

}  // namespace

void Verifier::know_digest(const fs::path& file, std::string digest) {
    digests_[file] = std::move(digest);
}

void Verifier::trust_reports(const fs::path& run) {
    const ChecksumList* list = list_of(run);
    if (list == nullptr) return;
    for (const auto& [name, digest] : list->digests)
        if (fs::path(name).parent_path() == layout::nodes_folder &&
            name.ends_with(layout::report_extension))
            know_digest(run / name, digest);
}

void Verifier::check_manifest(const fs::path& run) {
    const fs::path list_file = run / layout::checksum_file;
    try {
        const ChecksumList* list = list_of(run);
        if (list == nullptr) throw DamagedFile(list_file, "missing");
        check_file(run, layout::manifest_file);
        if (!list->other_lines.empty())
            throw DamagedFile(list_file, "damaged: not every line is a checksum");
    } catch (const BadFile& error) {
        found_.damage.push_back({list_file, error.what()});
    }
}

void Verifier::check_folder(const fs::path& run) {
    check_manifest(run);
    if (const auto list = lists_.find(run); list != lists_.end()) {
        std::set<std::string> names;
        for (const auto& entry : list->second.digests) names.insert(entry.first);
        for (const fs::path& report : layout::reports_in(run))
            names.insert(layout::nodes_folder / report.filename());
        names.erase(layout::manifest_file);
        for (const std::string& name : names) check_file(run, name);
    }

    const std::vector<JournalFile> journals = find_journals(run / layout::journal_folder);
    bool has_sound_journal = false;
    for (const JournalFile& journal : journals) {
        const JournalContents contents = read_journal(journal.path);
        has_sound_journal |= contents.damage.empty();
        if (!contents.damage.empty())
            found_.damage.push_back({journal.path, contents.damage});
        else if (std::ranges::any_of(contents.records, tells_of_a_fault))
            found_.unread_faults.push_back(
                {journal.path,
                 journal.path.string() + ": tells of a fault; `collect` puts it into the report"});
    }
    if (has_sound_journal)
        found_.notes.push_back(run.string() +
                               ": has journals, which no checksum covers; `collect` puts them into "
                               "the reports");
}

bool Verifier::check_listed_report(const fs::path& file) {
    const auto [run, name] = layout::place_of(file);
    if (run.empty()) return false;
    try {
        if (list_of(run) == nullptr) return false;
        check_file(run, name);
    } catch (const BadFile& error) {
        found_.damage.push_back({run / layout::checksum_file, error.what()});
    }
    return true;
}

Verification Verifier::take() {
    return std::exchange(found_, {});
}

/// Null if the run has none.
const ChecksumList* Verifier::list_of(const fs::path& run) {
    if (const auto known = lists_.find(run); known != lists_.end()) return &known->second;
    if (!is_present(run / layout::checksum_file)) return nullptr;
    return &lists_.emplace(run, ChecksumList::of_run(run)).first->second;
}

void Verifier::check_file(const fs::path& run, const fs::path& name) {
    try {
        if (is_sealed(run, name, lists_.at(run), digests_[run / name]))
            ++found_.sound_files;
        else
            found_.unsealed.push_back((run / name).string() +
                                      ": not yet in SHA256SUMS; `collect` adds it");
    } catch (const BadFile& error) {
        found_.damage.push_back({run / name, error.what()});
    }
}

Verification verify(const fs::path& path) {
    Verifier verifier;
    if (!is_present(path) || is_folder(path)) {
        if (!layout::is_or_was_run(path) && !layout::loose_reports_in(path).empty()) {
            const StoredRun run = open_run(path);
            return run.is_loose ? verify_loose_reports(run) : verify(run.path);
        }
        if (!layout::is_or_was_run(path)) layout::require_run_folder(path);
        for (fs::path run = path; layout::is_or_was_run(run); run /= layout::retest_folder)
            verifier.check_folder(run);
        return verifier.take();
    }
    if (verifier.check_listed_report(path)) return verifier.take();
    try {
        read_whole_report(path);
        return {.sound_files = 1,
                .notes = {path.string() + ": lies in no run with a SHA256SUMS, so only the "
                                          "checksums inside the file were checked"}};
    } catch (const DamagedFile& error) {
        return {.damage = {{path, error.what()}}};
    }
}

}  // namespace shakedown::store
