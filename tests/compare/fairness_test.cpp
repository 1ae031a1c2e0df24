#include <gmock/gmock.h>

#include "orchestrator/compare/answer.hpp"
#include "orchestrator/text/words.hpp"
#include "tests/compare/small_runs.hpp"

namespace shakedown::compare {
namespace {

using testing::ElementsAre;

std::vector<Row> rows_between(const std::vector<NamedFleet>& runs, const Question& question = {}) {
    return compare_groups(runs, question).sections.at(0).rows;
}

TEST(LikeHosts, LeadAndTheRowOfAllHostsIsMarked) {
    const std::vector<NamedFleet> runs = partly_shared_hosts();
    const std::vector<Row> rows = rows_between(runs, {{Grouping::model}});
    ASSERT_EQ(rows.size(), 2U);
    EXPECT_EQ(rows[0].host, "Slow");
    EXPECT_EQ(rows[0].hosts(), Hosts::like);
    EXPECT_DOUBLE_EQ(rows[0].cells[1].ratio, 1.01);
    EXPECT_EQ(rows[1].hosts(), Hosts::unlike);
    EXPECT_DOUBLE_EQ(rows[1].cells[1].ratio, 1.6);
}

TEST(LikeHosts, AreNotTheSameKindsInOtherProportions) {
    const auto site = [](const char* name, const std::vector<double>& slow,
                         const std::vector<double>& fast) {
        return named(
            name, {in_host("Slow", node_with("a", slow)), in_host("Fast", node_with("b", fast))});
    };
    const std::vector<NamedFleet> skewed = {site("x", {1, 1, 1}, {2}), site("y", {1}, {2, 2, 2})};
    const std::vector<Row> rows = rows_between(skewed);
    ASSERT_EQ(rows.size(), 3U);
    EXPECT_EQ(rows[0].cells[1].ratio, 1);
    EXPECT_EQ(rows[1].cells[1].ratio, 1);
    EXPECT_EQ(rows[2].hosts(), Hosts::unlike);

    const std::vector<NamedFleet> even = {site("x", {1}, {2}), site("y", {1, 1}, {2, 2})};
    EXPECT_EQ(rows_between(even).back().hosts(), Hosts::like);
}

TEST(LikeHosts, OfSeveralKindsHideNoLossOnAnyOfThem) {
    const auto site = [](const char* name, double slow, double fast) {
        return named(name, {in_host("Slow", node_with("a", {slow, slow, slow})),
                            in_host("Fast", node_with("b", {fast, fast}))});
    };
    const auto check = [&](double slow, double fast, const std::vector<std::string>& hosts) {
        const std::vector<NamedFleet> runs = {site("old", 100, 200), site("new", slow, fast)};
        const Comparison comparison = compare_groups(runs);
        const Answer answer = answer_of(comparison.sections.at(0), Breadth::headlines);
        EXPECT_EQ(text::each_of(answer.rows, &Row::host), hosts);
        ASSERT_EQ(answer.standings.at(1).size(), 1U);
        EXPECT_EQ(answer.standings[1][0].outcome, Outcome::worse);
        EXPECT_DOUBLE_EQ(answer.standings[1][0].most, 1.25);
    };
    check(80, 160, {"Slow"});
    check(100, 160, {"Slow", "Fast"});
}

TEST(LikeHosts, OfWhichThereIsOneAreNoAnswerUnlessTheyDifferMuch) {
    const auto outcome = [](double odd) {
        const auto site = [](const char* name, double value) {
            return named(name, {in_host("Usual", node_with("a", {99, 100, 101})),
                                in_host("Odd", node_with("b", {value}))});
        };
        const std::vector<NamedFleet> runs = {site("old", 100), site("new", odd)};
        const Comparison comparison = compare_groups(runs);
        return answer_of(comparison.sections.at(0), Breadth::headlines)
            .standings.at(1)
            .at(0)
            .outcome;
    };
    EXPECT_EQ(outcome(98), Outcome::no_clear_difference);
    EXPECT_EQ(outcome(70), Outcome::worse);
}

TEST(LikeHosts, SetEachGroupAgainstTheFirstWhereTheyCan) {
    const std::vector<NamedFleet> runs = {
        named("", {in_host("Slow", node_with("a", {100})), in_host("Slow", node_with("b", {90})),
                   in_host("Fast", node_with("c", {200})), in_host("Fast", node_with("d", {200})),
                   in_host("Fast", node_with("e", {200}))})};
    const Comparison comparison = compare_groups(runs, {{Grouping::node}});
    const Answer answer = answer_of(comparison.sections.at(0), Breadth::headlines);
    EXPECT_THAT(text::each_of(answer.rows, &Row::host), ElementsAre("Fast", "Slow", ""));
    EXPECT_EQ(answer.standings.at(1).at(0).hosts, Hosts::like);
    EXPECT_EQ(answer.standings.at(2).at(0).hosts, Hosts::unlike);
}

TEST(LikeHosts, AreTheSharedNodesWhereNoCpuIsKnown) {
    NodeReport shared = in_host("", node_with("a", {100, 101}, "K20"));
    shared.devices[1].model = "V100";
    const std::vector<NamedFleet> runs = {
        named("", {shared, in_host("", node_with("b", {160, 160}, "V100"))})};
    const std::vector<Row> rows = rows_between(runs, {{Grouping::model}});
    ASSERT_EQ(rows.size(), 2U);
    EXPECT_DOUBLE_EQ(rows[0].cells[1].ratio, 1.01);
    EXPECT_EQ(rows[1].hosts(), Hosts::unknown);
}

TEST(LikeHosts, DoNotMatterToTheDevicesOwnFigures) {
    NodeReport other = node_with("b", {200});
    other.host[host_fact::cpu] = "Fast";
    const std::vector<NamedFleet> runs = two_runs(node_with("a", {100}), other);
    EXPECT_THAT(rows_between(runs), ElementsAre(testing::Property(&Row::hosts, Hosts::irrelevant)));
}

TEST(ByHost, KeepsModelsApartOrCrossesThem) {
    const std::vector<NamedFleet> runs = partly_shared_hosts();
    const Section v100 = compare_groups(runs, {{Grouping::host}}).sections.at(1);
    EXPECT_EQ(v100.model, "V100");
    EXPECT_DOUBLE_EQ(v100.rows.at(0).cells.at(1).ratio, 101.0 / 160);

    const Section crossed =
        compare_groups(runs, {{Grouping::model, Grouping::host}}).sections.at(0);
    EXPECT_THAT(text::each_of(crossed.groups, &Group::label),
                ElementsAre("K20 Slow", "V100 Fast", "V100 Slow"));
}

TEST(ByHost, NamesACpuInShort) {
    EXPECT_EQ(short_host("Intel(R) Xeon(R) CPU E5-2670 0 @ 2.60GHz"), "E5-2670");
    EXPECT_EQ(short_host("AMD EPYC 7763 64-Core Processor"), "EPYC 7763");
    EXPECT_EQ(short_host("Intel(R) Xeon(R) CPU @ 2.20GHz"), "Intel(R) Xeon(R) CPU @ 2.20GHz");
}

TEST(Unlike, GivesARatioAcrossTimersAndModesButNotMethods) {
    NodeReport other = node_with("b", {200});
    other.results[0].timer = "events";
    other.results[0].mode = Mode::isolated;
    const std::vector<NamedFleet> runs = two_runs(node_with("a", {100}), other);
    const Row row = rows_between(runs, {.unlike = true}).at(0);
    EXPECT_EQ(row.cells[1].ratio, 2);
    EXPECT_THAT(unlike_reference(row, row.cells[1]), ElementsAre("timer", "mode"));

    other.results[0].method = "copy/2";
    const Row apart = rows_between(two_runs(node_with("a", {100}), other), {.unlike = true}).at(0);
    EXPECT_EQ(apart.cells[1 - apart.reference].outcome, Outcome::not_comparable);
}

TEST(Variability, GivesTheTailAndTheFallOfJitterARatioEach) {
    const auto launches = [](double slowest, double jitter_of_short) {
        NodeReport report = node_with("a", {0});
        report.metrics[0].order = SampleOrder::distribution;
        std::vector<double> samples(101, 10);
        samples[0] = slowest;
        samples[1] = slowest / 2;
        set_samples(report.results[0], samples);
        report.metrics.push_back({.name = "copy.jitter", .unit = "%", .axis = "us"});
        for (const auto& [params, value] :
             {std::pair{"us=1000", 2.0}, {"us=2", jitter_of_short}, {"us=30", 9.0}}) {
            Result jitter = report.results[0];
            jitter.metric = "copy.jitter";
            jitter.params = params;
            set_samples(jitter, {value});
            report.results.push_back(jitter);
        }
        return report;
    };
    const std::vector<NamedFleet> runs = two_runs(launches(40, 20), launches(120, 100));
    std::map<std::string, std::pair<double, double>> found;
    for (const Row& row : rows_between(runs))
        found[row.metric.name + " " + row.params] = {row.cells[1].median, row.cells[1].ratio};
    EXPECT_EQ(found["copy.rate "], std::pair(10.0, 1.0));
    EXPECT_EQ(found["copy.rate.p99 "], std::pair(60.0, 3.0));
    EXPECT_EQ(found["copy.rate.max "], std::pair(120.0, 3.0));
    EXPECT_EQ(found["copy.jitter.fall us=2..1000"], std::pair(50.0, 5.0));
}

TEST(Variability, OfJitterIsUnclearBetweenSingleDevices) {
    const auto outcome = [](const std::vector<double>& a, const std::vector<double>& b) {
        std::vector reports{node_with("a", a), node_with("b", b)};
        for (NodeReport& report : reports)
            for (Result& result : report.results)
                result.metric = report.metrics[0].name = "copy.jitter";
        return rows_between(two_runs(reports[0], reports[1])).at(0).cells[1].outcome;
    };
    EXPECT_EQ(outcome({2}, {40}), Outcome::no_clear_difference);
    EXPECT_EQ(outcome({2, 2}, {2.1, 2.1}), Outcome::no_clear_difference);
    EXPECT_EQ(outcome({2, 3}, {30, 40}), Outcome::better);
}

TEST(Answer, TellsOfAVariantThatIsNotJudgedOnlyIfItDiffersMoreAndThenShowsIt) {
    const auto with_variants = [](const std::vector<double>& values) {
        NodeReport report = node_with("a", values);
        report.results[0].judged = true;
        report.results[1].device = "0";
        report.results[1].params = "api=other";
        return report;
    };
    const auto check = [&](const std::vector<double>& values, std::size_t rows, double most) {
        const std::vector<NamedFleet> runs =
            two_runs(with_variants({10, 10}), with_variants(values));
        const Comparison comparison = compare_groups(runs);
        const Answer answer = answer_of(comparison.sections.at(0), Breadth::headlines);
        ASSERT_EQ(answer.rows.size(), rows);
        EXPECT_DOUBLE_EQ(answer.rows.back()->cells[1].ratio, most);
        EXPECT_DOUBLE_EQ(answer.standings.at(1).at(0).most, most);
    };
    check({15, 16}, 1, 1.5);
    check({15, 20}, 2, 2);
    check({10, 10.5}, 2, 1.05);
}

TEST(Answer, HidesNoVariantThatGoesTheOtherWay) {
    const auto with_variants = [](const std::vector<double>& values) {
        NodeReport report = node_with("a", values);
        for (std::size_t i = 0; i < values.size(); ++i) {
            report.results[i].device = "0";
            report.results[i].params = "op=" + std::to_string(i);
        }
        return report;
    };
    const std::vector<NamedFleet> runs =
        two_runs(with_variants({10, 10, 10, 10}), with_variants({10, 12, 30, 5}));
    const Comparison comparison = compare_groups(runs);
    const Answer answer = answer_of(comparison.sections.at(0), Breadth::headlines);
    EXPECT_THAT(text::each_of(answer.rows, &Row::params), ElementsAre("op=2", "op=3"));
    ASSERT_EQ(answer.standings.at(1).size(), 2U);
    EXPECT_DOUBLE_EQ(answer.standings[1][0].most, 3);
    EXPECT_FALSE(answer.standings[1][0].throughout);
}

TEST(Groups, NameTheirClustersWhereThereAreSeveral) {
    NodeReport ours = node_with("gpu02", {100});
    NodeReport theirs = ours;
    ours.host[host_fact::slurm_cluster] = "alpha";
    theirs.host[host_fact::slurm_cluster] = "beta";
    const std::vector<NamedFleet> runs = two_runs(ours, theirs);
    EXPECT_THAT(
        text::each_of(compare_groups(runs, {{Grouping::node}}).sections.at(0).groups, &Group::name),
        ElementsAre("alpha/gpu02", "beta/gpu02"));
}

}  // namespace
}  // namespace shakedown::compare
