#include "orchestrator/campaign/recorder.hpp"

#include <fmt/format.h>

#include "model/clock.hpp"
#include "model/text.hpp"
#include "orchestrator/campaign/console.hpp"
#include "orchestrator/store/files.hpp"

namespace shakedown::campaign {
namespace {

bool is_gone(const std::filesystem::path& file) {
    std::error_code ignored;
    return !std::filesystem::exists(file, ignored);
}

std::filesystem::path spare_folder(const std::string& run_id) {
    const std::string temporary = environment("TMPDIR");
    return std::filesystem::path(temporary.empty() ? "/tmp" : temporary) /
           ("shakedown-" + store::safe_file_name(run_id));
}

}  // namespace

Recorder::Recorder(std::optional<std::filesystem::path> folder, store::JournalHeader header)
    : header_(std::move(header)) {
    if (folder) folders_.push_back(std::move(*folder));
    folders_.push_back(spare_folder(header_.run_id));
    start_journal();
}

void Recorder::add(store::Record record) {
    const std::lock_guard lock(mutex_);
    records_.push_back(std::move(record));
    write([&] { journal_->append(records_.back()); });
}

void Recorder::sync() {
    const std::lock_guard lock(mutex_);
    if (seconds_since(synced_) >= 1) sync_now();
}

void Recorder::flush() {
    const std::lock_guard lock(mutex_);
    sync_now();
}

void Recorder::sync_now() {
    synced_ = std::chrono::steady_clock::now();
    write([&] { journal_->sync(); });
}

/// A `collect` in mid-run takes the journal away; a new one then starts with all so far. Looking
/// only after the write leaves no moment in which a record could go with the old one.
void Recorder::write(const std::function<void()>& to_journal) {
    if (!journal_) return;
    try {
        to_journal();
        if (!is_gone(journal_->path())) return;
    } catch (const std::exception& error) {
        if (!is_gone(journal_->path())) give_up_folder(error);
    }
    start_journal();
}

std::vector<DeviceRecord> Recorder::devices() {
    const std::lock_guard lock(mutex_);
    std::vector<DeviceRecord> found;
    for (const store::Record& record : records_)
        if (const auto* device = std::get_if<DeviceRecord>(&record)) found.push_back(*device);
    return found;
}

std::vector<store::Record> Recorder::take_records() {
    const std::lock_guard lock(mutex_);
    sync_now();
    journal_.reset();
    return std::move(records_);
}

void Recorder::remove_journal() {
    const std::lock_guard lock(mutex_);
    for (const auto& file : files_) store::remove_journal(file);
}

void Recorder::start_journal() {
    journal_.reset();
    while (!folders_.empty()) {
        try {
            store::JournalWriter journal(folders_.front(), header_);
            files_.push_back(journal.path());
            for (const store::Record& record : records_) journal.append(record);
            journal_ = std::move(journal);
            if (folders_.size() == 1)
                say(
                    fmt::format("rank {} on {} keeps its journal in {}; if the run dies, give that "
                                "folder to `shakedown collect --from`",
                                header_.rank, header_.node, folders_.front().string()));
            return;
        } catch (const std::exception& error) {
            give_up_folder(error);
        }
    }
    say(fmt::format("rank {} on {} goes on without a journal", header_.rank, header_.node));
}

void Recorder::give_up_folder(const std::exception& error) {
    say(error.what());
    folders_.erase(folders_.begin());
}

}  // namespace shakedown::campaign
