#include <gmock/gmock.h>

#include "orchestrator/verdict/checks.hpp"
#include "tests/verdict/made_up.hpp"

namespace shakedown::verdict {
namespace {

using namespace fleet;
using namespace made_up;
using namespace testing;

TEST(Health, SlowdownCountsAsAShareOfTheTime) {
    NodeReport report = like_gpus(5);
    report.measurements[0].conditions.thermal_slowdown_s = 0.02;
    report.measurements[1].conditions.thermal_slowdown_s = 13;
    report.measurements[2].conditions.thermal_slowdown_s = 1;
    report.measurements[3].conditions.hardware_slowdown_s = 13;
    report.measurements[4].conditions.power_capped_s = 60;
    const Verdict verdict = verdict_on({report});
    EXPECT_EQ(grades(verdict), ".FwF.");
    EXPECT_EQ(text::sentence(verdict.devices[1].findings.at(0)),
              "thermal slowdown for 13 s of 60 s (22%)");
    EXPECT_THAT(verdict.suspects, IsEmpty());
}

TEST(Health, OnlyARisingCounterIsFlagged) {
    EXPECT_EQ(grades(with_counter({counter::pcie_replays, 500, 500})), ".");
    EXPECT_EQ(grades(with_counter({counter::pcie_replays, 500, 512})), "w");
    EXPECT_EQ(grades(with_counter({counter::pcie_replays, 500, 0})), ".");
    EXPECT_EQ(grades(with_counter({counter::ecc_corrected, 0, 3})), "w");
    EXPECT_EQ(grades(with_counter({counter::ecc_uncorrected, 2, 3})), "F");
    EXPECT_EQ(grades(with_counter({counter::rows_remapped_uncorrected, 0, 1})), "F");
    EXPECT_EQ(grades(with_counter({counter::xid_events, 0, 1})), "F");
}

TEST(Health, APendingOrFailedRemapFailsEvenIfItIsOld) {
    for (const char* name :
         {counter::remap_pending, counter::remap_failed, counter::retirement_pending}) {
        EXPECT_EQ(grades(with_counter({name, 0, 0})), ".");
        EXPECT_EQ(grades(with_counter({name, 1, 1})), "F");
        EXPECT_EQ(grades(with_counter({name, 1, std::nullopt})), "F");
    }
}

TEST(Health, WhatIsUnavailableIsNotZeroAndIsNamed) {
    NodeReport report =
        with_facts({{"driver", "580"}, {"max_pcie_width", "16"}}, {{"pcie_width", "unavailable"}});
    report.devices[0].counters = {{counter::ecc_uncorrected, std::nullopt, 7}};
    const Verdict verdict = verdict_on({report});
    EXPECT_EQ(grades(verdict), "....");
    EXPECT_THAT(notes_of(verdict),
                Contains(AllOf(HasSubstr("not checked"), HasSubstr("uncorrected_errors"),
                               HasSubstr("pcie_width"), Not(HasSubstr("driver")))));
    EXPECT_THAT(notes_of(verdict_on({like_gpus()})), Contains(HasSubstr("no telemetry")));
}

TEST(Health, TheRulesSetEachChecksSeverity) {
    const Counter replays{counter::pcie_replays, 0, 9};
    EXPECT_EQ(grades(with_counter(replays, "health: {pcie_replays: fail}")), "F");
    const Verdict off = with_counter(replays, "health: {pcie_replays: off}");
    EXPECT_EQ(grades(off), ".");
    EXPECT_THAT(notes_of(off), Contains("turned off in the rules: pcie_replays"));
}

TEST(HealthCheck, HoldsBackTheRulesThatAreListedForIt) {
    NodeReport report = node({100, 50, 100, 100, 100});
    report.devices[0].counters = report.devices[1].counters = {{counter::remap_failed, 1, 1}};
    const std::string held_back = "health_check: {Failed_Remap: warn}";
    EXPECT_EQ(grades(verdict_on({report}, held_back)), "FF...");
    report.run.options["idle_only"] = "yes";
    EXPECT_EQ(grades(verdict_on({report})), "FF...");
    EXPECT_EQ(grades(verdict_on({report}, "health_check: {failed_remap: off}")), ".F...");
    const Verdict verdict = verdict_on({report}, held_back);
    EXPECT_EQ(grades(verdict), "wF...");
    EXPECT_THAT(verdict.suspects, ElementsAre("gpu01"));
}

TEST(HealthCheck, OnlyWarnsOfTheHardwareLimitUnlessTheSiteAsksForMore) {
    const auto level = [](const std::string& rules) {
        std::vector<Finding> findings = {{.rule = {"hardware"}}};
        rules_of(rules).soften_for_health_check(findings);
        return findings.at(0).level;
    };
    EXPECT_EQ(level("tolerance: 15%"), Grade::warn);
    EXPECT_EQ(level("health_check: {hardware: fail}"), Grade::fail);
    EXPECT_THROW(level("health_check: {wrong_answer: warn}"), InputError);
}

TEST(Health, AnXidThatAProgramCanCauseOnlyWarns) {
    NodeReport report = like_gpus(3);
    report.events = {{.device = report.devices[0].id, .kind = EventKind::xid, .code = 79},
                     {.device = report.devices[1].id, .kind = EventKind::xid, .code = 31}};
    EXPECT_EQ(grades(verdict_on({report})), "Fw.");
    report.events = {{.kind = EventKind::xid, .code = 48}};
    EXPECT_EQ(grades(verdict_on({report})), "FFF");
}

TEST(Health, ANarrowLinkFailsAndASlowOneWarns) {
    const Facts link = {{"pcie_width", "16"},
                        {"max_pcie_width", "16"},
                        {"pcie_generation", "4"},
                        {"max_pcie_generation", "4"}};
    EXPECT_EQ(grades(verdict_on({with_facts(link, {{"pcie_width", "4"}})})), "F...");
    EXPECT_EQ(grades(verdict_on({with_facts(link, {{"pcie_generation", "3"}})})), "w...");
}

TEST(Health, ALoweredPowerLimitFailsUnlessItIsTheSitesChoice) {
    const Facts power = {{"power_limit_w", "300"}, {"default_power_limit_w", "300"}};
    EXPECT_EQ(grades(verdict_on({with_facts(power, {{"power_limit_w", "250"}})})), "F...");
    const Facts capped = {{"power_limit_w", "250"}, {"default_power_limit_w", "300"}};
    EXPECT_EQ(grades(verdict_on({with_facts(capped, {})})), "wwww");
}

TEST(Health, ADriverVbiosOrNvlinkUnlikeThePeersIsFlagged) {
    const Facts usual = {{"driver", "580"}, {"vbios", "96.00"}, {"nvlinks", "up up up"}};
    EXPECT_EQ(grades(verdict_on({with_facts(usual, {})})), "....");
    EXPECT_EQ(grades(verdict_on({with_facts(usual, {{"driver", "570"}})})), "w...");
    EXPECT_EQ(grades(verdict_on({with_facts(usual, {{"vbios", "95.00"}})})), "w...");
    EXPECT_EQ(grades(verdict_on({with_facts(usual, {{"driver", "unavailable"}})})), "....");
    EXPECT_EQ(grades(verdict_on({with_facts(usual, {{"nvlinks", "up down down"}})})), "F...");
    const NodeReport bridged = with_facts({{"nvlinks", "up up down"}}, {{"nvlinks", "down up up"}});
    EXPECT_EQ(grades(verdict_on({bridged}, "health: {nvlinks_down: off}")), "....");
}

TEST(Health, ALoadThatFallsFailsUnlessItsPeersFallAlike) {
    const std::vector<double> falling = {100, 100, 100, 100, 100, 100, 80, 80, 80};
    NodeReport report = like_gpus(4, load);
    set_samples(report.results[0], falling);
    EXPECT_EQ(grades(verdict_on({report})), "F...");
    for (Result& result : report.results) set_samples(result, falling);
    EXPECT_EQ(grades(verdict_on({report})), "wwww");
    for (Measurement& measurement : report.measurements) measurement.conditions.power_capped_s = 20;
    EXPECT_EQ(grades(verdict_on({report})), "....");
}

/// Five GPUs, of which the first breaks every health rule by every counter, but for the one that
/// the second breaks.
NodeReport with_every_fault() {
    NodeReport report = like_gpus(5, load);
    for (DeviceRecord& device : report.devices)
        device.facts = {{"driver", "580"},
                        {"vbios", "96"},
                        {"nvlinks", "up up down"},
                        {"power_limit_w", "300"},
                        {"sm_count", "80"}};
    DeviceRecord& sick = report.devices[0];
    sick.facts = {{"driver", "570"},
                  {"vbios", "95"},
                  {"nvlinks", "up down down"},
                  {"nvlink_fabric", "failed"},
                  {"recovery_action", "reset"},
                  {"sm_count", "78"},
                  {"power_limit_w", "250"},
                  {"default_power_limit_w", "300"},
                  {"pcie_width", "8"},
                  {"max_pcie_width", "16"},
                  {"pcie_generation", "3"},
                  {"max_pcie_generation", "4"}};
    using namespace counter;
    for (const char* name :
         {ecc_uncorrected, rows_remapped_uncorrected, pages_retired_uncorrected, ecc_corrected,
          pcie_replays, remap_pending, retirement_pending, remap_failed, sram_threshold_exceeded,
          unrepairable_memory, banks_without_spare_rows})
        sick.counters.push_back({name, 1, 1001});
    for (const std::uint64_t code : {31U, 37U, 79U})
        report.events.push_back({.device = sick.id, .kind = EventKind::xid, .code = code});
    Measurement& task = report.measurements[0];
    task.conditions.thermal_slowdown_s = task.conditions.hardware_slowdown_s = task.core.waited_s =
        30;
    task.conditions.other_processes = 1;
    sick.facts["default_sm_clock_mhz"] = "1530";
    task.conditions.readings = {
        {.sm_clock_mhz = 1200, .throttle_reasons = throttle::application_clocks}};
    set_samples(report.results[0], {100, 100, 100, 100, 100, 100, 80, 80, 80});
    return report;
}

TEST(Health, EveryRuleOfTheTableHasItsWordingAndItsLineInTheDefaults) {
    const Verdict verdict = verdict_on({with_every_fault()});
    std::set<std::string_view> broken{rule::runs_hot.name};  // see compute_test.cpp
    std::vector<std::string> said;
    std::vector<Finding> findings = verdict.devices[0].findings;
    findings.push_back(verdict.devices[1].findings.at(0));
    for (const Finding& finding : findings) {
        broken.insert(finding.rule.name);
        said.push_back(fmt::format("{} / {} / {}", text::sentence(finding),
                                   text::phrase(finding.cause), text::evidence_of(finding)));
        EXPECT_EQ(default_rules().health.count(finding.rule.name), 1) << finding.rule.name;
    }
    for (const std::string_view name : health_rule_names())
        if (name.starts_with("port_") && default_rules().health.contains(name))
            broken.insert(name);  // see tests/fabric
    EXPECT_THAT(broken, UnorderedElementsAreArray(health_rule_names()));
    EXPECT_THAT(
        said,
        IsSupersetOf(
            {("1,000 new uncorrectable memory rows during the run (from 1 to 1001) / failing "
              "memory / "),
             "a row remap has failed / failing memory / ",
             "1 NVLinks are up, and 2 on its peers / an NVLink that is down / ",
             "the VBIOS is 95, and 96 on its peers / a different VBIOS / ",
             ("load.sustained (cuda) falls by 20% under load, and by 0% on its peers / overheating "
              "(thermal slowdown) / throttled 50% of the time during the benchmark "
              "load.sustained")}));
}

TEST(Findings, NameTheirRuleAndTheRunInWhichTheyWereFound) {
    NodeReport first = node({50, 100, 100, 100, 100, 100, 100});
    first.devices[1].counters = {{counter::ecc_uncorrected, 0, 1}};
    first.devices[2].state = DeviceState::wrong_answer;
    NodeReport second = as_retest(node({100, 100, 100, 100, 100, 50, 100}));
    set_failure(second.results[3], Status::wrong_answer, "a bit flipped");
    second.devices[4].state = DeviceState::wrong_answer;
    const Verdict verdict = verdict_on({first, second});
    std::vector<std::string> found;
    for (const SubjectVerdict& device : verdict.devices)
        for (const auto* findings : {&device.cleared, &device.findings})
            for (const Finding& finding : *findings)
                found.push_back(fmt::format("{} {}", finding.rule.name, finding.run_id));
    EXPECT_THAT(found,
                ElementsAre("peers first", "uncorrected_errors first", "wrong_answer first",
                            "wrong_answer a-retest", "wrong_answer a-retest", "peers a-retest"));
}

TEST(Causes, OneCauseIsReportedOnceForFiftyMetrics) {
    NodeReport report = like_gpus(5);
    for (int i = 0; i < 50; ++i)
        for (std::size_t gpu = 0; gpu < 5; ++gpu)
            add_result(report, gpu, latency, {gpu == 0 ? 120.0 + i : 100}).params =
                fmt::format("bytes={}", i);
    for (Measurement& measurement : report.measurements)
        measurement.conditions.thermal_slowdown_s =
            measurement.device == report.devices[0].id ? 30 : 0;

    const std::vector<Finding> findings = verdict_on({report}).devices[0].findings;
    ASSERT_EQ(findings.size(), 2);
    EXPECT_EQ(findings[0].figure.metric, "thermal_slowdown");
    EXPECT_EQ(findings[1].cause, findings[0].cause);
    EXPECT_EQ(findings[1].figure.params, "bytes=49");
    EXPECT_EQ(findings[1].also.size(), 49);
}

TEST(Causes, TheTelemetryExplainsASlowFigure) {
    const auto cause = [](const Metric& metric, void (*spoil)(NodeReport&)) {
        NodeReport report = node({200, 100, 100, 100, 100}, metric);
        for (DeviceRecord& device : report.devices) device.facts["ecc_mode"] = "disabled";
        for (Measurement& measurement : report.measurements)
            measurement.conditions.readings = {{.sm_clock_mhz = 1500, .memory_clock_mhz = 877}};
        spoil(report);
        return text::phrase(verdict_on({report}).devices[0].findings.back().cause);
    };
    EXPECT_EQ(cause(latency, [](NodeReport&) {}), "unknown: the telemetry shows nothing unusual");
    EXPECT_EQ(
        cause(latency,
              [](NodeReport& r) { r.measurements[0].conditions.readings[0].sm_clock_mhz = 750; }),
        "a low SM clock");
    EXPECT_EQ(cause(latency, [](NodeReport& r) { r.devices[0].facts["ecc_mode"] = "enabled"; }),
              "a different ECC mode");
    EXPECT_EQ(cause(launch,
                    [](NodeReport& r) {
                        r.devices[0].facts = {{"pcie_width", "4"}, {"max_pcie_width", "16"}};
                    }),
              "a narrow PCIe link");
    EXPECT_EQ(cause(launch, [](NodeReport& r) { r.measurements[0].core.waited_s = 30; }),
              "the worker shared its CPU core");
    EXPECT_THAT(cause(latency,
                      [](NodeReport& r) {
                          r.measurements[0].core.waited_s = 30;
                          for (Result& result : r.results) result.timer = "counter";
                      }),
                StartsWith("unknown"));
}

TEST(Causes, ASharedCoreNeverFailsADeviceFigureThatTheHostTimed) {
    NodeReport report = node({50, 100, 100, 100, 100});
    report.measurements[0].core.waited_s = 30;
    EXPECT_EQ(grades(verdict_on({report})), "i....");
    for (Result& result : report.results) result.timer = "events";
    EXPECT_EQ(grades(verdict_on({report})), "F....");
}

TEST(Causes, AFigureSpoiltByAnotherProcessNeitherFailsNorPasses) {
    NodeReport report = node({50, 100, 100, 100, 100});
    report.measurements[0].conditions.other_processes = 1;
    report.measurements[1].conditions.other_processes = 1;
    const Verdict verdict = verdict_on({report});
    EXPECT_EQ(grades(verdict), "iw...");
    EXPECT_THAT(verdict.devices[0].findings, Each(Field(&Finding::cause, cause::other_process)));
    EXPECT_THAT(verdict.suspects, ElementsAre("gpu01"));
    EXPECT_EQ(grades(verdict_on({report, as_retest(like_gpus(5))})), ".....");

    report.run.options["idle_only"] = "yes";
    EXPECT_EQ(grades(verdict_on({report})), "ww...");
}

TEST(Causes, OurOwnLoadIsNotAnotherProcess) {
    NodeReport report = like_gpus(1);
    report.measurements[0].conditions = {
        .readings = {{.power_w = 300}, {.power_w = 150}, {.power_w = 40}}, .other_processes = 0};
    EXPECT_EQ(grades(verdict_on({report})), ".");
}

}  // namespace
}  // namespace shakedown::verdict
