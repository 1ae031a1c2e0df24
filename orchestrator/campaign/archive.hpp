#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "orchestrator/store/journal.hpp"
#include "orchestrator/store/run_folder.hpp"
#include "orchestrator/terminal/run_summary.hpp"

namespace shakedown::campaign {

/// Where a node's records are taken from, besides those at hand.
enum class Journals { ignore, read };

/// Turns records and journals into a run's reports, one node at a time.
class Archive {
public:
    /// `elsewhere` are further folders with journals of this run.
    explicit Archive(store::RunFolder folder, std::vector<std::filesystem::path> elsewhere = {});

    const store::RunFolder& folder() const { return folder_; }

    /// The expected nodes, and any other that has a journal.
    std::vector<std::string> nodes();

    /// Lays the journals and then the records over the node's report, and writes it if there were
    /// any. Nothing if there is no trace of the node. A failure to write is told and remembered.
    /// Throws InputError if the report so far is damaged.
    std::optional<NodeReport> update(const std::string& node, Journals journals,
                                     std::vector<store::Record> records = {});

    /// `update`, and the outcome, whatever it is, into the summary.
    std::optional<NodeReport> update_into(terminal::RunSummary& summary, const std::string& node,
                                          Journals journals,
                                          std::vector<store::Record> records = {});

    /// Writes the checksums, and removes the journals whose records are now safe.
    void seal();

    /// Whether the node's report is damaged, or could not be written.
    bool has_failed(const std::string& node) const { return unwritten_.contains(node); }
    /// Whether all that was given for the node is in its report, and that is sealed.
    bool has_kept(const std::string& node) const { return is_sealed_ && !has_failed(node); }
    ExitStatus status() const;

private:
    using JournalIndex = std::map<std::string, std::vector<std::filesystem::path>>;
    struct ReadJournal {
        std::string node;
        std::filesystem::path path;
        std::uintmax_t size;
    };

    const JournalIndex& journals();
    std::vector<store::Record> read_journals(const std::string& node);
    NodeReport blank_report(const std::string& node) const;

    store::RunFolder folder_;
    std::vector<std::filesystem::path> elsewhere_;
    std::optional<JournalIndex> journals_;
    std::vector<ReadJournal> read_;
    std::set<std::string> unwritten_;
    bool write_failed_ = false;
    bool is_sealed_ = false;
};

}  // namespace shakedown::campaign
