#include "orchestrator/store/assembly.hpp"

#include <gmock/gmock.h>

#include "model/codec.hpp"

namespace shakedown::store {
namespace {

using testing::ElementsAre;

Result point(const std::string& params, Status status, const std::string& device = "a") {
    return {.device = device,
            .backend = "cuda",
            .task = "sweep",
            .metric = "sweep",
            .params = params,
            .status = status};
}

Planned planned_sweep(const std::string& device = "a") {
    return {point("", Status::not_run, device)};
}

Measurement end_of_sweep(double started, const std::string& device = "a") {
    return {.device = device, .backend = "cuda", .task = "sweep", .started = started};
}

std::vector<std::string> outcomes(const NodeReport& report) {
    std::vector<std::string> lines;
    lines.reserve(report.results.size());
    for (const Result& result : report.results)
        lines.push_back(result.params + ":" + std::string(name_of(result.status)));
    return lines;
}

TEST(Assemble, PlannedWorkWithNoResultIsNotRun) {
    const NodeReport report = assemble({}, {planned_sweep()});
    ASSERT_THAT(outcomes(report), ElementsAre(":not_run"));
    EXPECT_NE(report.results[0].reason, "");
    EXPECT_THAT(outcomes(assemble({}, {planned_sweep(), end_of_sweep(1)})),
                ElementsAre(":not_run"));
}

TEST(Assemble, ASweepIsUnfinishedUntilItsMeasurement) {
    const NodeReport cut = assemble({}, {planned_sweep(), point("x=1", Status::ok)});
    EXPECT_THAT(outcomes(cut), ElementsAre("x=1:ok", ":not_run"));
    EXPECT_THAT(outcomes(assemble(cut, {planned_sweep()})), ElementsAre("x=1:ok", ":not_run"));
    EXPECT_THAT(
        outcomes(assemble(cut, {planned_sweep(), point("x=2", Status::ok), end_of_sweep(1)})),
        ElementsAre("x=1:ok", "x=2:ok"));
    EXPECT_THAT(outcomes(assemble(cut, {planned_sweep(), end_of_sweep(1)})), ElementsAre("x=1:ok"));
}

TEST(Assemble, WhatAPortOwesIsDoneWithItsMeasurement) {
    Result owed = point("memory=host", Status::not_run, "");
    owed.subject.port = "rail0";
    Result pair = point("memory=host", Status::ok, "");
    pair.subject = {"rail0", "n2", "rail0"};
    Measurement end = end_of_sweep(1, "");
    end.subject = owed.subject;

    const NodeReport cut = assemble({}, {Planned{owed}, pair});
    EXPECT_THAT(outcomes(cut), ElementsAre("memory=host:ok", "memory=host:not_run"));
    EXPECT_TRUE(finished_tasks(cut).empty());
    const NodeReport resumed = assemble(cut, {Planned{owed}, end});
    EXPECT_THAT(outcomes(resumed), ElementsAre("memory=host:ok"));
    EXPECT_TRUE(finished_tasks(resumed).contains(task_of(owed)));
}

TEST(Assemble, AResultForThePlannedPointTakesItsPlace) {
    const NodeReport crashed = assemble({}, {planned_sweep(), point("", Status::crashed)});
    EXPECT_THAT(outcomes(crashed), ElementsAre(":crashed"));
    EXPECT_THAT(outcomes(assemble(crashed, {planned_sweep()})), ElementsAre(":crashed"));
    EXPECT_THAT(
        outcomes(assemble(crashed, {planned_sweep(), point("x=1", Status::ok), end_of_sweep(1)})),
        ElementsAre("x=1:ok"));
}

TEST(Assemble, AResumeReplacesAPointButNeverAWrongAnswerOrOneItSkipped) {
    const NodeReport first =
        assemble({}, {point("x=1", Status::timeout), point("x=2", Status::wrong_answer),
                      point("x=3", Status::error)});
    const NodeReport resumed = assemble(first, {planned_sweep(), point("x=1", Status::ok),
                                                point("x=2", Status::ok), end_of_sweep(1)});
    EXPECT_THAT(outcomes(resumed), ElementsAre("x=1:ok", "x=2:wrong_answer", "x=3:error"));
}

TEST(Assemble, AStaleJournalUndoesNoFinishedTaskButItsFaultsCount) {
    const NodeReport done = assemble(
        {}, {planned_sweep(), point("x=1", Status::ok), point("x=2", Status::ok), end_of_sweep(1)});
    EXPECT_EQ(encode(assemble(done, {planned_sweep(), point("x=1", Status::ok)})), encode(done));
    EXPECT_THAT(outcomes(assemble(done, {planned_sweep(), point("x=1", Status::wrong_answer)})),
                ElementsAre("x=1:wrong_answer", "x=2:ok"));
    // As a soak that is stopped: its end is on record, and then that it was cut off.
    EXPECT_THAT(outcomes(assemble(done, {end_of_sweep(1), planned_sweep()})),
                ElementsAre("x=1:ok", "x=2:ok", ":not_run"));
}

TEST(Assemble, ADeviceKeepsItsWrongAnswerItsFirstCountsAndItsFacts) {
    const NodeReport report =
        assemble({}, {DeviceRecord{.id = "a",
                                   .model = "K20",
                                   .state = DeviceState::wrong_answer,
                                   .facts = {{"serial", "7"}, {"driver", "470"}},
                                   .counters = {{"ecc", 1, 2}}},
                      DeviceRecord{.id = "b", .state = DeviceState::busy},
                      DeviceRecord{.id = "a",
                                   .facts = {{"serial", "unavailable"}, {"driver", "580"}},
                                   .counters = {{"ecc", 2, 5}}},
                      DeviceRecord{.id = "b"}});
    ASSERT_EQ(report.devices.size(), 2);
    EXPECT_EQ(report.devices[0].state, DeviceState::wrong_answer);
    EXPECT_EQ(report.devices[0].model, "K20");
    EXPECT_EQ(report.devices[0].facts, (Facts{{"serial", "7"}, {"driver", "580"}}));
    EXPECT_EQ(encode(report.devices[0].counters), encode(std::vector<Counter>{{"ecc", 1, 5}}));
    EXPECT_EQ(report.devices[1].state, DeviceState::ready);
}

TEST(Assemble, AnEarlierAfterStaysOnlyIfItShowsErrors) {
    const DeviceRecord first{.id = "a", .counters = {{"calm", 1, 1}, {"risen", 1, 2}}};
    const std::vector<Counter> kept{{"calm", 1}, {"risen", 1, 2}};
    for (const auto& unread :
         {std::vector<Counter>{}, std::vector<Counter>{{"calm", 1}, {"risen", 2}}}) {
        const NodeReport report =
            assemble({}, {first, DeviceRecord{.id = "a", .counters = unread}});
        EXPECT_EQ(encode(report.devices.at(0).counters), encode(kept));
    }
}

TEST(Assemble, APortKeepsItsFirstCountsAndItsLatestState) {
    const NodeReport report =
        assemble({}, {PortRecord{"rail1"}, PortRecord{"rail0", {{"state", "up"}}, {{"downed", 1}}},
                      PortRecord{"rail0", {{"state", "down"}}, {{"downed", 2, 3}}}});
    const std::vector<PortRecord> kept{{"rail0", {{"state", "down"}}, {{"downed", 1, 3}}},
                                       {"rail1"}};
    EXPECT_EQ(encode(report.ports), encode(kept));
}

TEST(Assemble, ARebootBeforeAResumeHidesNoErrors) {
    const auto merged = [](const Counter& first, const Counter& resumed) {
        const Counter unread{resumed.name, resumed.before};
        const NodeReport report =
            assemble({}, {DeviceRecord{.counters = {first}}, DeviceRecord{.counters = {unread}},
                          DeviceRecord{.counters = {resumed}}});
        const Counter& kept = report.devices.at(0).counters.at(0);
        return std::pair(kept.before.value(), kept.after.value());
    };
    EXPECT_THAT(merged({"ecc", 0, 2}, {"ecc", 0, 0}), testing::Pair(0, 2));
    EXPECT_THAT(merged({"ecc", 5, 5}, {"ecc", 0, 2}), testing::Pair(0, 2));
    EXPECT_THAT(merged({"ecc", 5, 5}, {"ecc", 0, 0}), testing::Pair(5, 0));
}

TEST(Assemble, AnEarlierGapClosesWhenItsSubjectIsSeenAgain) {
    const NodeReport first =
        assemble({}, {Event{"", 1, EventKind::gap}, Event{"a", 2, EventKind::gap},
                      Event{"a", 3, EventKind::xid}, HostFacts{}, DeviceRecord{.id = "a"}});
    EXPECT_EQ(first.events.size(), 3);
    EXPECT_EQ(assemble(first, {HostFacts{}}).events.at(0).time, 2);
    const NodeReport both = assemble(first, {HostFacts{}, DeviceRecord{.id = "a"}});
    ASSERT_EQ(both.events.size(), 1);
    EXPECT_EQ(both.events[0].kind, EventKind::xid);
}

TEST(Assemble, NeitherTheOrderOfRanksNorARepeatMatters) {
    const auto rank = [](const std::string& device) {
        return std::vector<Record>{
            HostFacts{{{"cpu", "x"}}},        DeviceRecord{.id = device},
            Metric{.name = "sweep"},          planned_sweep(device),
            point("x=1", Status::ok, device), Event{device, 1, EventKind::xid, 79},
            end_of_sweep(1, device),          planned_sweep(device),
            Event{device, 2, EventKind::gap}};
    };
    const NodeReport a_first = assemble(assemble({}, rank("a")), rank("b"));
    EXPECT_EQ(a_first.events.size(), 4);
    EXPECT_EQ(encode(assemble(assemble({}, rank("b")), rank("a"))), encode(a_first));
    EXPECT_EQ(encode(assemble(a_first, rank("a"))), encode(a_first));
}

}  // namespace
}  // namespace shakedown::store
