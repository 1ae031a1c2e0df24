#include <gmock/gmock.h>

#include "tests/fabric/judged_fabric.hpp"
#include "tests/fabric/random_faults.hpp"

namespace shakedown::verdict {
namespace {

using made_up::fabric_runs;
using made_up::not_passed;
using made_up::said_in;
using support::FabricFault;
using support::FabricSpec;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using enum FabricFault::Kind;

Verdict judged(const FabricSpec& spec, const std::string& rules = {}) {
    return made_up::verdict_on(fabric_runs({spec}), rules);
}

Verdict retested(const FabricSpec& first, const FabricSpec& retest) {
    return made_up::verdict_on(fabric_runs({first, retest}));
}

TEST(FabricBlame, AHealthyFabricOfAnyShapePasses) {
    for (const std::size_t nodes : {2, 3, 5, 9, 14})
        for (const std::size_t leaf_size : {1, 2, 4})
            for (const bool has_topology : {true, false}) {
                const Verdict verdict = judged({.nodes = nodes,
                                                .leaf_size = leaf_size,
                                                .has_topology = has_topology,
                                                .older_nodes = nodes / 2});
                EXPECT_EQ(verdict.grade, Grade::pass)
                    << nodes << ' ' << leaf_size << testing::PrintToString(said_in(verdict));
                EXPECT_EQ(std::ranges::count(verdict.subjects, true, &SubjectVerdict::measured),
                          2 * nodes);
            }
}

TEST(FabricBlame, BusyHostsFailNothing) {
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
        const Verdict verdict = judged({.has_rdma = false, .busy = 0.25, .seed = seed});
        EXPECT_EQ(verdict.grade, Grade::pass) << seed << testing::PrintToString(said_in(verdict));
    }
}

TEST(FabricBlame, AMissWithinTheScatterOfItsOwnTriesOnlyWarns) {
    const auto unsteady = [](const FabricFault& fault, Purpose purpose, double dip = 0.85) {
        std::vector<NodeReport> reports = fabric_runs({{.noise = 0, .faults = {fault}}});
        for (NodeReport& report : reports)
            for (Result& result : report.results)
                if (const FabricRound round = round_in(result.details);
                    round.purpose == purpose && result.unit == "GB/s" && round.number != 4 &&
                    result.subject.port == fault.rail &&
                    (purpose == Purpose::uplinks || result.value() < 45))
                    set_samples(result, {result.value() * dip});
        return not_passed(made_up::verdict_on(reports));
    };
    EXPECT_THAT(unsteady({slow_cable, "n3", "rail1", 0.8}, Purpose::cables),
                ElementsAre("warn n3 rail1"));
    EXPECT_THAT(unsteady({slow_cable, "n3", "rail1", 0.7}, Purpose::cables),
                ElementsAre("fail n3 rail1"));
    EXPECT_THAT(unsteady({slow_uplink, "leaf2", "rail1", 0.8}, Purpose::uplinks),
                ElementsAre("warn leaf1 rail1", "warn leaf2 rail1"));
    EXPECT_THAT(unsteady({slow_uplink, "leaf2", "rail1", 0.5}, Purpose::uplinks),
                ElementsAre("fail leaf1 rail1", "fail leaf2 rail1"));
    EXPECT_THAT(unsteady({slow_uplink, "leaf2", "rail1", 0.45}, Purpose::uplinks, 0.7),
                ElementsAre("fail leaf1 rail1", "fail leaf2 rail1"));
}

TEST(FabricBlame, ASlowOrCutCableFailsAloneWhereverItIs) {
    for (const std::size_t nodes : {3, 4, 6, 9})
        for (std::size_t sick = 1; sick <= nodes; ++sick)
            for (const auto kind : {slow_cable, cut_cable}) {
                const std::string node = fmt::format("n{}", sick);
                const Verdict verdict = judged({.nodes = nodes,
                                                .has_topology = nodes != 4,
                                                .faults = {{kind, node, "rail1"}}});
                EXPECT_THAT(not_passed(verdict), ElementsAre("fail " + node + " rail1"))
                    << nodes << ' ' << name_of(kind);
                EXPECT_THAT(verdict.exclude, ElementsAre(node));
            }
}

TEST(FabricBlame, SaysWhichCableAndWhy) {
    const auto said_of = [](const FabricFault& fault, std::size_t nodes = 8) {
        return said_in(judged({.nodes = nodes, .noise = 0, .faults = {fault}}));
    };
    EXPECT_THAT(
        said_of({slow_cable, "n3", "rail1"}),
        ElementsAre("n3's cable on rail1 is slow: fabric.bandwidth memory=host (ucx) is 38.4 "
                    "GB/s, 20% below the peers' median of 48.0 GB/s; that is the best of 5 "
                    "tries with n1, n2 and n4, which do well with others"));
    EXPECT_THAT(said_of({slow_sending, "n3", "rail1"}),
                ElementsAre(StartsWith("n3's cable on rail1 is slow in sending: ")));
    EXPECT_THAT(said_of({high_latency, "n3", "rail1", 0.5}),
                ElementsAre(StartsWith("n3's cable on rail1 is slow: fabric.latency")));
    EXPECT_THAT(said_of({cut_cable, "n3", "rail1"}),
                ElementsAre(StartsWith("n3's cable on rail1 carried nothing in 3 tries")));
    EXPECT_THAT(said_of({slow_cable, "n9", "rail1"}, 9),
                ElementsAre(StartsWith("n9's cable, or leaf3's uplink, on rail1 is slow")));
}

TEST(FabricBlame, ACableThatIsCutInAnyRoundFailsAlone) {
    for (std::size_t round = 2; round <= 4; ++round)
        EXPECT_THAT(not_passed(judged({.faults = {{cut_cable, "n3", "rail1", 0, round}}})),
                    ElementsAre("fail n3 rail1"))
            << round;
}

TEST(FabricBlame, HalfTheCablesOfAFewNodesMayBeSlow) {
    const Verdict verdict =
        judged({.nodes = 4, .faults = {{slow_cable, "n1", "rail0"}, {slow_cable, "n3", "rail0"}}});
    EXPECT_THAT(not_passed(verdict), ElementsAre("fail n1 rail0", "fail n3 rail0"));
}

TEST(FabricBlame, ANodeIsBlamedForAllItsPorts) {
    for (const auto kind : {slow_cable, cut_cable}) {
        const Verdict verdict = judged({.rails = 3, .faults = {{kind, "n3"}}});
        EXPECT_THAT(not_passed(verdict), ElementsAre("fail n3"));
        EXPECT_THAT(said_in(verdict), ElementsAre(StartsWith("n3, on all its ports, ")));
        EXPECT_THAT(verdict.exclude, ElementsAre("n3"));
    }
}

TEST(FabricBlame, ARouteIsBlamedWhereBothPortsDoWellWithOthers) {
    const auto with = [](FabricFault::Kind kind) {
        return judged({.all_pairs = true, .faults = {{kind, "n1", "rail0", 0.5, 1, "n4"}}});
    };
    EXPECT_THAT(not_passed(with(slow_pair)),
                ElementsAre("fail n1 rail0 -> n4 rail0", "fail n4 rail0 -> n1 rail0"));
    EXPECT_THAT(not_passed(with(cut_pair)), ElementsAre("fail n1 rail0 -> n4 rail0"));
    EXPECT_THAT(with(cut_pair).exclude, IsEmpty());
}

TEST(FabricBlame, OfTwoNodesBothAreNamed) {
    const Verdict slow = judged({.nodes = 2, .faults = {{slow_cable, "n2", "rail0", 0.5}}},
                                "limits: [{metric: fabric.bandwidth, min: 40}]");
    EXPECT_THAT(not_passed(slow), ElementsAre("fail n1 rail0", "fail n2 rail0"));
    EXPECT_THAT(said_in(slow), Contains(StartsWith("n1's or n2's cable on rail0 is slow")));
    EXPECT_THAT(not_passed(judged({.nodes = 2, .faults = {{cut_cable, "n2", "rail0", 0, 2}}})),
                ElementsAre("fail n1 rail0", "fail n2 rail0"));
}

TEST(FabricBlame, OfTwoNodesTheOtherRailShowsASlowCable) {
    const Verdict verdict = judged({.nodes = 2, .faults = {{slow_cable, "n2", "rail0", 0.8}}});
    EXPECT_THAT(not_passed(verdict), ElementsAre("warn n1 rail0", "warn n2 rail0"));
    EXPECT_THAT(said_in(verdict), Contains(AllOf(StartsWith("n1's or n2's cable on rail0 is slow"),
                                                 HasSubstr("on another rail"))));
}

TEST(FabricBlame, ARailThatLeadsNowhereIsIncomplete) {
    const Verdict verdict =
        judged({.nodes = 3, .faults = {{cut_cable, "n1", "rail0"}, {cut_cable, "n2", "rail0"}}});
    EXPECT_THAT(not_passed(verdict),
                ElementsAre("incomplete n1 rail0", "incomplete n2 rail0", "incomplete n3 rail0"));
    EXPECT_THAT(made_up::notes_of(verdict), Contains(HasSubstr("--ports")));
}

TEST(FabricBlame, WhatWasNotMeasuredAgainIsIncomplete) {
    for (const auto kind : {slow_cable, cut_cable}) {
        std::vector<NodeReport> reports = fabric_runs({{.faults = {{kind, "n3", "rail1"}}}});
        for (NodeReport& report : reports)
            std::erase_if(report.results,
                          [](const Result& result) { return round_in(result.details).number > 1; });
        EXPECT_THAT(not_passed(made_up::verdict_on(reports)),
                    ElementsAre("incomplete n3 rail1", "incomplete n4 rail1"));
    }
}

TEST(FabricBlame, AWorkersCrashIsNoCutCable) {
    std::vector<NodeReport> reports = fabric_runs({{.faults = {{cut_cable, "n3", "rail1"}}}});
    for (NodeReport& report : reports)
        for (Result& result : report.results)
            if (result.status == Status::timeout) result.status = Status::crashed;
    EXPECT_THAT(not_passed(made_up::verdict_on(reports)), ElementsAre("incomplete n3 rail1"));
}

TEST(FabricBlame, ASlowOrCutUplinkFailsAndExcludesNoNode) {
    for (const char* leaf : {"leaf1", "leaf2", "leaf3"})
        for (const auto kind : {slow_uplink, cut_uplink}) {
            const Verdict verdict = judged({.nodes = 12, .faults = {{kind, leaf, "rail0", 0.5}}});
            EXPECT_THAT(not_passed(verdict), ElementsAre(fmt::format("fail {} rail0", leaf)));
            EXPECT_THAT(said_in(verdict),
                        ElementsAre(StartsWith(leaf + std::string("'s uplink on rail0"))));
            EXPECT_EQ(verdict.subjects.back().kind(), SubjectKind::network_switch);
            EXPECT_THAT(verdict.exclude, IsEmpty());
        }
}

TEST(FabricBlame, LeavesNeedNotBeOfOneSize) {
    for (std::uint64_t seed = 1; seed <= 5; ++seed)
        for (const char* leaf : {"leaf1", "leaf2", "leaf3"})
            for (const double share : {0.2, 0.5})
                EXPECT_THAT(not_passed(judged({.leaf_size = 3,
                                               .seed = seed,
                                               .faults = {{slow_uplink, leaf, "rail0", share}}})),
                            ElementsAre(fmt::format("fail {} rail0", leaf)))
                    << seed << ' ' << share;
}

TEST(FabricBlame, OfTwoLeavesBothAreNamed) {
    const Verdict verdict = judged({.faults = {{slow_uplink, "leaf2", "rail0", 0.5}}});
    EXPECT_THAT(not_passed(verdict), ElementsAre("fail leaf1 rail0", "fail leaf2 rail0"));
    EXPECT_THAT(made_up::notes_of(verdict), testing::Not(Contains(StartsWith("oversubscribed"))));
    EXPECT_THAT(said_in(verdict), Contains(StartsWith("leaf1's or leaf2's uplink on rail0")));
}

TEST(FabricBlame, AnUplinkThatOtherJobsMayLoadOnlyWarns) {
    EXPECT_THAT(not_passed(judged({.nodes = 12,
                                   .holds_leaves = false,
                                   .faults = {{slow_uplink, "leaf2", "rail0", 0.5}}})),
                ElementsAre("warn leaf2 rail0"));
}

TEST(FabricBlame, OversubscriptionIsReportedAndFailsOnlyALimit) {
    const FabricSpec spec{.nodes = 12, .rails = 1, .oversubscription = 2, .noise = 0};
    const Verdict verdict = judged(spec, "limits: [{metric: fabric.bandwidth, min: 20}]");
    EXPECT_THAT(not_passed(verdict), IsEmpty());
    EXPECT_THAT(made_up::notes_of(verdict), Contains(StartsWith("oversubscribed by 2.0 to 1")));
    EXPECT_THAT(not_passed(judged(spec, "limits: [{metric: fabric.bandwidth, min: 40}]")),
                ElementsAre("fail leaf1 rail0", "fail leaf2 rail0", "fail leaf3 rail0"));
    EXPECT_THAT(
        not_passed(judged(spec, "limits: [{model: port *, metric: fabric.bandwidth, min: 40}]")),
        IsEmpty());
}

TEST(FabricBlame, TwoFaultsAtOnceAreBothNamed) {
    const Verdict verdict =
        judged({.nodes = 12,
                .faults = {{slow_cable, "n6", "rail0"}, {slow_uplink, "leaf2", "rail0", 0.5}}});
    EXPECT_THAT(not_passed(verdict), ElementsAre("fail n6 rail0", "fail leaf2 rail0"));
}

TEST(FabricBlame, ALimitOrABaselineFailsPortsThatAreAllAlike) {
    const std::vector<NodeReport> good = fabric_runs({{.nodes = 4, .rails = 1}});
    const std::vector<NodeReport> slow = fabric_runs({{.nodes = 4, .rails = 1, .gbit_s = 300}});
    const Baseline baseline = made_up::baseline_from(good);
    EXPECT_EQ(made_up::verdict_on(good, "", baseline).grade, Grade::pass);
    EXPECT_EQ(made_up::verdict_on(slow, "", baseline).exclude.size(), 4U);
    for (const char* limit : {"bandwidth, min: 40", "bandwidth, max: 30", "latency, max: 1"})
        EXPECT_EQ(made_up::verdict_on(slow, fmt::format("limits: [{{metric: fabric.{}}}]", limit))
                      .exclude.size(),
                  4U)
            << limit;
}

TEST(FabricBlame, ARetestClearsAMendedCableAndNoOther) {
    for (const auto kind : {slow_cable, cut_cable}) {
        const FabricSpec first{.faults = {{kind, "n3", "rail1"}}};
        const Verdict mended = retested(first, {.only = {"n3", "n7"}});
        EXPECT_THAT(not_passed(mended), IsEmpty());
        EXPECT_THAT(said_in(mended),
                    ElementsAre(AllOf(StartsWith("n3's cable"), HasSubstr("earlier"))));
        EXPECT_THAT(not_passed(retested(first, {.only = {"n2", "n4"}})),
                    ElementsAre("fail n3 rail1"));
        EXPECT_THAT(not_passed(retested(first, {.faults = first.faults, .only = {"n3", "n4"}})),
                    ElementsAre("fail n3 rail1"));
        EXPECT_THAT(not_passed(retested({}, first)), ElementsAre("fail n3 rail1"));
    }
}

TEST(FabricBlame, ARetestWithOtherSettingsClearsNothing) {
    std::vector<NodeReport> reports = fabric_runs({{.faults = {{slow_cable, "n3", "rail1"}}}, {}});
    for (std::size_t i = 8; i < reports.size(); ++i) reports[i].run.suite.technique.repeats = 1;
    EXPECT_THAT(not_passed(made_up::verdict_on(reports)), ElementsAre("fail n3 rail1"));
}

TEST(FabricBlame, OnlyAFullLoadClearsAnUplink) {
    const FabricSpec first{.nodes = 12, .faults = {{slow_uplink, "leaf2", "rail0", 0.5}}};
    EXPECT_THAT(not_passed(retested(first, {.nodes = 12, .only = {"n1", "n2", "n5", "n6"}})),
                ElementsAre("fail leaf2 rail0"));
    const Verdict mended = retested(first, {.nodes = 8});
    EXPECT_THAT(not_passed(mended), IsEmpty());
    EXPECT_THAT(said_in(mended), ElementsAre(StartsWith("leaf2's uplink on rail0 now reaches")));
}

TEST(FabricBlame, ARetestAcrossAFailedUplinkBlamesNoCableThatHasPassed) {
    for (const auto kind : {slow_uplink, cut_uplink}) {
        const FabricSpec first{.nodes = 12, .faults = {{kind, "leaf2", "rail0", 0.15}}};
        const Verdict verdict =
            retested(first, {.nodes = 12, .faults = first.faults, .only = {"n1", "n5"}});
        EXPECT_THAT(not_passed(verdict), ElementsAre("fail leaf2 rail0")) << name_of(kind);
        EXPECT_THAT(verdict.exclude, IsEmpty());
    }
}

TEST(FabricBlame, ABreakIsMissedUntilBothPortsHaveWorkedAgain) {
    const FabricSpec cut{.faults = {{cut_cable, "n3", "rail1"}}};
    EXPECT_EQ(made_up::fleet_of(fabric_runs({cut})).missing.exit_status(), ExitStatus::incomplete);
    EXPECT_THAT(made_up::fleet_of(fabric_runs({cut, {.only = {"n3", "n7"}}})).missing.gaps,
                IsEmpty());
}

TEST(FabricBlame, TransfersFromGpuMemoryAreOwedOnlyBesideLikeGpus) {
    const auto misses_links = [](const std::string& model_of_n3) {
        std::vector<NodeReport> reports = fabric_runs({{.nodes = 12}});
        for (NodeReport& report : reports) {
            const std::string& node = report.node.name;
            if (const std::string model = node == "n3" ? model_of_n3 : "V100"; !model.empty())
                report.devices.push_back({.id = node + "-gpu", .model = model});
            const std::vector<Result> from_host = report.results;
            for (Result row : from_host) {
                row.params = "memory=device";
                if (node == "n3" || row.subject.peer_node == "n3")
                    set_failure(row, Status::unsupported, "made up");
                report.results.push_back(std::move(row));
            }
        }
        return std::ranges::count(made_up::fleet_of(reports).missing.gaps,
                                  fleet::Absence::Kind::links, &fleet::Absence::kind) > 0;
    };
    EXPECT_TRUE(misses_links("V100"));
    EXPECT_FALSE(misses_links("K20"));
    EXPECT_FALSE(misses_links(""));
}

TEST(FabricBlame, TransfersFromGpuMemoryAreJudgedOnlyBesideLikeGpus) {
    const auto grade_of_n3 = [](const std::string& its_model) {
        std::vector<NodeReport> reports = fabric_runs({{.nodes = 12, .rails = 1}});
        for (NodeReport& report : reports) {
            const std::string& node = report.node.name;
            report.devices.push_back(
                {.id = node + "-gpu", .model = node == "n3" ? its_model : "V100"});
            const std::vector<Result> from_host = report.results;
            for (Result row : from_host) {
                row.params = "memory=device";
                if (row.unit == "GB/s" && (node == "n3" || row.subject.peer_node == "n3"))
                    set_samples(row, {row.value() / 4});
                report.results.push_back(std::move(row));
            }
        }
        const Verdict verdict = made_up::verdict_on(reports);
        const auto is_its_port = [](const SubjectVerdict& own) {
            return own.node == "n3" && own.kind() == SubjectKind::port;
        };
        return std::ranges::find_if(verdict.subjects, is_its_port)->grade;
    };
    EXPECT_EQ(grade_of_n3("V100"), Grade::fail);
    EXPECT_EQ(grade_of_n3("K20"), Grade::pass);
}

TEST(FabricBlame, RandomFaultsAreNamedExactly) {
    for (std::uint64_t seed = 1; seed <= 3; ++seed) {
        FabricSpec spec{.nodes = 100, .rails = 4, .leaf_size = 8, .seed = seed};
        const std::set<std::string> sick = made_up::add_random_faults(spec, 10);
        EXPECT_EQ(made_up::blamed_in(judged(spec)), sick) << seed;
    }
}

}  // namespace
}  // namespace shakedown::verdict
