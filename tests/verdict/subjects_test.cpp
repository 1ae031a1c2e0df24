#include <gmock/gmock.h>

#include <functional>
#include <random>

#include "tests/verdict/made_up.hpp"

namespace shakedown::verdict {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Reports = std::vector<NodeReport>;

/// A figure for a pair, or no_value where it was not measured.
using PairFigure = std::function<double(int from, int to)>;

std::string host(int number) {
    return fmt::format("n{}", number);
}

Result result_about(std::string device, Subject subject, double value) {
    Result result{.device = std::move(device),
                  .task = "link",
                  .metric = "link",
                  .unit = "GB/s",
                  .better = Better::higher,
                  .judged = true,
                  .subject = std::move(subject)};
    set_samples(result, {value});
    return result;
}

NodeReport empty_node(int number) {
    return {.run = {.id = "first", .started = 1e9, .origin = Origin::generated},
            .node = {host(number)}};
}

/// Nodes n1 and on, with one port each. One that sends nothing has no report.
Reports fabric(int nodes, const PairFigure& figure) {
    Reports reports;
    for (int from = 1; from <= nodes; ++from) {
        NodeReport report = empty_node(from);
        for (int to = 1; to <= nodes; ++to)
            if (to != from && has_value(figure(from, to)))
                report.results.push_back(
                    result_about("", {"ib0", host(to), "ib0"}, figure(from, to)));
        if (!report.results.empty()) reports.push_back(std::move(report));
    }
    return reports;
}

PairFigure slow_end(int end) {
    return [end](int from, int to) { return from == end || to == end ? 10 : 100; };
}

double all_good(int /*from*/, int /*to*/) {
    return 100;
}

Reports with_retest(Reports reports, const Reports& retest) {
    for (const NodeReport& report : retest) reports.push_back(made_up::as_retest(report));
    return reports;
}

std::vector<std::string> troubles(const Verdict& verdict) {
    std::vector<std::string> lines;
    for (const SubjectVerdict& own : verdict.subjects)
        if (own.grade != Grade::pass)
            lines.push_back(fmt::format("{} {}", name_of(own.grade), own.label()));
    return lines;
}

TEST(Links, APortThatIsSlowWithEveryPartnerFailsAlone) {
    for (const int nodes : {3, 4, 5, 12}) {
        const Verdict verdict = made_up::verdict_on(fabric(nodes, slow_end(2)));
        EXPECT_THAT(troubles(verdict), ElementsAre("fail n2 ib0")) << nodes;
        EXPECT_THAT(verdict.exclude, ElementsAre("n2"));
        EXPECT_THAT(verdict.suspects, ElementsAre("n2"));
        EXPECT_EQ(verdict.subjects.size(), nodes);
    }
    EXPECT_EQ(made_up::verdict_on(fabric(4, all_good)).grade, Grade::pass);
}

TEST(Links, OneDirectionIsEnoughAndAReceiverNeedsNoReport) {
    const auto two_senders = [](int from, int /*to*/) { return from <= 2 ? 10 : 100; };
    EXPECT_THAT(troubles(made_up::verdict_on(fabric(6, two_senders))),
                ElementsAre("fail n1 ib0", "fail n2 ib0"));
    const auto triangle = [](int from, int to) {
        return from < to ? slow_end(5)(from, to) : no_value;
    };
    const Verdict verdict = made_up::verdict_on(fabric(5, triangle));
    EXPECT_THAT(troubles(verdict), ElementsAre("fail n5 ib0"));
    EXPECT_THAT(verdict.missing, IsEmpty());
}

TEST(Links, AHealthyPortBetweenTwoSickOnesPasses) {
    const auto ring = [](int from, int to) {
        return to == (from % 12) + 1 ? std::min(slow_end(3)(from, to), slow_end(5)(from, to))
                                     : no_value;
    };
    EXPECT_THAT(troubles(made_up::verdict_on(fabric(12, ring))),
                ElementsAre("fail n3 ib0", "fail n5 ib0"));
}

TEST(Links, OneSlowPairFailsAndNeitherOfItsNodes) {
    const Verdict verdict = made_up::verdict_on(
        fabric(4, [](int from, int to) { return from == 1 && to == 3 ? 10 : 100; }));
    EXPECT_THAT(troubles(verdict), ElementsAre("fail n1 ib0 -> n3 ib0"));
    EXPECT_EQ(verdict.grade, Grade::fail);
    EXPECT_THAT(verdict.exclude, IsEmpty());
    EXPECT_THAT(verdict.suspects, ElementsAre("n1", "n3"));
}

TEST(Links, AGpuIsBlamedAmongThePairsOfItsNode) {
    NodeReport report = made_up::like_gpus(4);
    for (int from = 0; from < 4; ++from)
        for (int to = 0; to < 4; ++to)
            if (from != to)
                report.results.push_back(result_about(report.devices[from].id,
                                                      {"", "gpu01", report.devices[to].id},
                                                      slow_end(2)(from, to)));
    const Verdict verdict = made_up::verdict_on({report});
    EXPECT_EQ(made_up::grades(verdict), "..F.");
    EXPECT_THAT(verdict.subjects, IsEmpty());
}

TEST(Links, GpusThatAloneHaveNoDirectPathDoNotPassWithoutAWord) {
    Reports reports;
    for (int node = 1; node <= 3; ++node) {
        NodeReport& report =
            reports.emplace_back(made_up::node({100, 100}, made_up::bandwidth, node));
        for (int from = 0; from < 2; ++from) {
            Result& link = report.results.emplace_back(result_about(
                report.devices[from].id, {"", report.node.name, report.devices[1 - from].id},
                node == 3 ? 5 : 100));
            link.judged = node != 3;
            link.params = link.judged ? "path=nvlink" : "path=host";
        }
    }
    const Verdict verdict = made_up::verdict_on(reports);
    EXPECT_EQ(made_up::grades(verdict), "....ww");
    EXPECT_EQ(text::sentence(verdict.devices[4].findings.at(0)),
              "peer_access is absent or untested, and direct on its peers");
}

TEST(Links, AWrongAnswerFailsWhateverARetestSays) {
    Reports reports = fabric(4, all_good);
    set_failure(reports[0].results[0], Status::wrong_answer, "a byte differs");
    const Verdict verdict = made_up::verdict_on(with_retest(reports, fabric(4, all_good)));
    EXPECT_THAT(troubles(verdict), ElementsAre("fail n1 ib0 -> n2 ib0"));
    EXPECT_THAT(verdict.suspects, IsEmpty());
}

TEST(Links, AGoodRetestDoesNotMoveWrongAnswersFromThePortToItsPairs) {
    Reports reports = fabric(4, all_good);
    for (Result& result : reports[1].results)
        set_failure(result, Status::wrong_answer, "a byte differs");
    const Verdict verdict = made_up::verdict_on(with_retest(reports, fabric(4, all_good)));
    EXPECT_THAT(troubles(verdict), ElementsAre("fail n2 ib0"));
    EXPECT_THAT(verdict.exclude, ElementsAre("n2"));
}

TEST(Links, AMatrixsDiagonalHidesNoSlowEnd) {
    Reports reports = fabric(4, slow_end(2));
    for (NodeReport& report : reports)
        report.results.push_back(result_about("", {"ib0", report.node.name, "ib0"}, 2000));
    EXPECT_THAT(troubles(made_up::verdict_on(reports)), ElementsAre("fail n2 ib0"));
}

TEST(Links, InNoiseExactlyTheSlowPortsFail) {
    std::mt19937_64 random(1);
    std::uniform_real_distribution noise(0.98, 1.02);
    for (int nodes = 5; nodes < 25; ++nodes) {
        const int sick = 2 + static_cast<int>(random() % (nodes - 1));
        const Verdict verdict = made_up::verdict_on(fabric(nodes, [&](int from, int to) {
            const double slowest = std::min(slow_end(1)(from, to), slow_end(sick)(from, to));
            return std::max(slowest, 80.0) * noise(random);
        }));
        EXPECT_THAT(troubles(verdict), ElementsAre("fail n1 ib0", "fail " + host(sick) + " ib0"))
            << nodes;
    }
}

TEST(Links, AGapStandsUntilTheSamePairDoesTheSameWork) {
    for (const Status status : {Status::not_run, Status::timeout, Status::unsupported}) {
        Reports reports = fabric(4, all_good);
        set_failure(reports[0].results[0], status, "a reason");
        Reports others = fabric(4, all_good);
        others[0].results.erase(others[0].results.begin());
        Reports unlike = fabric(4, all_good);
        unlike[0].run.suite.technique.repeats = 1;
        for (const Reports& retest : {Reports{}, others, Reports{unlike[0]}})
            EXPECT_THAT(troubles(made_up::verdict_on(with_retest(reports, retest))),
                        ElementsAre("incomplete n1 ib0 -> n2 ib0"));
        const Verdict retested = made_up::verdict_on(with_retest(reports, fabric(2, all_good)));
        EXPECT_EQ(retested.grade, Grade::pass);
        EXPECT_EQ(troubles(retested), (std::vector<std::string>(status == Status::timeout ? 1 : 0,
                                                                "warn n1 ib0 -> n2 ib0")));
    }
}

TEST(Links, ThePortThatNoLinkReachesIsTheIncompleteOne) {
    Reports reports = fabric(4, slow_end(2));
    for (NodeReport& report : reports)
        for (Result& result : report.results)
            if (result.value() < 50) set_failure(result, Status::timeout, "no answer");
    const Verdict verdict = made_up::verdict_on(reports);
    EXPECT_THAT(troubles(verdict), ElementsAre("incomplete n2 ib0"));
    EXPECT_THAT(verdict.exclude, ElementsAre("n2"));
}

TEST(Links, ARetestReplacesOnlyItsLike) {
    const Reports slow = fabric(4, slow_end(2));
    Reports retest = fabric(4, all_good);
    EXPECT_EQ(made_up::verdict_on(with_retest(slow, retest)).grade, Grade::pass);
    for (NodeReport& report : retest) report.run.suite.technique.repeats = 1;
    EXPECT_EQ(made_up::verdict_on(with_retest(slow, retest)).grade, Grade::fail);
}

TEST(Links, ALimitOrABaselineFailsPortsThatAreAllAlike) {
    const Reports good = fabric(3, all_good);
    const Reports slow = fabric(3, [](int /*from*/, int /*to*/) { return 50; });
    const Baseline baseline =
        make_baseline(made_up::fleet_of(good), made_up::verdict_on(good), default_rules());
    const std::string limit = "limits: [{metric: link, min: 90}]";
    EXPECT_EQ(made_up::verdict_on(good, limit, baseline).grade, Grade::pass);
    for (const Verdict& verdict :
         {made_up::verdict_on(slow, limit), made_up::verdict_on(slow, "", baseline)})
        EXPECT_THAT(troubles(verdict), ElementsAre("fail n1 ib0", "fail n2 ib0", "fail n3 ib0"));
}

TEST(Subjects, NodesPortsAndGroupsAreJudgedAmongTheirLike) {
    Reports reports;
    for (int number = 1; number <= 6; ++number) {
        NodeReport& report = reports.emplace_back(empty_node(number));
        report.results = {
            result_about("", {}, number == 1 ? 10 : 100),
            result_about("", {.port = "ib0"}, number == 2 ? 20 : 200),
            result_about("", {.port = "eth0"}, 1),
            result_about("", {.members = host(number) + ",z"}, number == 3 ? 30 : 300)};
    }
    const Verdict verdict = made_up::verdict_on(reports);
    EXPECT_THAT(troubles(verdict), ElementsAre("fail n1", "fail n2 ib0", "fail n3,z"));
    EXPECT_THAT(verdict.exclude, ElementsAre("n1", "n2"));
}

TEST(Subjects, ALimitOnNodesIsOwedByEveryNodeAndByNoDevice) {
    Reports reports = {made_up::node({100, 100}), made_up::node({100, 100}, made_up::bandwidth, 2)};
    reports[0].results.push_back(result_about("", {}, 100));
    const Verdict verdict = made_up::verdict_on(reports, "limits: [{metric: link, min: 90}]");
    EXPECT_EQ(made_up::grades(verdict), "....");
    EXPECT_THAT(verdict.exclude, ElementsAre("gpu02"));
}

TEST(Subjects, ANodeWithNoJudgedFigureIsNamedAndNotCountedAsADevice) {
    NodeReport report = made_up::node({100, 100});
    report.results.push_back(result_about("", {}, 100));
    report.results.back().judged = false;
    EXPECT_THAT(made_up::notes_of(made_up::verdict_on({report})),
                testing::Contains("no figure of a kind that is judged (on gpu01)"));
}

TEST(Subjects, ARunOfNothingButUnsupportedPairsIsNoPass) {
    Reports reports = fabric(2, all_good);
    for (NodeReport& report : reports) set_failure(report.results[0], Status::unsupported, "");
    EXPECT_EQ(made_up::verdict_on(reports).grade, Grade::incomplete);
}

}  // namespace
}  // namespace shakedown::verdict
