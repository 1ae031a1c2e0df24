#include <gmock/gmock.h>

#include <cstdlib>

#include "model/text.hpp"
#include "orchestrator/output/formats.hpp"
#include "orchestrator/output/next_steps.hpp"
#include "orchestrator/text/words.hpp"
#include "tests/verdict/made_up.hpp"

namespace shakedown::output {
namespace {

using namespace text;
using namespace made_up;
using namespace testing;

verdict::Assessment assessment_of(const std::vector<NodeReport>& reports) {
    verdict::Assessment assessment{.fleet = fleet_of(reports)};
    assessment.verdict = verdict::judge(assessment.fleet, verdict::default_rules());
    return assessment;
}

std::string text_of(const std::vector<NodeReport>& reports) {
    setenv("NO_COLOR", "1", 1);
    return to_text(assessment_of(reports));
}

std::vector<NodeReport> hot_and_hung() {
    NodeReport hot = node({70, 100, 100, 100});
    hot.measurements[0].conditions.thermal_slowdown_s = 13;
    NodeReport hung = node({100, 100, 100}, bandwidth, 2);
    hung.node.gpus = 4;
    set_failure(hung.results[2], Status::timeout, "no answer in 60 s");
    return {hot, hung};
}

TEST(Text, StartsWithTheVerdictAndEndsWithTheLinesToPaste) {
    const std::string text = text_of(hot_and_hung());
    EXPECT_THAT(text, StartsWith("FAIL: 5 of 8 GPUs pass; 1 fails; 1 is not fully measured; 1 is "
                                 "missing (gpu02)\n"));
    EXPECT_THAT(text, HasSubstr("Generated data"));
    EXPECT_THAT(text, HasSubstr(R"(
Failed
  gpu01  GPU-00010000  V100
    fail   thermal slowdown for 13 s of 60 s (22%)
    fail   memory.bandwidth (cuda) is 70.0 GB/s, 30% below the peers' median of 100 GB/s
    cause  overheating (thermal slowdown): throttled 22% of the time during the benchmark
           memory.bandwidth

Incomplete
  gpu02  GPU-00020002  V100
    why    timeout: memory.bandwidth (cuda): no answer in 60 s

Missing
  - GPUs: 1 of 8 is missing
  - gpu02: only 3 of 4 expected GPUs were found
)"));
    EXPECT_THAT(text, HasSubstr("  --exclude='gpu[01-02]'\n"));
    EXPECT_THAT(text, HasSubstr("  scontrol update NodeName=gpu02 State=DRAIN Reason='shakedown: "
                                "not fully measured'\n"));
    EXPECT_THAT(text,
                EndsWith("  sbatch --nodes=2 --nodelist='gpu[01-02]' jobs/full_suite.slurm\n"));
}

TEST(Text, APassHasNothingToPaste) {
    EXPECT_THAT(text_of({like_gpus()}),
                AllOf(StartsWith("PASS: 8 of 8 GPUs pass\n"), Not(HasSubstr("scontrol"))));
}

NodeReport hot_node(std::size_t hot) {
    NodeReport report = like_gpus();
    for (std::size_t gpu = 0; gpu < hot; ++gpu)
        report.measurements[gpu].conditions.thermal_slowdown_s = gpu == 2 ? 30 : 13;
    return report;
}

TEST(Text, SaysOnceWhatANodesGpusShareAndStillTellsTheRest) {
    NodeReport report = hot_node(8);
    report.devices[5].counters = {{counter::ecc_corrected, 0, 500}};
    EXPECT_THAT(text_of({report}), HasSubstr(R"(
Failed
  gpu01  all 8 GPUs; the figures are those of GPU-00010002
    fail   thermal slowdown for 30 s of 60 s (50%)
    cause  overheating (thermal slowdown)
  gpu01  GPU-00010005  V100
    warn   500 new corrected ECC errors during the run (from 0 to 500)
    cause  weak memory cells

)"));
    EXPECT_THAT(one_line(assessment_of({report})),
                StartsWith("FAIL: 0 of 8 GPUs pass; 8 fail; gpu01, all 8 GPUs, such as "
                           "GPU-00010002: thermal slowdown"));
}

TEST(Text, BlamesTheNodeOnlyForWhatMostOfItsGpusShare) {
    EXPECT_THAT(text_of({hot_node(5)}),
                AllOf(HasSubstr("gpu01  5 of its 8 GPUs;"), HasSubstr("and GPU-00010004\n")));
    EXPECT_THAT(text_of({hot_node(4)}), HasSubstr("gpu01  GPU-00010003  V100"));

    NodeReport hung = like_gpus(2);
    for (Result& result : hung.results) set_failure(result, Status::timeout, "no answer");
    EXPECT_THAT(text_of({hung}), HasSubstr("Incomplete\n  gpu01  both GPUs\n    why    timeout: "
                                           "memory.bandwidth (cuda): no answer\n\n"));
}

TEST(Text, ShowsWhatARetestCleared) {
    EXPECT_THAT(text_of({node({50, 100, 100}), as_retest(like_gpus(3))}),
                AllOf(StartsWith("PASS"), HasSubstr("is now 100 GB/s; earlier it was 50.0 GB/s")));
}

TEST(Text, SumsUpAFleetOfFailuresWithoutLosingTheRareOne) {
    std::vector<NodeReport> reports;
    for (int number = 1; number <= 300; ++number) {
        NodeReport& report = reports.emplace_back(node({100}, bandwidth, number));
        report.devices[0].counters = {
            {number == 300 ? counter::remap_failed : counter::xid_events, 0, 1}};
    }
    const std::string text = text_of(reports);
    EXPECT_THAT(text, HasSubstr("299 GPUs, on gpu[01-299]"));
    EXPECT_THAT(text, HasSubstr("a row remap has failed"));
    EXPECT_LT(split(text, '\n').size(), 70);
}

TEST(Formats, DoNotDependOnTheOrderOfTheReports) {
    std::vector<NodeReport> reports = hot_and_hung();
    add_results(reports[1], latency, {5, 5, 9});
    reports.push_back(as_retest(node({75, 100, 100, 100})));
    const std::vector<NodeReport> reversed(reports.rbegin(), reports.rend());
    for (const auto& [name, format] : formats)
        EXPECT_EQ(format(assessment_of(reports)), format(assessment_of(reversed)));
}

TEST(Line, NamesTheWorstDeviceOrTheGap) {
    EXPECT_THAT(
        one_line(assessment_of(hot_and_hung())),
        AllOf(
            StartsWith("FAIL"),
            EndsWith(
                "gpu01 GPU-00010000: thermal slowdown for 13 s of 60 s (22%) [generated data]\n")));
    EXPECT_THAT(one_line(assessment_of({like_gpus(0)})),
                AllOf(StartsWith("INCOMPLETE"), HasSubstr("gpu01: no device was found")));
}

TEST(Line, DoesNotCountABusyGpuAsPassed) {
    NodeReport report = like_gpus(1);
    report.run.options["idle_only"] = "yes";
    report.devices[0].state = DeviceState::busy;
    report.results.clear();
    EXPECT_THAT(one_line(assessment_of({report})),
                StartsWith("PASS: no GPU was measured; 1 busy and left alone"));
}

TEST(Line, SaysWhenTheBaselineJudgedNothing) {
    const auto line_with = [](const char* model) {
        verdict::Assessment assessment{.inputs = {.baseline = "b.yaml"},
                                       .fleet = fleet_of({like_gpus()})};
        assessment.verdict = verdict::judge(
            assessment.fleet, verdict::default_rules(),
            {.references = {{.kind = model, .metric = bandwidth.name, .value = 100}}});
        return one_line(assessment);
    };
    EXPECT_THAT(line_with("H100"), StartsWith("INCOMPLETE: no entry of the baseline matches"));
    EXPECT_THAT(line_with("V100"), Not(HasSubstr("baseline")));
}

TEST(NextSteps, QuoteWhatComesFromFiles) {
    EXPECT_EQ(text::shell_word("gpu01"), "gpu01");
    EXPECT_EQ(text::shell_word(""), "''");
    EXPECT_EQ(text::shell_word("it's $HOME\n"), R"('it'\''s $HOME ')");
}

TEST(NextSteps, LeaveOutANameThatSlurmWouldReadAsOtherNodes) {
    for (const char* name : {"ALL", "gpu[1-9]", "a,b", "a b"}) {
        NodeReport report = node({10, 100, 100});
        report.node.name = name;
        const NextSteps steps = next_steps(assessment_of({report}));
        EXPECT_THAT(steps.drain, IsEmpty()) << name;
        EXPECT_THAT(steps.unusable, ElementsAre(name));
    }
}

TEST(NextSteps, TheRetestKeepsTheSuiteThePartitionAndTheFiles) {
    NodeReport report = node({10, 100, 100});
    report.run.suite = {.name = "quick", .only = {"memory.*"}};
    report.run.options["backend"] = "cuda";
    report.host["slurm_partition"] = "volta";
    verdict::Assessment assessment = assessment_of({report});
    assessment.inputs.rules = "our rules.yaml";
    EXPECT_EQ(next_steps(assessment).retest,
              "SHAKEDOWN_SUITE=quick SHAKEDOWN_RULES='our rules.yaml' sbatch --partition=volta "
              "--nodes=1 --nodelist=gpu01 jobs/full_suite.slurm --backend cuda --only 'memory.*'");
}

TEST(NextSteps, GpusOnOneUplinkAreRetestedOneAtATime) {
    NodeReport report = node({27, 27, 55, 55, 55, 55}, transfer);
    for (Result& result : report.results) {
        result.params = "direction=to_device";
        result.method = "pinned-copy/1";
    }
    report.devices[0].facts = report.devices[1].facts = {{"pcie_uplink", "0000:17:01.0"}};
    const verdict::Assessment assessment = assessment_of({report});
    EXPECT_EQ(one_at_a_time_line(assessment), "gpu01\n");
    EXPECT_THAT(next_steps(assessment).retest, EndsWith("full_suite.slurm --set mode=isolated"));
}

TEST(NextSteps, EachNodeIsRetestedInItsOwnPartitionWithItsFullestRun) {
    NodeReport kepler = node({10, 100, 100});
    kepler.run.suite.tasks = {{bandwidth.name, {{"op", {"read", "copy"}}}}};
    kepler.run.origin = Origin::measured;
    kepler.host["slurm_partition"] = "kepler";
    NodeReport glance = as_retest(kepler);
    glance.run.suite = {.name = "quick"};
    NodeReport volta = node({10, 100, 100}, bandwidth, 2);
    volta.run.id = "other";
    volta.run.suite.duration_s = 12 * 3600;
    volta.host["slurm_partition"] = "volta";
    EXPECT_THAT(
        split(next_steps(assessment_of({kepler, glance, volta})).retest, ';'),
        ElementsAre(
            AllOf(StartsWith("sbatch --partition=kepler --nodes=1 --nodelist=gpu01 "),
                  HasSubstr(" --set memory.bandwidth.op=read,copy ")),
            " sbatch --partition=volta --time=1470 --nodes=1 --nodelist=gpu02 jobs/soak.slurm"));
}

TEST(NextSteps, TheRetestKeepsATimerThatTheEnvironmentChose) {
    NodeReport report = node({10, 100, 100});
    report.run.origin = Origin::measured;
    EXPECT_THAT(next_steps(assessment_of({report})).retest, StartsWith("sbatch"));
    for (Result& result : report.results) result.timer = "events";
    EXPECT_THAT(next_steps(assessment_of({report})).retest,
                StartsWith("SHAKEDOWN_ENABLE_GPU_TIMING=1 sbatch"));
}

}  // namespace
}  // namespace shakedown::output
