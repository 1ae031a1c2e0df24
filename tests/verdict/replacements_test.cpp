#include <gmock/gmock.h>

#include <map>

#include "orchestrator/text/headline.hpp"
#include "orchestrator/text/repairs.hpp"
#include "tests/verdict/slots.hpp"

namespace shakedown::made_up {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* rma = "replaced: [{device: GPU-00020001, reason: RMA 1187}]";

NodeReport with_corrupt_gpu() {
    NodeReport report = racked(2);
    report.results[1].status = Status::wrong_answer;
    return report;
}

NodeReport mended(int run = 2) {
    return in_run(run, refitted(racked(2), 1, "GPU-aaaaaaaa"));
}

TEST(Replaced, SlotsAreCountedAndNothingIsForgotten) {
    for (const std::string name : {"GPU-00020001", "gpu-00020001", "0201", "201"}) {
        const verdict::Assessment all =
            assessed({racked(1), with_corrupt_gpu(), mended()},
                     "replaced: [{device: " + name + ", reason: RMA 1187}]");
        EXPECT_EQ(text::headline(all), "PASS: 8 of 8 GPUs pass") << name;
        EXPECT_THAT(text::each_of(all.verdict.replacements, text::replacement_in_words),
                    ElementsAre("gpu02 0000:19:00.0: GPU-00020001 (serial 0201), by GPU-aaaaaaaa "
                                "(serial 9000); RMA 1187; found against it: data corruption"));
    }
}

TEST(Replaced, WithoutTheRuleTheOldGpuStillFailsAndANoteSaysWhatToAdd) {
    const verdict::Verdict verdict = assessed({with_corrupt_gpu(), mended()}, "").verdict;
    EXPECT_EQ(grades(verdict), ".F...");
    EXPECT_THAT(notes_of(verdict), Contains(HasSubstr("under `replaced`: GPU-00020001")));
}

TEST(Replaced, ASlotWithoutASuccessorIsMissingHoweverOftenTheOldGpuIsRetested) {
    const std::vector<NodeReport> once{racked(1), with_corrupt_gpu()};
    const std::vector<NodeReport> twice{racked(1), with_corrupt_gpu(), in_run(2, racked(2))};
    for (const auto& reports : {once, twice})
        EXPECT_EQ(text::headline(assessed(reports, rma)),
                  "INCOMPLETE: 7 of 8 GPUs pass; 1 is missing (gpu02, the slot at 0000:19:00.0)");
}

TEST(Replaced, ASuccessorIsJudgedLikeAnyOther) {
    NodeReport slow = mended();
    set_samples(slow.results[1], {50});
    EXPECT_EQ(grades(assessed({racked(1), with_corrupt_gpu(), slow}, rma).verdict), ".....F..");
}

TEST(Replaced, AShorterSuiteDoesNotAcceptTheSuccessor) {
    NodeReport first = with_corrupt_gpu();
    first.run.suite.tasks.push_back({.benchmark = "load.burn"});
    const verdict::Verdict verdict = assessed({first, mended()}, rma).verdict;
    ASSERT_EQ(grades(verdict), ".i..");
    EXPECT_THAT(text::sentences(verdict.devices[1].lacks),
                ElementsAre("it replaces GPU-00020001, and has not had the suite of run first"));
}

TEST(Replaced, ASuccessorMayBeReplacedInTurn) {
    const verdict::Assessment all =
        assessed({with_corrupt_gpu(), mended(), in_run(3, refitted(racked(2), 1, "GPU-bbbbbbbb"))},
                 "replaced: [{device: [GPU-00020001, GPU-aaaaaaaa]}]");
    EXPECT_EQ(text::headline(all), "PASS: 4 of 4 GPUs pass");
    EXPECT_THAT(text::each_of(all.verdict.replacements, &verdict::Replacement::successor),
                ElementsAre("GPU-aaaaaaaa", "GPU-bbbbbbbb"));
}

TEST(Replaced, OneThatTurnsUpElsewhereFailsEvenIfItWasOnlySlow) {
    const NodeReport reused = in_run(3, refitted(racked(3), 0, "GPU-00020001", "0201"));
    const verdict::Verdict verdict =
        assessed({racked(2, {100, 50, 100, 100}), mended(), reused}, rma).verdict;
    ASSERT_EQ(grades(verdict), "....F...");
    EXPECT_EQ(text::sentence(verdict.devices[4].findings.at(0)),
              "it is listed as replaced (rules.yaml:1), and has turned up again: RMA 1187");
    EXPECT_THAT(verdict.exclude, ElementsAre("gpu03"));
}

TEST(Replaced, OneThatAHealthCheckFindsFails) {
    NodeReport report = racked(2);
    report.run.options[option::idle_only] = "yes";
    ASSERT_TRUE(is_idle_only(report.run));
    EXPECT_EQ(grades(assessed({report}, rma).verdict), ".F..");
}

TEST(Replaced, WithoutAddressesANewcomerIsTheSuccessorAndANeighbourIsNot) {
    std::vector<NodeReport> reports{with_corrupt_gpu(), mended()};
    for (NodeReport& report : reports)
        for (DeviceRecord& device : report.devices) device.facts.clear();
    EXPECT_EQ(assessed(reports, rma).verdict.replacements.at(0).successor, "GPU-aaaaaaaa");
    EXPECT_EQ(assessed(reports, "replaced: [{device: GPU-00020001}, {device: GPU-00020002}]")
                  .verdict.grade,
              verdict::Grade::incomplete);
}

TEST(Replaced, ItTakesAlongTheCorruptionOfATestOnAllGpusButNotThatOfTheHost) {
    for (const auto& [backend, expected] : std::map<std::string, verdict::Grade>{
             {"cuda", verdict::Grade::pass}, {"host", verdict::Grade::fail}}) {
        std::vector<NodeReport> reports{racked(2), mended()};
        for (NodeReport& report : reports) {
            Result& result = add_result(report, 0, load, {100});
            result.device.clear();
            result.backend = backend;
            report.measurements.pop_back();
        }
        reports[0].results.back().status = Status::wrong_answer;
        EXPECT_EQ(assessed(reports, rma).verdict.grade, expected) << backend;
    }
}

TEST(Replaced, AGroupsCorruptionGoesOnlyWithAGpuThatWasBlamed) {
    NodeReport first = racked(1);
    Result& sum = add_result(first, 0, load, {100});
    sum.device.clear();
    sum.metric = sum.task = "collective.allreduce";
    sum.params = "bytes=1073741824 library=nccl";
    sum.subject.members = "gpu[01-03]";
    sum.status = Status::wrong_answer;
    first.measurements.pop_back();
    first.metrics.push_back({.name = sum.metric, .unit = "GB/s", .better = Better::higher});
    EXPECT_EQ(assessed({first, with_corrupt_gpu(), racked(3), mended()}, rma).verdict.grade,
              verdict::Grade::pass);
    EXPECT_EQ(assessed({first, racked(2), racked(3), mended()}, rma).verdict.grade,
              verdict::Grade::fail);
}

TEST(Replaced, AMistypedNameClearsNothing) {
    const verdict::Verdict verdict =
        assessed({with_corrupt_gpu(), mended()}, "replaced: [{device: GPU-0002000}]").verdict;
    EXPECT_EQ(verdict.grade, verdict::Grade::fail);
    EXPECT_THAT(notes_of(verdict), Contains(HasSubstr("in none of these runs: GPU-0002000")));
}

verdict::Assessment retest_alone(std::vector<NodeReport> first, const NodeReport& retest) {
    first.push_back(retest);
    verdict::Rules rules = rules_of("inventory: [{nodes: 'gpu[01-04]', gpus: 4}]");
    presume_replaced(fleet_of(first), rules);
    verdict::Assessment all = assessed(first, rules);
    narrow_to_retest(fleet_of({retest}), all.fleet, all.verdict);
    return all;
}

TEST(OwnNodes, ARetestAnswersForWhatItsSlotsHoldNow) {
    const verdict::Assessment all =
        retest_alone({racked(1, {50, 100, 100, 100}), with_corrupt_gpu(), racked(3)}, mended());
    EXPECT_EQ(text::headline(all), "PASS: 4 of 4 GPUs pass");
    EXPECT_THAT(all.verdict.exclude, IsEmpty());
    EXPECT_THAT(all.verdict.suspects, IsEmpty());
    EXPECT_THAT(notes_of(all.verdict), Contains(HasSubstr("under `replaced`: GPU-00020001")));
}

TEST(OwnNodes, ANodeThatIsSlowThroughoutFailsByTheFirstRunsPeers) {
    const NodeReport slow = racked(2, {80, 80, 80, 80});
    const verdict::Assessment all =
        retest_alone({racked(1), slow, racked(3), racked(4)}, in_run(2, slow));
    EXPECT_EQ(grades(all.verdict), "FFFF");
    EXPECT_THAT(all.verdict.exclude, ElementsAre("gpu02"));
}

}  // namespace
}  // namespace shakedown::made_up
