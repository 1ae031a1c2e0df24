#include "orchestrator/fleet/progress.hpp"

#include <gmock/gmock.h>

namespace shakedown::fleet {
namespace {

using testing::ElementsAre;
using testing::Pair;

constexpr double began = 1000;

/// A made-up journal of GPUs that each owe the tasks `a`, `b` and `c`.
struct MadeUpJournal {
    explicit MadeUpJournal(const std::vector<std::string>& gpus) {
        for (const std::string& gpu : gpus) {
            records.emplace_back(DeviceRecord{.id = gpu});
            for (const char* task : {"a", "b", "c"})
                records.emplace_back(store::Planned{{.device = gpu,
                                                     .task = task,
                                                     .metric = task,
                                                     .why_not_run = WhyNotRun::interrupted}});
        }
    }

    void finish(const char* gpu, const char* task, double from, double seconds) {
        Result row{.device = gpu, .task = task, .metric = task};
        set_samples(row, {1.0});
        records.emplace_back(std::move(row));
        records.emplace_back(
            Measurement{.device = gpu, .task = task, .started = began + from, .seconds = seconds});
    }

    RunProgress at(double seconds, const Suite& suite = {},
                   std::optional<double> stop_time = {}) const {
        ProgressCounter counter({{.started = began, .suite = suite}, {{"n1"}, {"n2"}}},
                                store::Liveness{began, stop_time}, began + seconds);
        counter.add({.node = {"n1"}}, records);
        return std::move(counter).finish();
    }

    std::vector<store::Record> records;
};

TEST(Progress, GivesNoTimeBeforeATaskHasEnded) {
    const RunProgress progress = MadeUpJournal({"x", "y"}).at(3);
    EXPECT_FALSE(has_value(progress.seconds_left));
    EXPECT_EQ(progress.tasks_left, 6U);
    EXPECT_THAT(progress.silent_nodes, ElementsAre("n2"));
    EXPECT_THAT(progress.under_way, ElementsAre(Pair(Activity{"a"}, ElementsAre("n1", "n1"))));
}

TEST(Progress, GpusThatWorkAtOnceTakeAsLongAsTheSlowest) {
    MadeUpJournal journal({"x", "y"});
    journal.finish("x", "a", 0, 10);
    journal.finish("y", "a", 0, 10);
    EXPECT_DOUBLE_EQ(journal.at(14).seconds_left, 16);
    EXPECT_DOUBLE_EQ(journal.at(99).seconds_left, 10);  // `c` is still to come
    EXPECT_DOUBLE_EQ(journal.at(14, {}, began + 20).seconds_left, 6);
}

TEST(Progress, GpusThatTakeTurnsNeedWhatTheFirstDid) {
    MadeUpJournal journal({"x", "y", "z"});
    journal.finish("x", "a", 0, 1);
    journal.finish("x", "b", 1, 30);
    journal.finish("x", "c", 31, 2);
    journal.finish("y", "a", 33, 1);
    const RunProgress progress = journal.at(44, {.mode = Mode::isolated});
    EXPECT_DOUBLE_EQ(progress.seconds_left, 22 + 33);
    EXPECT_THAT(progress.under_way, ElementsAre(Pair(Activity{"b"}, ElementsAre("n1"))));
    EXPECT_EQ(progress.results, 4U);
}

TEST(Progress, ASoakLastsItsDuration) {
    EXPECT_DOUBLE_EQ(MadeUpJournal({"x", "y"}).at(600, {.duration_s = 3600}).seconds_left, 3000);
}

}  // namespace
}  // namespace shakedown::fleet
