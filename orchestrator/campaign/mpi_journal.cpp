#include "orchestrator/campaign/mpi_journal.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <set>

#include "model/units.hpp"
#include "orchestrator/campaign/archive.hpp"
#include "orchestrator/campaign/console.hpp"
#include "orchestrator/store/contents.hpp"
#include "orchestrator/store/folder_layout.hpp"

namespace shakedown::campaign {

MpiJournal::MpiJournal(store::RunFolder folder) : folder_(std::move(folder)) {}

void MpiJournal::expect(std::map<std::string, Result> rows, double timeout_s) {
    const std::lock_guard lock(mutex_);
    awaited_ = std::move(rows);
    timeout_s_ = timeout_s;
    deadline_ = supervisor::deadline_in(timeout_s);
}

void MpiJournal::add(const std::string& node, const std::vector<store::Record>& records) {
    const std::lock_guard lock(mutex_);
    awaited_.erase(node);
    write(node, records);
}

void MpiJournal::write(const std::string& node, const std::vector<store::Record>& records) {
    store::JournalWriter journal(folder_.path() / store::layout::journal_folder,
                                 {folder_.manifest().run.id, node});
    for (const store::Record& record : records) journal.append(record);
    written_.push_back(node);
}

void MpiJournal::watch(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (awaited_.empty() || supervisor::Clock::now() < deadline_) {
        never_notified_.wait_for(lock, stop, std::chrono::milliseconds(100), [] { return false; });
        if (stop.stop_requested()) return;
    }
    // While rank 0 is in a group that hangs, it hears from no other.
    const std::string reason =
        fmt::format("MPI gave no answer within {}{}", format_seconds(timeout_s_),
                    awaited_.size() > 1 ? ", in this group or in one beside it" : "");
    say(fmt::format("{}: {}", awaited_.begin()->second.subject.members, reason));
    try {
        for (auto& [node, row] : awaited_) {
            set_failure(row, Status::timeout, reason);
            write(node, {row});
        }
        write_reports();
    } catch (const std::exception& error) {
        say(error.what());
    }
    std::_Exit(static_cast<int>(ExitStatus::incomplete));
}

ExitStatus MpiJournal::write_reports() {
    Archive archive(folder_);
    for (const std::string& node : std::set(written_.begin(), written_.end()))
        archive.update(node, Journals::read);
    archive.seal();
    store::index_contents(folder_.path());
    return archive.status();
}

}  // namespace shakedown::campaign
