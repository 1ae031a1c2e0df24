#include <gmock/gmock.h>

#include "tests/verdict/made_up.hpp"

namespace shakedown::verdict {
namespace {

using namespace fleet;
using namespace made_up;
using namespace testing;

TEST(Peers, OnlyTheSlowOneOfEightFailsWithoutABaseline) {
    const Verdict verdict =
        verdict_on({node({6700, 19150, 19240, 19260, 19190, 19100, 19270, 19190})});
    EXPECT_EQ(grades(verdict), "F.......");
    EXPECT_EQ(verdict.exit_status(), ExitStatus::failed);
    EXPECT_THAT(verdict.exclude, ElementsAre("gpu01"));
    EXPECT_THAT(verdict.suspects, ElementsAre("gpu01"));

    ASSERT_EQ(verdict.devices[0].findings.size(), 1);
    const Finding& finding = verdict.devices[0].findings[0];
    EXPECT_EQ(finding.against, Against::peers);
    EXPECT_EQ(finding.value, 6700);
    EXPECT_EQ(finding.reference, 19190);
    EXPECT_EQ(text::sentence(finding),
              "memory.bandwidth (cuda) is 6,700 GB/s, 65% below the peers' median of 19,190 GB/s");
    EXPECT_NEAR(verdict.devices[0].deviations.at(0).worse_by, 0.651, 0.001);
    EXPECT_DOUBLE_EQ(verdict.groups.at(0).fail_at, 19190 * 0.95);
}

TEST(Peers, AmongIdenticalValuesTheSizeAloneDecides) {
    EXPECT_EQ(grades(verdict_on({node({95, 95.1, 97.5, 97.6, 100, 100, 100, 100, 100})})),
              "Fww......");
}

TEST(Peers, TheSizeWithoutTheDistanceWarns) {
    const Verdict verdict = verdict_on({node({88, 96, 97, 100, 100, 103, 104, 106})});
    EXPECT_EQ(grades(verdict), "w.......");
    EXPECT_THAT(text::sentence(verdict.devices[0].findings.at(0)),
                EndsWith("; the failure threshold is 26%, given the peers' number and spread"));
    EXPECT_EQ(verdict.grade, Grade::pass);
    EXPECT_THAT(verdict.exclude, IsEmpty());
}

TEST(Peers, OnlyTheWorseDirectionFails) {
    EXPECT_EQ(grades(verdict_on({node({150, 50, 100, 100, 100})})), ".F...");
    EXPECT_EQ(grades(verdict_on({node({150, 50, 100, 100, 100}, latency)})), "F....");
}

TEST(Peers, AFastMinorityIsNoted) {
    const auto note = Contains(HasSubstr("most may be slow: memory.bandwidth"));
    EXPECT_THAT(notes_of(verdict_on({node({125, 100, 100, 100, 100})})), note);
    EXPECT_THAT(notes_of(verdict_on({node({106, 100, 100, 100, 50})})), Not(note));
    EXPECT_THAT(notes_of(verdict_on({node({150, 100})})), Not(note));
}

TEST(Peers, TheToleranceIsTheRulesThenTheMetricsThenTheSides) {
    NodeReport report = node({111, 108, 104, 100, 100, 100, 100}, launch);
    EXPECT_EQ(grades(verdict_on({report}, "tolerance: {host: 10%}")), "Fw.....");
    EXPECT_EQ(grades(verdict_on({report})), "ww.....");
    report.metrics[2].tolerance = 0.2;
    EXPECT_EQ(grades(verdict_on({report})), "w......");
    EXPECT_EQ(grades(verdict_on({report}, "tolerance: {metrics: {launch: 3%}}")), "FFF....");
}

TEST(Peers, OneOrTwoDevicesAreTooFewAndItIsSaid) {
    const Verdict pair = verdict_on({node({50, 100})});
    EXPECT_EQ(grades(pair), "w.");
    EXPECT_THAT(notes_of(pair), Contains(HasSubstr("2 devices is too small to judge")));
    const Verdict single = verdict_on({node({50})});
    EXPECT_EQ(grades(single), ".");
    EXPECT_FALSE(has_value(single.devices[0].deviations.at(0).worse_by));
    EXPECT_THAT(notes_of(single), Contains(HasSubstr("1 device is too small to judge")));
}

TEST(Peers, AmongThreeOrFourAFailureNeedsTwiceTheSize) {
    EXPECT_EQ(grades(verdict_on({node({94, 100, 100})})), "w..");
    EXPECT_EQ(grades(verdict_on({node({89, 100, 100})})), "F..");
    EXPECT_EQ(grades(verdict_on({node({97, 100, 100, 100})})), "....");
    EXPECT_EQ(grades(verdict_on({node({80, 99, 100, 101})})), "F...");
}

TEST(Peers, FewPeersWidenTheClearDistanceUpToHalfAsMuchAgainAsTheSize) {
    // The MAD is 0.8% however often the healthy figures are repeated: 5 sigma are 5.9%.
    const auto grade_among = [](double value, std::size_t repeats) {
        std::vector<double> values = {value};
        for (std::size_t i = 0; i < repeats; ++i)
            values.insert(values.end(), {99.2, 99.2, 100, 100, 100.8, 100.8, 100.8});
        return grades(verdict_on({node(values)})).front();
    };
    EXPECT_EQ(grade_among(93.5, 20), 'F');
    EXPECT_EQ(grade_among(93.5, 1), 'w');
    EXPECT_EQ(grade_among(92.5, 1), 'F');
}

TEST(Peers, AFewThatAgreeCloselyStillFailAtTheTolerance) {
    EXPECT_EQ(grades(verdict_on({node({18200, 19150, 19240, 19260, 19190, 19100, 19270, 19190})})),
              "F.......");
}

TEST(Peers, TheBoundIsOneThatARateCanReach) {
    const Verdict verdict = verdict_on({node({60, 80, 110, 120})});
    EXPECT_THAT(text::sentence(verdict.devices[0].findings.at(0)),
                EndsWith("the failure threshold is 84%, given the peers' number and spread"));
    EXPECT_EQ(grades(verdict_on({node({5, 80, 110, 120})})), "Fw..");
}

TEST(Peers, AnImportedTimeOfZeroIsNoPass) {
    NodeReport report = node({0, -1, 100, 100, 100}, latency);
    report.run.origin = Origin::imported;
    EXPECT_EQ(grades(verdict_on({report})), "ii...");
}

TEST(Peers, AMedianOfZeroDividesNothing) {
    EXPECT_EQ(grades(verdict_on({node({3, 0, 0, 0, 0}, latency)})), "F....");
}

TEST(Peers, UnlikeDevicesAndUnlikeResultsAreNoPeers) {
    const std::vector<void (*)(NodeReport&)> differences = {
        [](NodeReport& r) { r.devices[0].model = "K20"; },
        [](NodeReport& r) { r.devices[0].type = DeviceType::cpu; },
        [](NodeReport& r) { r.devices[0].facts["mig_profile"] = "1g.10gb"; },
        [](NodeReport& r) {
            r.devices[0].id = r.results[0].device = r.measurements[0].device = "MIG-1";
        },
        [](NodeReport& r) { r.results[0].backend = "opencl"; },
        [](NodeReport& r) { r.results[0].method = "test/2"; },
        [](NodeReport& r) { r.results[0].timer = "events"; },
        [](NodeReport& r) { r.results[0].mode = Mode::isolated; },
        [](NodeReport& r) { r.results[0].params = "op=copy"; },
        [](NodeReport& r) { r.results[0].unit = "GiB/s"; },
    };
    for (const auto differ : differences) {
        NodeReport report = node({10, 100, 100, 100, 100});
        differ(report);
        const Verdict verdict = verdict_on({report});
        EXPECT_EQ(grades(verdict), ".....");
        EXPECT_EQ(verdict.groups.size(), 2);
    }
}

TEST(Peers, TheHostsCpuSplitsOnlyHostSideMetrics) {
    const auto with_other_cpu = [](const Metric& metric) {
        NodeReport other = node({200}, metric, 2);
        other.host["cpu"] = "EPYC";
        return grades(verdict_on({like_gpus(4, metric), other}));
    };
    EXPECT_EQ(with_other_cpu(launch), ".....");
    EXPECT_EQ(with_other_cpu(latency), "....F");
}

TEST(Peers, CpuDevicesWarnAtMostAndItIsSaid) {
    NodeReport report = node({10, 100, 100, 100, 100});
    for (DeviceRecord& device : report.devices) device.type = DeviceType::cpu;
    report.measurements[0].core.waited_s = 50;
    const Verdict verdict = verdict_on({report});
    EXPECT_EQ(grades(verdict), "w....");
    EXPECT_THAT(verdict.suspects, IsEmpty());
    EXPECT_THAT(notes_of(verdict), Contains(HasSubstr("against peers it warns at most")));
}

TEST(Peers, ANoisyTailWarnsAtMost) {
    NodeReport report = like_gpus(8, launch);
    report.results[0].summary.p99 = 8000;
    report.results[1].summary.mean = 200;
    report.results[2].summary.p99 = 140;
    const Verdict verdict = verdict_on({report});
    EXPECT_EQ(grades(verdict), "ww......");
    EXPECT_THAT(text::sentence(verdict.devices[0].findings.at(0)),
                HasSubstr("99th percentile is 8,000 us"));
}

TEST(Peers, AResultThatIsNotJudgedDecidesNothing) {
    NodeReport report = node({10, 100, 100, 100, 100});
    for (Result& result : report.results) result.judged = false;
    const Verdict verdict = verdict_on({report});
    EXPECT_EQ(grades(verdict), ".....");
    EXPECT_THAT(notes_of(verdict), Contains(HasSubstr("no figure of a kind that is judged")));
}

}  // namespace
}  // namespace shakedown::verdict
