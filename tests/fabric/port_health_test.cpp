#include <gmock/gmock.h>

#include "tests/fabric/judged_fabric.hpp"

namespace shakedown::verdict {
namespace {

using made_up::fabric_runs;
using made_up::not_passed;
using made_up::said_in;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Fault = support::FabricFault::Kind;
using Reports = std::vector<NodeReport>;

/// Four nodes, and n3's rail1 is not like the others.
Reports with_fact(const char* name, const char* value) {
    Reports reports = fabric_runs({{.nodes = 4}});
    reports[2].ports[1].facts[name] = value;
    return reports;
}

/// Every port of a rail is at that share of its rate.
Reports all_slow(double share, bool has_rdma = true) {
    support::FabricSpec spec{.nodes = 2, .rails = 1, .has_rdma = has_rdma, .noise = 0};
    spec.faults = {{Fault::slow_cable, "n1", "rail0", share}};
    return fabric_runs({spec});
}

TEST(PortHealth, EachRuleHoldsAPortToItsPeers) {
    for (const auto& [name, value, grade, sentence] :
         {std::array{port_fact::rate_gbit_s, "200", "fail",
                     "the port runs at 200 Gbit/s, and at 400 Gbit/s on its peers"},
          {device_fact::pcie_width, "8", "fail",
           "the adapter's PCIe link runs at x8, and at x16 on its peers"},
          {device_fact::pcie_generation, "4", "fail",
           "the adapter's PCIe link runs at generation 4, and at generation 5 on its peers"},
          {device_fact::max_pcie_width, "32", "warn",
           "the adapter's PCIe link runs at x16, and is capable of x32"},
          {port_fact::firmware, "28.1", "warn",
           "its firmware is 28.1, and 28.39.1002 on its peers"},
          {port_fact::adapter, "MT4123", "warn",
           "its adapter is MT4123, and MT4129 on its peers"}}) {
        const Verdict verdict = made_up::verdict_on(with_fact(name, value));
        EXPECT_THAT(not_passed(verdict), ElementsAre(grade + std::string(" n3 rail1")));
        EXPECT_THAT(said_in(verdict), ElementsAre(sentence));
    }
    EXPECT_EQ(
        made_up::verdict_on(with_fact(port_fact::rate_gbit_s, "200"), "health: {port_rate: off}")
            .grade,
        Grade::pass);
}

TEST(PortHealth, UnlikeNodesAreNoPeers) {
    Reports reports = with_fact(port_fact::rate_gbit_s, "200");
    reports[2].host[host_fact::cpu] = "Another CPU";
    EXPECT_THAT(not_passed(made_up::verdict_on(reports)), IsEmpty());
}

TEST(PortHealth, ASlowPortsOwnFaultIsTheCause) {
    Reports reports = fabric_runs({{.faults = {{Fault::slow_cable, "n3", "rail1", 0.5}}}});
    reports[2].ports[1].facts[device_fact::pcie_width] = "8";
    const Verdict verdict = made_up::verdict_on(reports);
    ASSERT_GE(verdict.subjects[5].findings.size(), 2U);
    for (const Finding& finding : verdict.subjects[5].findings)
        EXPECT_EQ(finding.cause.name, "port_pcie");
}

TEST(PortHealth, APortThatIsDownFailsUnlessItIsASpare) {
    const Verdict verdict =
        made_up::verdict_on(fabric_runs({{.faults = {{Fault::port_down, "n3", "rail1"}}}}));
    EXPECT_THAT(said_in(verdict),
                ElementsAre("n3's port rail1 is down, and up on 7 of 7 nodes like it"));
    EXPECT_THAT(verdict.exclude, ElementsAre("n3"));

    Reports reports = fabric_runs({{.nodes = 3}});
    for (NodeReport& report : reports)
        report.ports.push_back({"spare", {{port_fact::state, "down"}}});
    reports[0].ports.back().facts[port_fact::state] = "up";
    EXPECT_THAT(not_passed(made_up::verdict_on(reports)), IsEmpty());
    for (NodeReport& report : reports) report.run.options[option::ports] = "rail0,rail1,spare";
    EXPECT_THAT(not_passed(made_up::verdict_on(reports)),
                ElementsAre("fail n2 spare", "fail n3 spare"));
}

TEST(PortHealth, APortThatGoesDownCostsItsOnlyPartnerNothing) {
    Reports reports =
        fabric_runs({{.nodes = 2, .faults = {{Fault::cut_cable, "n2", "rail0", 0, 2}}}});
    reports[1].ports[0].facts[port_fact::state] = "down";
    EXPECT_THAT(not_passed(made_up::verdict_on(reports)), ElementsAre("fail n2 rail0"));
}

TEST(PortHealth, APortThatIsAbsentOrPassedOverIsIncomplete) {
    Reports reports = fabric_runs({{.faults = {{Fault::port_down, "n3", "rail1"}}}});
    reports[2].ports[1] = reports[1].ports[1];
    EXPECT_THAT(not_passed(made_up::verdict_on(reports)), ElementsAre("incomplete n3 rail1"));
    reports[2].ports[1].name = "renamed";
    EXPECT_THAT(made_up::verdict_on(reports).missing, IsEmpty());
    reports[2].ports.pop_back();
    EXPECT_THAT(made_up::missing_in(made_up::verdict_on(reports)),
                ElementsAre("n3: no port rail1 was found, where most nodes like it have one"));
}

TEST(PortHealth, TheInventoryCountsThePortsThatAreUp) {
    const Reports reports = fabric_runs({{.nodes = 2}});
    EXPECT_EQ(made_up::verdict_on(reports, "inventory: [{ports: 2}]").grade, Grade::pass);
    EXPECT_THAT(
        made_up::missing_in(made_up::verdict_on(reports, "inventory: [{nodes: n2, ports: 3}]")),
        ElementsAre("n2: only 2 of 3 ports in the inventory are up (rules.yaml:1)"));
}

TEST(PortHealth, CountersFailByWhatTheyCount) {
    const auto grade_with = [](const Counter& counter) {
        Reports reports = fabric_runs({{.nodes = 2, .rails = 1}});
        reports[0].ports[0].counters = {counter};
        return made_up::verdict_on(reports).subjects[0].grade;
    };
    using namespace port_counter;
    for (const char* fatal : {link_downed, buffer_overruns, link_integrity}) {
        EXPECT_EQ(grade_with({fatal, 3, 4}), Grade::fail);
        EXPECT_EQ(grade_with({fatal, 3, 3}), Grade::pass);
    }
    EXPECT_EQ(grade_with({symbol_errors, 0, 120}), Grade::warn);
    EXPECT_EQ(grade_with({symbol_errors, 0, 121}), Grade::fail);
}

TEST(PortHealth, OnlyAnotherJobClearsACounter) {
    Reports reports = fabric_runs({{.nodes = 2}, {.nodes = 2}});
    reports[0].ports[0].counters = {{port_counter::link_downed, 0, 2}};
    EXPECT_THAT(not_passed(made_up::verdict_on(reports)), IsEmpty());
    for (NodeReport& report : reports) report.run.job_id = "77";
    EXPECT_THAT(said_in(made_up::verdict_on(reports)),
                ElementsAre("2 new link drops during the run (from 0 to 2)"));
    EXPECT_THAT(not_passed(made_up::verdict_on(reports)), ElementsAre("fail n1 rail0"));
}

TEST(PortHealth, AnRdmaPortsRateIsALimitWithoutPeers) {
    EXPECT_THAT(not_passed(made_up::verdict_on(all_slow(0.8))), IsEmpty());
    EXPECT_THAT(not_passed(made_up::verdict_on(all_slow(0.74))),
                ElementsAre("warn n1 rail0", "warn n2 rail0"));
    const Verdict verdict = made_up::verdict_on(all_slow(0.5));
    EXPECT_THAT(not_passed(verdict), ElementsAre("fail n1 rail0", "fail n2 rail0"));
    EXPECT_THAT(said_in(verdict), Contains(HasSubstr("48% of the 50.0 GB/s that its rate")));

    Reports older_slots = all_slow(0.5);
    for (NodeReport& report : older_slots)
        report.ports[0].facts[device_fact::pcie_generation] = "4";
    EXPECT_THAT(not_passed(made_up::verdict_on(older_slots)), IsEmpty());
}

TEST(PortHealth, OverTcpTheRateIsOnlyANote) {
    const Verdict verdict = made_up::verdict_on(all_slow(0.5, false));
    EXPECT_THAT(not_passed(verdict), IsEmpty());
    EXPECT_THAT(made_up::notes_of(verdict), Contains(HasSubstr("over TCP the ports reach 48%")));
}

}  // namespace
}  // namespace shakedown::verdict
