#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/store/record.hpp"
#include "orchestrator/store/sign_of_life.hpp"

/// How far a run has come, by its journals and reports.
namespace shakedown::fleet {

/// A benchmark through one back end.
struct Activity {
    std::string task;
    std::string backend;

    auto operator<=>(const Activity&) const = default;
};

/// Of a run, or of one of its retests.
struct RunProgress {
    RunInfo run;
    bool is_retest = false;
    std::size_t nodes = 0;
    std::size_t nodes_done = 0;
    std::vector<std::string> silent_nodes;  // with neither a journal nor a report
    std::size_t results = 0;                // that are `ok`
    std::size_t failures = 0;
    std::size_t tasks_done = 0;
    std::size_t tasks_left = 0;
    std::map<Activity, std::vector<std::string>> under_way;  // a node for each subject
    double seconds_left = no_value;                          // none until a task has ended
};

class ProgressCounter {
public:
    /// `attempt` is the one that is measuring now, if any.
    ProgressCounter(const Manifest& manifest, std::optional<store::Liveness> attempt, double now);

    /// `report` is what the node had before these records of its journals.
    void add(NodeReport report, std::vector<store::Record> records = {});

    RunProgress finish() &&;

private:
    struct Durations {
        double seconds = 0;
        double count = 0;
    };
    /// What one subject has still to do, in order.
    struct Queue {
        std::vector<Activity> tasks;
        bool of_device = false;
        double last_news = 0;
    };

    void add_at_work(const NodeReport& report, std::map<std::string, Queue> queues,
                     double last_news);
    double seconds_for(const Queue& queue) const;
    double seconds_for(const std::vector<Queue>& node) const;
    double seconds_left() const;

    RunProgress progress_;
    std::optional<store::Liveness> attempt_;
    double now_;
    std::map<Activity, Durations> durations_;
    Durations all_durations_;
    std::vector<std::vector<Queue>> nodes_at_work_;
};

struct Progress {
    std::optional<store::Liveness> attempt;  // none once it has ended
    std::vector<RunProgress> runs;           // the run, and then its retests
    bool has_journals = false;
    std::vector<std::string> unreadable;
};

/// Throws InputError if the folder holds no run.
Progress read_progress(const std::filesystem::path& folder);

}  // namespace shakedown::fleet
