#include "orchestrator/store/verification.hpp"

#include <set>

#include "orchestrator/store/checksums.hpp"
#include "orchestrator/store/errors.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/store/posix.hpp"
#include "orchestrator/store/report_file.hpp"
#include "orchestrator/store/run_folder.hpp"
#include "orchestrator/store/seal.hpp"

namespace shakedown::store {
namespace {

namespace fs = std::filesystem;

/// Whether the list has the file as it is; false if only a receipt has. Throws BadFile otherwise.
bool is_sealed(const fs::path& file, const std::string& name, const ChecksumList& list) {
    if (!is_present(file)) throw DamagedFile(file, "missing");
    if (!fs::is_regular_file(file)) throw DamagedFile(file, "not a plain file");
    const std::string digest = sha256_of_file(file);
    const auto listed = list.digests.find(name);
    if (listed != list.digests.end() && listed->second == digest) return true;
    if (has_receipt(file, digest)) return false;
    if (listed == list.digests.end()) throw DamagedFile(file, "not listed in SHA256SUMS");
    throw DamagedFile(file, "damaged: it does not match its checksum");
}

void verify_file(const fs::path& file, const std::string& name, const ChecksumList& list,
                 Verification& found) {
    try {
        if (is_sealed(file, name, list))
            ++found.sound_files;
        else
            found.unsealed.push_back(file.string() + ": not yet in SHA256SUMS; `collect` adds it");
    } catch (const BadFile& error) {
        found.damage.emplace_back(error.what());
    }
}

bool is_or_was_run(const fs::path& folder) {
    return holds_run(folder) ||
           ChecksumList::of_run(folder).digests.contains(layout::manifest_file);
}

void verify_folder(const fs::path& run, Verification& found) {
    const fs::path list_file = run / layout::checksum_file;
    if (is_present(list_file)) {
        const ChecksumList list = ChecksumList::of_run(run);
        if (!list.other_lines.empty())
            found.damage.push_back(list_file.string() + ": damaged: not every line is a checksum");
        std::set<std::string> names = {layout::manifest_file};
        for (const auto& entry : list.digests) names.insert(entry.first);
        for (const fs::path& report : layout::reports_in(run))
            names.insert(layout::nodes_folder / report.filename());
        for (const std::string& name : names) verify_file(run / name, name, list, found);
    } else {
        found.damage.push_back(list_file.string() + ": missing");
    }
    if (!names_in(run / layout::journal_folder).empty())
        found.notes.push_back(run.string() +
                              ": has journals, which no checksum covers; `collect` puts them into "
                              "the reports");
    const fs::path retest = run / layout::retest_folder;
    if (is_or_was_run(retest)) verify_folder(retest, found);
}

void verify_report(const fs::path& file, Verification& found) {
    const fs::path nodes = fs::absolute(file).lexically_normal().parent_path();
    const fs::path run = nodes.parent_path();
    if (nodes.filename() == layout::nodes_folder && is_present(run / layout::checksum_file)) {
        verify_file(file, layout::nodes_folder / file.filename(), ChecksumList::of_run(run), found);
        return;
    }
    try {
        read_whole_report(file);
        ++found.sound_files;
    } catch (const DamagedFile& error) {
        found.damage.emplace_back(error.what());
    }
}

}  // namespace

Verification verify(const fs::path& path) {
    Verification found;
    if (is_present(path) && !is_folder(path)) {
        verify_report(path, found);
    } else {
        if (!is_or_was_run(path)) layout::require_run_folder(path);
        verify_folder(path, found);
    }
    return found;
}

}  // namespace shakedown::store
