#include "orchestrator/exchange/import.hpp"
#include "orchestrator/store/contents.hpp"
#include "orchestrator/store/errors.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/store/posix.hpp"
#include "orchestrator/store/run_folder.hpp"
#include "orchestrator/store/signoff.hpp"

namespace shakedown::exchange {
namespace {

namespace fs = std::filesystem;

/// A hidden folder in which a run is made whole. It lies inside the run's folder, which may be a
/// mount point or hold the user's other files, and so cannot itself be renamed into place.
class Draft {
public:
    explicit Draft(const fs::path& folder)
        : folder_(folder),
          path_(folder / (".import-" + store::unique_word())),
          is_new_folder_(!store::is_present(folder)) {
        store::make_folders(path_);
    }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;

    ~Draft() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
        if (is_new_folder_) fs::remove(folder_, ignored);  // only if it is empty
    }

    const fs::path& path() const { return path_; }

    /// Of two imports at once, one stops at the reports: no folder replaces one that holds files.
    void publish() const {
        using namespace store::layout;
        for (const char* name : {nodes_folder, checksum_file, manifest_file}) {
            std::error_code error;
            fs::rename(path_ / name, folder_ / name, error);
            if (error) store::throw_write_error(folder_ / name, error.value());
        }
        store::sync_folder_of(folder_ / manifest_file);
    }

private:
    fs::path folder_;
    fs::path path_;
    bool is_new_folder_;
};

}  // namespace

void save_import(const ImportedTable& table, const fs::path& folder) {
    const std::vector<NodeReport>& first = table.runs.at(0);
    Manifest manifest{.run = first.at(0).run};
    for (const NodeReport& report : first) manifest.nodes.push_back(report.node);

    if (store::holds_run(folder))
        throw store::BadFile(folder, "already holds a run; choose another folder");
    if (store::is_signoff(folder))
        throw store::BadFile(folder, "is a sign-off; choose another folder");
    store::require_writable(folder);
    const Draft draft(folder);
    // The folder's owner may have listed other files there.
    if (const fs::path list = folder / store::layout::checksum_file; store::is_present(list))
        fs::copy(list, draft.path());

    const auto run = store::RunFolder::create(draft.path(), manifest);
    for (const NodeReport& report : first) run.write_report(report);
    for (std::size_t index = 1; index < table.runs.size(); ++index)
        for (const NodeReport& report : table.runs[index])
            run.write_report_of_other_run(report, index + 1);
    run.seal();
    draft.publish();
    store::index_contents(folder);
}

}  // namespace shakedown::exchange
