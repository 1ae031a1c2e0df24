#include <gmock/gmock.h>

#include <map>

#include "tests/verdict/slots.hpp"

namespace shakedown::made_up {
namespace {

using testing::Contains;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr double end_of_june_2027 = 1'814'400'000;  // 1 July, 00:00 UTC

verdict::Verdict waived(const std::vector<NodeReport>& reports, const std::string& waiver,
                        const std::string& more = {}, double now = end_of_june_2027 - 1) {
    verdict::Rules rules =
        rules_of("waivers: [{" + waiver + ", reason: by design, until: 2027-06-30}]\n" + more);
    rules.now = now;
    return assessed(reports, rules).verdict;
}

std::vector<NodeReport> two_slow_gpus() {
    return {racked(1, {50, 100, 100, 100}), racked(2, {100, 50, 100, 100}), racked(3)};
}

TEST(Waivers, OneCoversJustWhatItNames) {
    for (const auto& [waiver, expected] : std::map<std::string, std::string>{
             {"rule: peers", "w....w......"},
             {"rule: peers, nodes: gpu01", "w....F......"},
             {"rule: Peers, device: '0201'", "F....w......"},
             {"rule: peers, nodes: gpu01, device: GPU-00020001", "F....F......"},
             {"rule: peers, metric: memory", "w....w......"},
             {"rule: peers, metric: latency", "F....F......"},
             {"rule: peers, port: '*'", "F....F......"},
             {"rule: peers, switch: '*'", "F....F......"},
             {"rule: pcie_width", "F....F......"}})
        EXPECT_EQ(grades(waived(two_slow_gpus(), waiver)), expected) << waiver;
}

TEST(Waivers, TheFindingStaysInViewAndFailsAgainAfterTheLastDay) {
    const verdict::Verdict before = waived(two_slow_gpus(), "rule: peers");
    EXPECT_EQ(before.grade, verdict::Grade::pass);
    EXPECT_THAT(before.suspects, IsEmpty());
    EXPECT_THAT(text::sentence(before.devices[0].findings.at(0)),
                EndsWith("; waived until 2027-06-30: by design"));

    const verdict::Verdict after = waived(two_slow_gpus(), "rule: peers", "", end_of_june_2027);
    EXPECT_EQ(grades(after), "F....F......");
    EXPECT_THAT(text::sentence(after.devices[0].findings.at(0)),
                EndsWith("; its waiver ended on 2027-06-30: by design"));
}

TEST(Waivers, ANarrowLinkBringsItsLossOfSpeedAlongButNoBrokenLimit) {
    NodeReport report =
        with_facts({{"pcie_width", "16"}, {"max_pcie_width", "16"}}, {{"pcie_width", "4"}}, 8);
    add_results(report, transfer, {12, 50, 50, 50, 50, 50, 50, 50});
    ASSERT_EQ(grades(verdict_on({report})), "F.......");
    EXPECT_EQ(grades(waived({report}, "rule: pcie_width")), "w.......");
    EXPECT_EQ(grades(waived({report}, "rule: pcie_width",
                            "limits: [{metric: transfer.bandwidth, min: 40}]")),
              "F.......");
}

TEST(Waivers, OneClauseLeavesAnother) {
    const std::string clauses =
        "limits: [{name: A, metric: memory.bandwidth, min: 99},"
        " {name: B, metric: memory.bandwidth, min: 98}]";
    EXPECT_EQ(grades(waived({racked(1, {98.5, 97.9, 100, 100})}, "limit: A", clauses)), "wF..");
}

TEST(Waivers, NodesAndPortsAreWaivedToo) {
    std::vector<NodeReport> reports;
    for (int number = 1; number <= 6; ++number) {
        NodeReport& report = reports.emplace_back(racked(number));
        for (const char* port : {"", "rail0", "rail1"}) {
            Result& result = add_result(report, 0, load, {number == 1 ? 50.0 : 100.0});
            result.device.clear();
            result.subject.port = port;
            report.measurements.pop_back();
        }
    }
    const auto failed = [&](const std::string& waiver) {
        std::string labels;
        for (const verdict::SubjectVerdict& own : waived(reports, waiver).subjects)
            if (own.grade == verdict::Grade::fail) labels += own.label() + ";";
        return labels;
    };
    EXPECT_EQ(failed("rule: peers, nodes: gpu01"), "");
    EXPECT_EQ(failed("rule: peers, nodes: gpu01, port: rail1"), "gpu01;gpu01 rail0;");
    EXPECT_EQ(failed("rule: peers, nodes: gpu02"), "gpu01;gpu01 rail0;gpu01 rail1;");
}

TEST(Waivers, NoneHidesDataCorruptionOrWhatWasNotMeasured) {
    NodeReport report = racked(1);
    report.results[0].status = Status::wrong_answer;
    report.results[1].status = Status::timeout;
    for (const verdict::Rule rule : verdict::rule::waivable) {
        const verdict::Verdict verdict = waived({report}, "rule: " + std::string(rule.name));
        EXPECT_EQ(grades(verdict), "Fi..") << rule.name;
        EXPECT_THAT(notes_of(verdict), Contains("a waiver matches no finding: rules.yaml:1"));
    }
}

TEST(Waivers, AnEndMayBeWrittenAsPeopleDo) {
    for (const std::string day : {"2027-06-30", "2027/6/30", "30.06.2027", "6/30/2027",
                                  "30 June 2027", "'Jun 30, 2027'", "2027-06-30 00:00:00"})
        EXPECT_EQ(
            rules_of("waivers: [{rule: xid, reason: r, until: " + day + "}]").waivers[0].until,
            end_of_june_2027 - 86'400)
            << day;
}

TEST(Waivers, BadInputNamesItsLineAndTheNearestWord) {
    for (const auto& [entry, message] : std::map<std::string, std::string>{
             {"rule: wrong_answer, reason: r, until: 2027-06-30", "cannot be waived"},
             {"rule: pcie_widht, reason: r, until: 2027-06-30", "the nearest is `pcie_width`"},
             {"limit: Clause 9, reason: r, until: 2027-06-30", "not the name of a limit"},
             {"node: a, rule: xid, reason: r, until: 2027-06-30", "`nodes`"},
             {"nodes: [], rule: xid, reason: r, until: 2027-06-30", "names no node"},
             {"device: '', rule: xid, reason: r, until: 2027-06-30", "device"},
             {"rule: xid, until: 2027-06-30", "reason"},
             {"rule: xid, reason: r", "until"},
             {"rule: xid, reason: r, until: 2027-06-31", "is not a date"},
             {"rule: xid, reason: r, until: 01/02/2027", "the day or the month first"}}) {
        const std::string yaml = "waivers:\n  - {" + entry + "}";
        EXPECT_THAT(refusal_by([&] { rules_of(yaml); }),
                    testing::AllOf(testing::StartsWith("rules.yaml:2: "), HasSubstr(message)));
    }
}

}  // namespace
}  // namespace shakedown::made_up
