#include <gmock/gmock.h>

#include "orchestrator/output/html/sections/sections.hpp"
#include "orchestrator/output/link_matrix.hpp"
#include "orchestrator/output/terminal/matrices.hpp"
#include "orchestrator/store/run_folder.hpp"
#include "tests/support/generated_fabric.hpp"
#include "tests/support/printed.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/verdict/made_up.hpp"

namespace shakedown::html {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using LinkFault = support::FabricFault::Kind;

std::string links_in(const std::vector<NodeReport>& reports) {
    const support::TempFolder folder;
    const auto run = store::RunFolder::create(folder / "run", {.run = reports.front().run});
    for (const NodeReport& report : reports) run.write_report(report);
    const verdict::Assessment assessment = verdict::assess({.runs = {run.path()}});
    return links_section(PageData(assessment)).body.source();
}

/// Four GPUs, of which each two have a bridge. `slow` sends at half its rate over PCIe.
NodeReport bridged_node(int number, int slow = -1) {
    NodeReport report = made_up::node({100, 100, 100, 100}, made_up::bandwidth, number);
    const Metric metric{.name = "peer.bandwidth", .unit = "GB/s", .better = Better::higher};
    report.metrics.push_back(metric);
    for (int from = 0; from < 4; ++from)
        for (int to = 0; to < 4; ++to) {
            if (from == to) continue;
            const bool has_bridge = from / 2 == to / 2;
            const double over_pcie = from == slow ? 12 : 24;
            Result& result =
                made_up::add_result(report, from, metric, {has_bridge ? 260 : over_pcie});
            result.params = has_bridge ? "path=nvlink" : "path=pcie";
            result.subject = {.peer_node = report.node.name, .peer = report.devices[to].id};
            report.measurements.pop_back();
        }
    return report;
}

TEST(Matrices, ANodesPathsShareOneAndEachHasItsOwnPeers) {
    NodeReport report = bridged_node(1, 3);
    set_failure(report.results[4], Status::timeout, "no answer");
    const fleet::Fleet fleet = made_up::fleet_of({report});
    const auto print = [&](auto& printer) { output::print_matrices(printer, fleet, {"peer"}, 9); };
    EXPECT_EQ(support::squeezed(support::printed(print)),
              "gpu01 peer.bandwidth (cuda): GB/s, higher is better from \\ to #0 #1 #2 #3 "
              "#0 - timeout 24.0b 24.0b #1 260a - 24.0b 24.0b #2 24.0b 24.0b - 260a "
              "#3 12.0b 12.0b 260a - a: path=nvlink; b: path=pcie ");

    EXPECT_EQ(made_up::grades(made_up::verdict_on({bridged_node(1), bridged_node(2)})), "........");
    EXPECT_EQ(made_up::grades(made_up::verdict_on({bridged_node(1), bridged_node(2, 3)})),
              ".......F");
    EXPECT_THAT(links_in({bridged_node(1)}), Not(HasSubstr("<td class=\"s3\"")));
    EXPECT_THAT(links_in({report}), HasSubstr("<td class=\"s3\" title=\"#3 → #0"));
}

TEST(Matrices, OfManyNodesThoseInTroubleAreShownInFullAndAllInSmall) {
    std::vector<NodeReport> reports;
    for (int node = 1; node <= 30; ++node)
        reports.push_back(bridged_node(node, node == 15 ? 0 : -1));
    const std::string page = links_in(reports);
    EXPECT_LT(page.find("<h4>gpu15</h4>"), page.find("<h4>gpu01</h4>"));
    EXPECT_THAT(page, testing::AllOf(HasSubstr("<h4>gpu01</h4>"), Not(HasSubstr("<h4>gpu02</h4>")),
                                     HasSubstr("</svg>gpu30</div>")));
    EXPECT_LT(page.size(), 30U * 400);
}

TEST(Matrices, ARailIsOrderedByLeafWhateverItsNodesAreCalled) {
    std::vector<NodeReport> reports = support::generate_fabric({.nodes = 4, .rails = 1}).reports;
    for (std::size_t i = 0; i < reports.size(); ++i)
        reports[i].host[host_fact::switches] = i % 2 == 0 ? "spine.leaf10" : "spine.leaf9";
    const fleet::Fleet fleet = made_up::fleet_of(reports);
    const output::LinkMatrix rail = output::link_matrices(fleet).at(0);
    std::vector<std::string> names(rail.ends.size());
    for (std::size_t end = 0; end < names.size(); ++end) names[end] = name_of_end(rail, end, fleet);
    EXPECT_THAT(names, ElementsAre("n2", "n4", "n1", "n3"));
}

TEST(Matrices, ALargeFabricShowsItsFaultsAndNothingOfItsOversubscription) {
    support::FabricSpec spec{.nodes = 80, .rails = 1, .leaf_size = 16, .oversubscription = 2};
    const auto has_slow_cell = [](const std::string& page) {
        return page.find("<path class=\"s2\"") != std::string::npos ||
               page.find("<path class=\"s3\"") != std::string::npos;
    };
    EXPECT_FALSE(has_slow_cell(links_in(generate_fabric(spec).reports)));
    spec.faults = {{LinkFault::slow_cable, "n77", "rail0"}};
    const std::string page = links_in(generate_fabric(spec).reports);
    EXPECT_TRUE(has_slow_cell(page));
    EXPECT_THAT(page, testing::AllOf(HasSubstr("n77 rail0</a>"), HasSubstr(">leaf5</text>")));
    EXPECT_LT(page.size(), 10'000U);
}

}  // namespace
}  // namespace shakedown::html
