#include "orchestrator/store/signoff.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>

#include "model/version.hpp"
#include "orchestrator/store/contents.hpp"
#include "orchestrator/store/errors.hpp"
#include "orchestrator/store/files.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/store/posix.hpp"
#include "orchestrator/store/seal.hpp"
#include "orchestrator/store/sign_of_life.hpp"
#include "orchestrator/store/stored_run.hpp"
#include "orchestrator/text/format.hpp"

namespace shakedown::store {
namespace {

namespace fs = std::filesystem;

/// Copying adds hidden files, and nothing reads them.
std::vector<std::string> visible_names_in(const fs::path& folder) {
    std::vector<std::string> names = names_in(folder);
    std::erase_if(names, [](const std::string& name) { return name.starts_with('.'); });
    std::ranges::sort(names);
    return names;
}

/// Among the runs, a file that came later could change the verdict. Beside them it may be the scan
/// of the signed page.
void find_unlisted(const fs::path& signoff, const fs::path& within, const ChecksumList& list,
                   Verification& found) {
    for (const std::string& name : visible_names_in(signoff / within)) {
        const fs::path entry = within / name;
        const fs::path file = signoff / entry;
        if (list.digests.contains(entry) || entry == layout::checksum_file) continue;
        const auto next = list.digests.lower_bound(entry / "");
        if (next != list.digests.end() && next->first.starts_with((entry / "").native()))
            find_unlisted(signoff, entry, list, found);
        else if (*entry.begin() == layout::runs_folder)
            found.damage.push_back({file, file.string() + ": not listed in SHA256SUMS"});
        else
            found.notes.push_back(file.string() + ": no part of the sign-off");
    }
}

void check_signed_file(const fs::path& file, const std::string& digest, Verification& found) try {
    if (!is_present(file)) throw DamagedFile(file, "missing");
    if (!fs::is_regular_file(file)) throw DamagedFile(file, "not a plain file");
    if (sha256_of_file(file) != digest)
        throw DamagedFile(file, "damaged: it does not match its checksum");
    ++found.sound_files;
} catch (const BadFile& error) {
    found.damage.push_back({file, error.what()});
}

bool lies_in(const fs::path& inner, const fs::path& outer) {
    return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

/// Absolute, and without a separator at its end.
fs::path real_folder(const fs::path& folder) {
    std::error_code unresolved;
    const fs::path real = fs::weakly_canonical(fs::absolute(folder), unresolved);
    if (unresolved) throw BadFile(folder, unresolved.message());
    return real.has_filename() ? real : real.parent_path();
}

/// Of hidden files only receipts mean anything once a run has ended. No file of ours has a name
/// that `sha256sum` would have to escape.
bool is_left_behind(const std::string& name) {
    return (name.starts_with('.') && !is_receipt(name)) ||
           std::ranges::any_of(name, [](unsigned char byte) { return byte < ' ' || byte == '\\'; });
}

}  // namespace

bool is_signoff(const fs::path& path) {
    return is_folder(path) && !is_present(path / layout::manifest_file) &&
           (is_present(path / layout::signoff_file) ||
            (is_folder(path / layout::runs_folder) &&
             ChecksumList::of_run(path).digests.contains(layout::signoff_file)));
}

Signoff open_signoff(const fs::path& folder) {
    Signoff signoff{.folder = folder, .rules = folder / layout::rules_file};
    const fs::path file = folder / layout::signoff_file;
    try {
        nlohmann::json::parse(read_file(file, std::size_t{1} << 20))
            .at("time")
            .get_to(signoff.time);
    } catch (const nlohmann::json::exception&) {
        throw DamagedFile(file, "damaged: it does not tell the time of signing");
    }
    const ChecksumList list = ChecksumList::of_run(folder);
    if (list.digests.contains(layout::baseline_file))
        signoff.baseline = folder / layout::baseline_file;
    try {
        signoff.verdict = verdict_in(folder / layout::verdict_file);
    } catch (const BadFile&) {
        signoff.verdict.clear();  // a draft has none yet, and verify_signoff names any damage
    }
    return signoff;
}

std::vector<std::string> with_signed_runs(const std::vector<std::string>& paths) {
    std::vector<std::string> runs;
    for (const fs::path path : paths) {
        if (!is_signoff(path)) {
            runs.push_back(path);
            continue;
        }
        const std::size_t before = runs.size();
        for (const std::string& name : visible_names_in(path / layout::runs_folder))
            if (layout::is_or_was_run(path / layout::runs_folder / name))
                runs.push_back(path / layout::runs_folder / name);
        if (runs.size() == before) throw DamagedFile(path, "a sign-off that has lost its runs");
    }
    return runs;
}

std::string fingerprint_of(const fs::path& folder) {
    ChecksumList list = ChecksumList::of_run(folder);
    list.digests.erase(layout::verdict_file);
    list.digests.erase(layout::page_file);
    return sha256(list.text());
}

Verification verify_signoff(const fs::path& folder) {
    const fs::path list_file = folder / layout::checksum_file;
    const ChecksumList list = ChecksumList::of_run(folder);
    if (list.digests.empty())
        return {.damage = {{list_file, list_file.string() + ": missing, or empty"}}};
    Verification found;
    const bool is_whole = list.other_lines.empty() && list.digests.contains(layout::signoff_file) &&
                          list.digests.contains(layout::rules_file);
    if (!is_whole) found.damage.push_back({list_file, list_file.string() + ": damaged"});
    for (const auto& [name, digest] : list.digests) check_signed_file(folder / name, digest, found);
    find_unlisted(folder, {}, list, found);
    return found;
}

SignoffDraft::SignoffDraft(const fs::path& folder) : folder_(real_folder(folder)) {
    if (is_present(folder_) && (!is_folder(folder_) || !names_in(folder_).empty()))
        throw BadFile(folder,
                      "exists already; a sign-off takes a new folder, and replaces nothing");
    draft_ = folder_.parent_path() / (".signoff-" + unique_word()) / folder_.filename();
    make_folders(draft_);
}

SignoffDraft::~SignoffDraft() {
    std::error_code ignored;
    fs::remove_all(draft_.parent_path(), ignored);
}

void SignoffDraft::add_run(const fs::path& run) {
    const StoredRun stored = open_run(run);
    if (!stored.is_whole)
        throw BadFile(run, "a sign-off takes whole runs, as single reports show no missing node");
    if (liveness_of(stored.path))
        throw BadFile(run, "still running; sign it off once it has ended");
    const fs::path source = real_folder(stored.path);
    if (lies_in(folder_, source)) throw BadFile(run, "the sign-off cannot lie in one of its runs");
    if (std::ranges::count(runs_, source) > 0) return;
    runs_.push_back(source);

    const std::string stem = safe_file_name(source.filename().native());
    fs::path name = fs::path(layout::runs_folder) / stem;
    for (int twin = 2; is_present(draft_ / name); ++twin)
        name.replace_filename(fmt::format("{}-{}", stem, twin));
    add_folder(name, source);
}

void SignoffDraft::add_folder(const fs::path& name, const fs::path& folder) {
    for (const std::string& entry : names_in(folder)) {
        const fs::path path = folder / entry;
        // Its owner's link may lead to anything.
        const bool is_part = !fs::is_symlink(path) || entry == layout::nodes_folder ||
                             entry == layout::retest_folder;
        if (is_left_behind(entry)) continue;
        if (std::error_code dangling; fs::is_regular_file(path, dangling))
            add_copy(name / entry, path);
        else if (is_part && is_folder(path))
            add_folder(name / entry, path);
    }
}

void SignoffDraft::add_file(const std::string& name, std::string_view bytes) {
    write_file(draft_ / name, bytes);
    list_.digests[name] = sha256(bytes);
}

void SignoffDraft::add_copy(const fs::path& name, const fs::path& file) {
    InputFile source(file);
    const fs::path named = folder_ / name;
    const Descriptor copy = create_in_shared_folder(draft_ / name, O_WRONLY, named);
    source.read_each([&](std::string_view piece) { write_all(copy, piece, named); });
    sync_to_disk(copy, named);
    list_.digests[name] = sha256_of_file(draft_ / name);
}

void SignoffDraft::seal(double time) {
    const nlohmann::json about = {{"time", static_cast<std::int64_t>(time)},
                                  {"date", text::date(time)},
                                  {"shakedown", version()}};
    add_file(layout::signoff_file, about.dump(2) + '\n');
    write_file(draft_ / layout::checksum_file, list_.text());
}

void SignoffDraft::put_in_place() {
    write_file(draft_ / layout::checksum_file, list_.text());
    if (::rename(draft_.c_str(), folder_.c_str()) != 0) throw_write_error(folder_, errno);
    sync_folder_of(folder_);
}

}  // namespace shakedown::store
