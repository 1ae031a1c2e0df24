#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "orchestrator/store/journal.hpp"

namespace shakedown::campaign {

/// Keeps what a rank learns: in memory for the gather, and in a journal in case the gather never
/// comes. No trouble with a disk stops a measurement. Any thread may call it.
class Recorder {
public:
    /// Journals in `folder`; if there is none or it fails, under $TMPDIR, and says where.
    Recorder(std::optional<std::filesystem::path> folder, store::JournalHeader header);

    void add(store::Record record);

    /// Makes the records outlive the host, unless that was done less than a second ago: it takes
    /// milliseconds, and every rank of the job asks the same file server.
    void sync();

    /// The same, however recent the last one.
    void flush();

    /// Every record of a device so far, oldest first.
    std::vector<DeviceRecord> devices();

    /// Ends the recording.
    std::vector<store::Record> take_records();

    /// For when the records are in a sealed report.
    void remove_journal();

private:
    void sync_now();
    void write(const std::function<void()>& to_journal);
    void start_journal();
    void give_up_folder(const std::exception& error);

    std::mutex mutex_;
    store::JournalHeader header_;
    std::vector<std::filesystem::path> folders_;  // those still to try, the best first
    std::optional<store::JournalWriter> journal_;
    std::vector<std::filesystem::path> files_;
    std::vector<store::Record> records_;
    std::chrono::steady_clock::time_point synced_ = std::chrono::steady_clock::now();
};

}  // namespace shakedown::campaign
