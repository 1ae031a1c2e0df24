#include "orchestrator/store/work_so_far.hpp"

#include <algorithm>
#include <iterator>
#include <map>

#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/store/journal.hpp"

namespace shakedown::store {

void for_each_journalled_node(
    const StoredRun& run,
    const std::function<void(const ExpectedNode&, std::vector<Record>)>& take) {
    if (!run.has_journals) return;
    std::map<std::string, std::vector<std::filesystem::path>> files;
    for (const JournalFile& journal : find_journals(run.path / layout::journal_folder))
        if (journal.header.run_id == run.manifest.run.id)
            files[journal.header.node].push_back(journal.path);
    for (const ExpectedNode& node : run.manifest.nodes) {
        std::vector<Record> records;
        for (const std::filesystem::path& file : files[node.name]) {
            JournalContents contents = read_journal(file);
            std::ranges::move(contents.records, std::back_inserter(records));
        }
        if (!records.empty()) take(node, std::move(records));
    }
}

bool tells_of_a_fault(const Record& record) {
    if (const auto* result = std::get_if<Result>(&record))
        return exit_status_of(result->status) == ExitStatus::failed;
    if (const auto* device = std::get_if<DeviceRecord>(&record))
        return device->state == DeviceState::wrong_answer ||
               std::ranges::any_of(device->counters, [](const Counter& c) { return c.rise() > 0; });
    const auto* event = std::get_if<Event>(&record);
    return event != nullptr && event->kind == EventKind::xid;
}

}  // namespace shakedown::store
