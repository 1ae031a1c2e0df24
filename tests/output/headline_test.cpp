#include "orchestrator/text/headline.hpp"

#include <gmock/gmock.h>

#include "orchestrator/output/formats.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/support/write_fleet.hpp"
#include "tests/verdict/made_up.hpp"

namespace shakedown::text {
namespace {

using support::FaultKind;
using testing::HasSubstr;
using verdict::Grade;

verdict::Assessment judged(const std::vector<NodeReport>& reports, const std::string& rules = {}) {
    verdict::Assessment assessment{.fleet = made_up::fleet_of(reports),
                                   .rules = made_up::rules_of(rules)};
    assessment.verdict = verdict::judge(assessment.fleet, assessment.rules);
    return assessment;
}

/// It should have three GPUs, and has these.
NodeReport node_with_slots(int number, const std::vector<std::string>& buses) {
    NodeReport report =
        made_up::node(std::vector<double>(buses.size(), 100), made_up::bandwidth, number);
    report.node.gpus = 3;
    for (std::size_t gpu = 0; gpu < buses.size(); ++gpu)
        report.devices[gpu].facts[device_fact::pci_address] = "0000:" + buses[gpu] + ":00.0";
    return report;
}

TEST(Headline, NamesTheSlotOfAMissingGpuOnlyWhereItsPeersLeaveNoDoubt) {
    std::vector reports{node_with_slots(1, {"18", "9b", "ab"}), node_with_slots(2, {"18", "ab"}),
                        node_with_slots(3, {"01", "02", "03"})};
    EXPECT_EQ(headline(judged(reports)),
              "INCOMPLETE: 8 of 9 GPUs pass; 1 is missing (gpu02, the slot at 0000:9b:00.0)");
    reports.push_back(node_with_slots(4, {"18", "2a", "ab"}));
    EXPECT_EQ(headline(judged(reports)), "INCOMPLETE: 11 of 12 GPUs pass; 1 is missing (gpu02)");
}

TEST(Headline, CountsTheGpusOfANodeWithoutAReport) {
    const support::TempFolder folder;
    support::write_fleet({.nodes = {support::nodes_of(16, 8, support::GpuModel::v100)},
                          .faults = {{FaultKind::missing_node, 6}, {FaultKind::missing_gpu, 9}},
                          .detail = support::Detail::lean,
                          .backends = {"cuda"},
                          .spread = 0},
                         folder / "run");
    const verdict::Assessment assessment = verdict::assess({.runs = {folder / "run"}});
    EXPECT_THAT(
        headline(assessment),
        testing::StartsWith("INCOMPLETE: 119 of 128 GPUs pass; 9 are missing (all of gpu07; "
                            "gpu10, the slot at 0000:"));
    EXPECT_THAT(output::to_text(assessment), HasSubstr("9 of 128 are missing"));
}

TEST(Headline, CountsAGpuThatTheRunAndTheInventoryBothMissOnce) {
    const std::vector reports{node_with_slots(1, {"18", "ab"})};
    EXPECT_EQ(headline(judged(reports, "inventory: [{nodes: 'gpu[01-03]', gpus: 3}]")),
              "INCOMPLETE: 2 of 9 GPUs pass; 7 are missing (on gpu[01-03])");
    EXPECT_EQ(headline(judged({made_up::like_gpus()}, "inventory: [{nodes: 'gpu[01-03]'}]")),
              "INCOMPLETE: 2 nodes have no report (gpu[02-03]); 8 of 8 GPUs pass");
}

TEST(Headline, DoesNotCountAGpuTwiceThatOnlyALaterRunLacks) {
    EXPECT_EQ(headline(judged({node_with_slots(1, {"18", "9b", "ab"}),
                               made_up::as_retest(node_with_slots(1, {"18", "9b"}))})),
              "INCOMPLETE: 1 node is incomplete (gpu01); 3 of 3 GPUs pass");
}

TEST(Headline, CallsNoCpuAGpu) {
    NodeReport report = made_up::like_gpus(2);
    report.devices[0].type = DeviceType::cpu;
    EXPECT_EQ(headline(judged({report})), "PASS: 2 of 2 devices pass");
    report.devices[1].type = DeviceType::cpu;
    EXPECT_EQ(headline(judged({report})), "PASS: 2 of 2 CPU devices pass");
}

TEST(Headline, LeadsWithThePartsThatFail) {
    const auto line = [](std::size_t gpus, const std::vector<verdict::SubjectVerdict>& parts) {
        verdict::Assessment assessment;
        if (gpus > 0) assessment = judged({made_up::like_gpus(gpus)});
        assessment.verdict.subjects = parts;
        if (parts.back().grade == Grade::fail) assessment.verdict.grade = Grade::fail;
        return headline(assessment);
    };
    const auto part = [](const Subject& subject, Grade grade = Grade::pass) {
        return verdict::SubjectVerdict{.node = "n1", .subject = subject, .grade = grade};
    };
    EXPECT_EQ(line(0, {part({"ib0"}), part({"ib1"}, Grade::warn)}),
              "PASS: 2 of 2 ports pass, 1 with warnings");
    EXPECT_EQ(line(8, {part({"ib0"}), part({"ib1"}, Grade::fail)}),
              "FAIL: 1 of 2 ports passes; 1 fails; 8 of 8 GPUs pass");
    EXPECT_EQ(line(8, {part({})}), "PASS: 8 of 8 GPUs pass");
    EXPECT_EQ(line(0, {part({})}), "PASS: 1 of 1 node passes");
    EXPECT_EQ(line(0, {part({}, Grade::fail)}), "FAIL: 0 of 1 node passes; 1 fails");
    EXPECT_EQ(line(8, {part({}, Grade::fail)}), "FAIL: 1 node fails; 8 of 8 GPUs pass");
    EXPECT_EQ(line(0, {part({"ib0"}), part({"ib0", "n2", "ib0"}, Grade::fail)}),
              "FAIL: 1 link fails; 1 of 1 port passes");
    EXPECT_EQ(line(8, {part({.members = "n[1-2]"}, Grade::fail)}),
              "FAIL: 1 group of nodes fails; 8 of 8 GPUs pass");
}

}  // namespace
}  // namespace shakedown::text
