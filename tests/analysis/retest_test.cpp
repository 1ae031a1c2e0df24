#include <gmock/gmock.h>

#include "tests/analysis/made_up.hpp"

namespace shakedown::analysis {
namespace {

using namespace made_up;
using namespace testing;

TEST(Retest, TheLaterFigureStandsAndTheEarlierIsShown) {
    const NodeReport first = node({50, 60, 100, 100, 100, 100, 100});
    const NodeReport second = as_retest(node({99, 70, 80, 100, 100, 100, 100}));
    for (const Verdict& verdict : {verdict_on({first, second}), verdict_on({second, first})}) {
        EXPECT_EQ(grades(verdict), ".FF....");
        EXPECT_EQ(verdict.devices[0].cleared.at(0).message,
                  "memory.bandwidth (cuda) is now 99.0 GB/s; earlier it was 50.0 GB/s");
        EXPECT_EQ(verdict.devices[1].findings.at(0).value, 70);
        EXPECT_EQ(verdict.devices[1].findings.at(0).earlier, 60);
    }
}

TEST(Retest, NeverClearsAWrongAnswerOrAHardwareError) {
    NodeReport first = like_gpus(6);
    set_failure(first.results[0], Status::wrong_answer, "off by one");
    first.devices[1].state = DeviceState::wrong_answer;
    first.devices[2].counters = {{counter::ecc_uncorrected, 0, 1}};
    first.events = {{.device = first.devices[3].id, .kind = EventKind::xid, .code = 79}};
    first.measurements[4].conditions.thermal_slowdown_s = 13;
    NodeReport second = as_retest(like_gpus(6));
    second.devices[2].counters = {{counter::ecc_uncorrected, 1, 1}};
    second.measurements[4].conditions.thermal_slowdown_s = 0;
    EXPECT_EQ(grades(verdict_on({first, second})), "FFFFF.");
}

TEST(Retest, ARepairedSettingIsJudgedAsItIsNow) {
    NodeReport first = like_gpus(1);
    first.devices[0].facts = {{"pcie_width", "4"}, {"max_pcie_width", "16"}};
    NodeReport second = as_retest(like_gpus(1));
    second.devices[0].facts = {{"pcie_width", "unavailable"}};
    EXPECT_EQ(grades(verdict_on({first, second})), "F");
    second.devices[0].facts = {{"pcie_width", "16"}};
    EXPECT_EQ(grades(verdict_on({first, second})), ".");
}

TEST(Retest, MakesUpForUnfinishedWorkAndRemembersAHang) {
    NodeReport first = like_gpus(2);
    set_failure(first.results[0], Status::not_run, "the time limit");
    set_failure(first.results[1], Status::timeout, "no answer");
    first.results[0].method = first.results[0].timer = "";
    EXPECT_EQ(grades(verdict_on({first, as_retest(like_gpus(2))})), ".w");
}

TEST(Retest, ThatBreaksOffLeavesTheEarlierFigure) {
    NodeReport second = as_retest(like_gpus(5));
    set_failure(second.results[0], Status::not_run, "the time limit");
    set_failure(second.results[1], Status::not_run, "the time limit");
    set_failure(second.results[2], Status::timeout, "no answer");
    EXPECT_EQ(grades(verdict_on({node({50, 100, 100, 100, 100}), second})), "F.i..");
}

TEST(Retest, SuppliesAMissingGpuOnlyWithTheWholeSuite) {
    NodeReport first = like_gpus(7);
    first.node.gpus = 8;
    first.run.suite.tasks = {{.benchmark = bandwidth.name}, {.benchmark = latency.name}};
    NodeReport second = as_retest(like_gpus(8));
    second.run.suite.tasks = {{.benchmark = bandwidth.name}};
    EXPECT_EQ(verdict_on({first, second}).grade, Grade::incomplete);
    second.run.suite = first.run.suite;
    EXPECT_EQ(verdict_on({first, second}).grade, Grade::pass);
}

TEST(Retest, ThroughOneBackEndDoesNotSupplyAGpuForBoth) {
    NodeReport first = like_gpus(7);
    first.node.gpus = 8;
    first.run.suite.backends = {"cuda", "opencl"};
    NodeReport second = as_retest(like_gpus(8));
    second.run.suite = {.backends = {"cuda", "opencl"}, .every_backend = false};
    EXPECT_EQ(verdict_on({first, second}).grade, Grade::incomplete);
}

TEST(Retest, AHealthCheckExcusesNothingThatARunMissed) {
    NodeReport health_check = as_retest(like_gpus(1));
    health_check.run.options["idle_only"] = "yes";
    health_check.devices[0].state = DeviceState::busy;
    health_check.results.clear();
    health_check.measurements.clear();

    NodeReport broken = like_gpus(1);
    broken.devices[0].state = DeviceState::broken;
    set_failure(broken.results[0], Status::not_run, "the device is broken");
    NodeReport absent = like_gpus(0);
    absent.node.gpus = 1;
    EXPECT_EQ(verdict_on({broken, health_check}).grade, Grade::incomplete);
    EXPECT_EQ(verdict_on({absent, health_check}).grade, Grade::incomplete);
    EXPECT_EQ(verdict_on({like_gpus(1), health_check}).grade, Grade::pass);
}

TEST(Retest, ShowsTheFallThatItCleared) {
    NodeReport first = like_gpus(3, load);
    set_samples(first.results[0], {100, 100, 100, 100, 100, 80, 80});
    ASSERT_EQ(grades(verdict_on({first})), "F..");
    const Verdict verdict = verdict_on({first, as_retest(like_gpus(3, load))});
    EXPECT_EQ(grades(verdict), "...");
    EXPECT_THAT(verdict.devices[0].cleared.at(0).message,
                StartsWith("in an earlier run, load.sustained (cuda) falls by 20%"));
}

TEST(Retest, WithOtherSettingsIsNeverSilent) {
    NodeReport first = like_gpus(1);
    first.run.suite.tasks = {{bandwidth.name, {{"bytes", {"1GiB"}}}}};
    NodeReport second = as_retest(first);
    const auto note = Contains(EndsWith("settings differ: memory.bandwidth"));
    EXPECT_THAT(verdict_on({first, second}).unjudged, Not(note));
    second.run.suite.tasks[0].settings["bytes"] = {"1MiB"};
    EXPECT_THAT(verdict_on({first, second}).unjudged, note);
}

TEST(Retest, IsLaterThanItsRunWhateverItsClockSaid) {
    const NodeReport first = node({50, 100, 100, 100, 100});
    NodeReport second = as_retest(like_gpus(5));
    second.run.started = first.run.started - 3600;
    FleetBuilder builder;
    builder.expect_retest({second.run, {second.node}}, first.run);
    builder.add(second);
    builder.add(first);
    EXPECT_EQ(grades(judge(std::move(builder).finish(), default_rules())), ".....");
}

TEST(Identity, AGpuUnderSeveralNodesIsOneDeviceWithItsMiddleSample) {
    NodeReport home = like_gpus(1);
    set_samples(home.results[0], {100, 100, 100});
    NodeReport stray = node({10});
    stray.node.name = "unknown";
    const Fleet fleet = fleet_of({stray, home});
    ASSERT_EQ(fleet.devices.size(), 1);
    EXPECT_EQ(fleet.node_of(fleet.devices[0]).name, "gpu01");
    EXPECT_EQ(fleet.devices[0].figures.at(0).value, 100);
}

TEST(Identity, AnIdThatIsNoUuidBelongsToItsNode) {
    for (const char* id : {"0", "GPU-1", "00000000:3B:00.0"}) {
        std::vector<NodeReport> reports = {node({100}), node({100}, bandwidth, 2)};
        for (NodeReport& report : reports)
            report.devices[0].id = report.results[0].device = report.measurements[0].device = id;
        EXPECT_EQ(fleet_of(reports).devices.size(), 2) << id;
    }
}

}  // namespace
}  // namespace shakedown::analysis
