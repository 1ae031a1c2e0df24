#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "orchestrator/store/record.hpp"
#include "orchestrator/store/run_folder.hpp"
#include "orchestrator/supervisor/process.hpp"

namespace shakedown::campaign {

/// Rank 0's record of the all-reduces through MPI. Nothing can interrupt a call of MPI that hangs,
/// so a thread of this journals the timeouts and ends the process.
class MpiJournal {
public:
    explicit MpiJournal(store::RunFolder folder);
    MpiJournal(const MpiJournal&) = delete;
    MpiJournal& operator=(const MpiJournal&) = delete;
    ~MpiJournal() = default;

    /// Gives the groups of a round this long. `rows` is by the node whose report holds each.
    void expect(std::map<std::string, Result> rows, double timeout_s);

    /// Meets what was expected of the node, if anything.
    void add(const std::string& node, const std::vector<store::Record>& records);

    /// Lays the journals over the reports, and seals those.
    ExitStatus write_reports();

private:
    void write(const std::string& node, const std::vector<store::Record>& records);
    void watch(const std::stop_token& stop);

    store::RunFolder folder_;
    std::vector<std::string> written_;
    std::mutex mutex_;
    std::condition_variable_any never_notified_;
    std::map<std::string, Result> awaited_;
    double timeout_s_ = 0;
    supervisor::Deadline deadline_;
    std::jthread watcher_{[this](const std::stop_token& stop) { watch(stop); }};
};

}  // namespace shakedown::campaign
