#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "orchestrator/compare/comparison.hpp"
#include "orchestrator/compare/history.hpp"
#include "orchestrator/output/formats.hpp"
#include "orchestrator/output/next_steps.hpp"
#include "tests/fabric/judged_fabric.hpp"

namespace shakedown::output {
namespace {

using made_up::fabric_runs;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using enum support::FabricFault::Kind;

verdict::Assessment assessed(const support::FabricSpec& spec) {
    verdict::Assessment made{.fleet = made_up::fleet_of(fabric_runs({spec})),
                             .rules = verdict::default_rules()};
    made.verdict = judge(made.fleet, made.rules);
    return made;
}

TEST(FabricOutput, EveryFormatNamesTheCableAndTheUplink) {
    const verdict::Assessment assessment =
        assessed({.nodes = 12,
                  .faults = {{slow_cable, "n7", "rail1"}, {slow_uplink, "leaf2", "rail0", 0.5}}});
    const auto document = nlohmann::json::parse(to_json(assessment));
    EXPECT_EQ(document["exclude"], "n7");
    EXPECT_EQ(document["subjects"].size(), 25U);
    std::vector<std::string> failed;
    for (const auto& each : document["subjects"])
        if (each["verdict"] != "pass")
            failed.push_back(
                nlohmann::json{each["kind"], each["node"], each["port"], each["switch"]}.dump());
    EXPECT_THAT(failed,
                ElementsAre(R"(["port","n7","rail1",""])", R"(["switch","","rail0","leaf2"])"));

    for (const auto format : {to_text, to_junit, to_csv}) {
        EXPECT_THAT(format(assessment), HasSubstr("s cable on rail1"));
        EXPECT_THAT(format(assessment), HasSubstr("s uplink on rail0"));
    }
    EXPECT_THAT(to_csv(assessment), HasSubstr("\n,,,,,rail0,leaf2,"));
    EXPECT_THAT(to_prometheus(assessment),
                HasSubstr(R"(kind="switch",port="rail0",switch="leaf2")"));
}

TEST(FabricOutput, ARetestBringsHealthyPartnersOfTheSameLeaf) {
    const NextSteps steps =
        next_steps(assessed({.faults = {{slow_cable, "n7", "rail1"}, {cut_cable, "n5", "rail0"}}}));
    EXPECT_THAT(steps.exclude, ElementsAre("--exclude='n[5,7]'"));
    EXPECT_THAT(steps.retest, HasSubstr("--nodes=4 --nodelist='n[5-8]'"));
}

TEST(FabricOutput, PortsAreComparedByWhatTheyReachAlone) {
    std::vector<compare::NamedFleet> runs;
    for (const double gbit_s : {400, 200}) {
        std::vector<NodeReport> reports =
            fabric_runs({{.rails = 1, .gbit_s = gbit_s, .oversubscription = 4, .noise = 0}});
        for (NodeReport& report : reports) report.ports.push_back({"spare"});
        runs.push_back({std::to_string(runs.size()), made_up::fleet_of(reports)});
    }
    const compare::Comparison comparison = compare_groups(runs);
    ASSERT_EQ(comparison.sections.size(), 1U);
    const compare::Row& bandwidth = comparison.sections[0].rows.at(0);
    EXPECT_DOUBLE_EQ(bandwidth.cells[0].median, 48);
    EXPECT_DOUBLE_EQ(bandwidth.cells[1].ratio, 0.5);
}

TEST(FabricOutput, AHistoryTellsOfTheSickPortsAndNotOfTheirPartners) {
    const fleet::Fleet fleet =
        made_up::fleet_of(fabric_runs({{},
                                       {.faults = {{slow_cable, "n3", "rail1"},
                                                   {cut_cable, "n6", "rail0"},
                                                   {port_down, "n1", "rail0"}}}}));
    std::vector<std::string> told;
    for (const compare::History history(fleet);
         const compare::DeviceHistory& port : history.devices) {
        if (port.has_drifted()) told.push_back(port.id + " drifted");
        for (const compare::Change& change : port.changes)
            told.push_back(port.id + " " + change.to);
        for (const std::string& fault : port.rows.back().faults)
            told.push_back(port.id + " " + fault);
        EXPECT_THAT(port.rows.front().faults, IsEmpty());
    }
    EXPECT_THAT(told, ElementsAre("n1 rail0 down", "n3 rail1 drifted", "n6 rail0 timeout"));
}

}  // namespace
}  // namespace shakedown::output
