#include "orchestrator/output/html/page.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <functional>

#include "orchestrator/output/html/sections/sections.hpp"
#include "orchestrator/store/run_folder.hpp"
#include "orchestrator/text/format.hpp"
#include "tests/support/generated_fabric.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/support/write_fleet.hpp"

namespace shakedown::html {
namespace {

using support::FaultKind;
using support::GpuModel;
using testing::HasSubstr;
using testing::Not;

/// The page of a generated fleet whose reports were changed by `edit`.
std::string page_of(
    const support::FleetPlan& plan,
    const std::function<void(NodeReport&)>& edit = [](NodeReport&) {}) {
    const support::TempFolder folder;
    const support::GeneratedFleet fleet(plan);
    const auto run = store::RunFolder::create(folder / "run", fleet.manifest());
    for (std::size_t node = 0; node < fleet.size(); ++node) {
        if (fleet.is_missing(node)) continue;
        NodeReport report = fleet.report(node);
        edit(report);
        run.write_report(report);
    }
    const std::string page = report_page({.runs = {run.path()}});
    const std::size_t body = page.find("<body>");
    return page.substr(body, page.find("<script>") - body);
}

support::FleetPlan lean_plan(std::size_t nodes, std::size_t gpus) {
    return {.nodes = {support::nodes_of(nodes, gpus, GpuModel::v100)},
            .detail = support::Detail::lean,
            .backends = {"cuda"}};
}

std::size_t occurrences(const std::string& text, std::string_view piece) {
    std::size_t count = 0;
    for (auto at = text.find(piece); at != std::string::npos; at = text.find(piece, at + 1))
        ++count;
    return count;
}

void add_headline(NodeReport& report, const std::string& params, std::vector<double> samples) {
    const Metric& metric = report.metrics.back();
    Result result{.device = report.devices.front().id,
                  .backend = "cuda",
                  .task = metric.name,
                  .metric = metric.name,
                  .params = params,
                  .unit = metric.unit,
                  .headline = true};
    set_samples(result, std::move(samples));
    report.results.push_back(result);
}

TEST(Page, AnUnknownBenchmarkGetsACurveWithItsMarks) {
    const std::string page = page_of(lean_plan(1, 1), [](NodeReport& report) {
        report.metrics.push_back({.name = "wool.knot", .unit = "ply"});
        add_headline(report, "knot=first", {20});
        report.metrics.push_back({.name = "wool.spin",
                                  .title = "Spinning",
                                  .unit = "m/s",
                                  .axis = "ply",
                                  .log_axis = true,
                                  .marks = "wool.knot"});
        for (const int ply : {1, 8, 64})
            add_headline(report, "ply=" + std::to_string(ply), {ply * 1.5});
    });
    EXPECT_THAT(page, HasSubstr(R"(aria-label="Spinning by ply")"));
    EXPECT_THAT(page, HasSubstr("ply, log scale"));
    EXPECT_THAT(page, HasSubstr("ply 8: 12.0 m/s"));
    EXPECT_THAT(page, HasSubstr(">first 20.0 ply</text>"));
}

TEST(Page, TheOrderOfAnUnknownBenchmarksSamplesChoosesItsChart) {
    const auto page_with = [](SampleOrder order) {
        return page_of(lean_plan(1, 1), [&](NodeReport& report) {
            report.devices.front().facts[device_fact::sm_count] = "3";
            report.metrics.push_back(
                {.name = "wool", .title = "Wool", .unit = "m", .order = order});
            add_headline(report, "", {4, 5, 90});
        });
    };
    EXPECT_THAT(page_with(SampleOrder::distribution), HasSubstr("max <b>90.0</b> m"));
    EXPECT_THAT(page_with(SampleOrder::series), HasSubstr("Wool over time"));
    EXPECT_THAT(page_with(SampleOrder::by_unit), HasSubstr("SM 2: 90.0 m"));
    EXPECT_THAT(page_with(SampleOrder::repeats), HasSubstr(R"(<td class="n">5.00 m</td>)"));
}

TEST(Page, HeadlineChartsStandOpenAndTheRestAreFolded) {
    const std::string page = page_of({.nodes = {support::nodes_of(1, 1, GpuModel::h100)}});
    const std::size_t first_fold = page.find("<details");
    for (const char* open : {">latency.global ·", ">launch.roundtrip ·", "Temperature under load"})
        EXPECT_LT(page.find(open), first_fold) << open;
    EXPECT_THAT(page.substr(first_fold), HasSubstr(">latency.global.cycles ·"));
    EXPECT_THAT(page, HasSubstr("Speed was not judged"));
}

TEST(Page, OnlyFailedDevicesGetASheet) {
    support::FleetPlan plan = lean_plan(4, 4);
    plan.faults = {{.kind = FaultKind::slow, .node = 1, .gpu = 2},
                   {.kind = FaultKind::timeout, .node = 2},
                   {.kind = FaultKind::missing_node, .node = 3}};
    const std::string page = page_of(plan);
    ASSERT_EQ(occurrences(page, "<article"), 1U);
    EXPECT_THAT(page.substr(page.find("<article")),
                HasSubstr(support::GeneratedFleet(plan).device_id(1, 2)));
    const std::string first_screen = page.substr(0, page.find("<section"));
    for (const char* node : {"gpu02", "gpu03", "gpu04"}) EXPECT_THAT(first_screen, HasSubstr(node));
}

TEST(Page, CountsEachMissingGpuInTheTilesAndTheMap) {
    support::FleetPlan plan = lean_plan(4, 4);
    plan.faults = {{FaultKind::missing_node, 1}, {FaultKind::missing_gpu, 2}};
    const std::string page = page_of(plan);
    EXPECT_THAT(page, HasSubstr("<dt>missing</dt><dd>5</dd>"));
    EXPECT_EQ(occurrences(page, "5 of 16 are missing"), 2U);
    EXPECT_EQ(occurrences(page, R"(<i class="incomplete missing")"), 5U);
}

TEST(Page, ListsACauseThatANodesGpusShareOnce) {
    support::FleetPlan plan = lean_plan(1, 8);
    for (std::size_t gpu = 0; gpu < 8; ++gpu) plan.faults.push_back({FaultKind::ecc, 0, gpu});
    const std::string page = page_of(plan);
    EXPECT_EQ(occurrences(page.substr(0, page.find("<section")), "Failing memory"), 1U);
    EXPECT_THAT(page, HasSubstr(">all 8 GPUs</a>"));
    EXPECT_EQ(occurrences(page, "<article"), 8U);
}

TEST(Page, ARetestHidesNothingOnASheet) {
    const support::TempFolder folder;
    support::FleetPlan plan = lean_plan(1, 1);
    plan.faults = {{FaultKind::ecc}, {FaultKind::hot}};
    support::write_fleet(plan, folder / "first");
    plan.faults.clear();  // and its counters read 0 again, as after a reset
    plan.run = 1;
    support::write_fleet(plan, folder / "second");
    const std::string page = report_page({.runs = {folder / "first", folder / "second"}});
    const std::string sheet = page.substr(page.find("<article"));
    EXPECT_THAT(sheet, HasSubstr("▲ 2"));
    EXPECT_THAT(sheet, testing::ContainsRegex(R"(Thermal slowdown</td><td class="n">[1-9])"));
}

TEST(Page, ASheetNamesTheRunInWhichItsGpuOverheated) {
    const support::TempFolder folder;
    support::FleetPlan plan = lean_plan(1, 1);
    std::vector<std::string> folders;
    RunInfo hot;
    for (plan.run = 0; plan.run < 4; ++plan.run) {
        plan.faults.assign(plan.run == 1 ? 1 : 0, {FaultKind::hot});
        if (plan.run == 1) hot = support::GeneratedFleet(plan).manifest().run;
        support::write_fleet(plan, folders.emplace_back(folder / std::to_string(plan.run)));
    }
    const std::string page = sheets_page({.runs = folders}, {"gpu01"});
    EXPECT_THAT(page, HasSubstr("in run " + hot.id + " of " + text::date(hot.started)));
    EXPECT_THAT(page, HasSubstr("Run " + hot.id + " · " + text::date_and_time(hot.started)));
    EXPECT_THAT(page, Not(HasSubstr(support::GeneratedFleet(plan).manifest().run.id)));
}

TEST(Page, IncorrectResultsLeadASheetWhichNamesEachSmAndUnit) {
    support::FleetPlan plan = lean_plan(4, 1);
    plan.faults = {{FaultKind::wrong_answer},
                   {FaultKind::ecc},
                   {FaultKind::xid},
                   {FaultKind::narrow_link},
                   {FaultKind::hot}};
    std::string where;
    for (int sm = 10; sm < 20; ++sm)
        where += "SM " + std::to_string(sm) + " differs from the others in tensor-bf16; ";
    const std::string page = page_of(plan, [&](NodeReport& report) {
        if (report.node.name != "gpu01") return;
        report.metrics.push_back({.name = "wool.errors", .unit = "count"});
        add_headline(report, "", {1});
        set_failure(report.results.back(), Status::wrong_answer, where);
    });
    const std::string sheet = page.substr(page.find("<article"));
    EXPECT_THAT(sheet, HasSubstr(where));
    const std::size_t first_row = sheet.find("<tbody>");
    EXPECT_LT(sheet.find("incorrect results", first_row), sheet.find("</tr>", first_row));
    EXPECT_THAT(sheet, HasSubstr("x4 (capable of x16)"));
    EXPECT_THAT(sheet, HasSubstr("Also found: overheating"));
}

TEST(Page, EachKindOfPartHasASheetThatTellsOfNoOther) {
    const support::TempFolder folder;
    const support::FleetPlan plan = lean_plan(3, 3);
    support::write_fleet(plan, folder / "run");
    verdict::Assessment assessment = verdict::assess({.runs = {folder / "run"}});
    const auto id = [&](std::size_t gpu) {
        return support::GeneratedFleet(plan).device_id(1, gpu);
    };
    const auto fail = [&](const std::string& node, const std::string& device, Subject subject) {
        assessment.verdict.subjects.push_back({.node = node,
                                               .device = device,
                                               .subject = std::move(subject),
                                               .grade = Grade::fail,
                                               .findings = {{.rule = verdict::rule::peers,
                                                             .against = verdict::Against::peers,
                                                             .value = 5,
                                                             .reference = 50,
                                                             .detail = verdict::OffReference{},
                                                             .cause = {"link_or_end", false}}}});
    };
    fail("gpu01", "", {});
    fail("gpu02", id(0), {.peer_node = "gpu02", .peer = id(2)});
    fail("gpu03", "", {.port = "rail1"});
    const PageData page(assessment);
    const auto sheet = [&](const char* name) { return named_sheets(page, {name}).source(); };
    using testing::AllOf;
    EXPECT_THAT(sheet("gpu01"), AllOf(HasSubstr("<dt>CPU</dt>"), Not(HasSubstr("gpu02"))));
    EXPECT_THAT(
        sheet("gpu02"),
        AllOf(HasSubstr(id(0)), HasSubstr(id(2)), Not(HasSubstr(id(1))),
              HasSubstr(std::string(fact(page.fleet.devices[5].facts, device_fact::serial)))));
    EXPECT_THAT(sheet("gpu03 rail1"), AllOf(HasSubstr("<dd>rail1</dd>"), Not(HasSubstr("gpu01"))));
    EXPECT_THROW(sheet("gpu04"), InputError);
    EXPECT_EQ(occurrences(evidence_section(page, 100'000).body.source(), "<article"), 3U);
}

TEST(Page, ACableAndAnUplinkHaveSheetsThatSayWhereTheyAre) {
    using enum support::FabricFault::Kind;
    const support::GeneratedFabric fabric =
        support::generate_fabric({.nodes = 16,
                                  .faults = {{slow_cable, "n3", "rail1"},
                                             {slow_uplink, "leaf2", "rail0", 0.5},
                                             {slow_cable, "n14", ""}}});
    const support::TempFolder folder;
    const auto run = store::RunFolder::create(folder / "run", fabric.manifest);
    for (const NodeReport& report : fabric.reports) run.write_report(report);
    const auto sheet = [&](const char* name) {
        return sheets_page({.runs = {run.path()}}, {name});
    };
    using testing::AllOf;
    EXPECT_THAT(sheet("n3"), AllOf(HasSubstr("cable on rail1"), HasSubstr("<dd>400 Gbit/s</dd>"),
                                   HasSubstr("<dd>spine.leaf1</dd>"), HasSubstr("Symbol error")));
    const verdict::Assessment assessment = verdict::assess({.runs = {run.path()}});
    const auto cable =
        std::ranges::find(assessment.verdict.subjects, Grade::fail, &SubjectVerdict::grade);
    EXPECT_EQ(occurrences(sheet("n3"), text::quantity(cable->findings.at(0).value, "GB/s")), 2U);
    EXPECT_THAT(sheet("n14"),
                AllOf(HasSubstr("<small>rail0 · UCX"), HasSubstr("<small>rail1 · UCX")));
    EXPECT_GE(occurrences(links_section(PageData(assessment)).body.source(), ">n14</a></li>"), 2U);
    EXPECT_THAT(sheet("leaf2 rail0"),
                AllOf(HasSubstr("uplink on rail0"), HasSubstr("<dd>n[5-8]</dd>")));
}

TEST(Page, AWaivedFaultIsCalledThat) {
    const support::TempFolder folder;
    support::FleetPlan plan = lean_plan(4, 1);
    plan.faults = {{FaultKind::narrow_link}};
    support::write_fleet(plan, folder / "run");
    std::ofstream(folder / "rules.yaml")
        << "waivers: [{nodes: gpu01, rule: pcie_width, reason: a riser, until: 2099-01-01}]";
    EXPECT_THAT(report_page({.runs = {folder / "run"}, .rules = folder / "rules.yaml"}),
                HasSubstr("<b>Waived: a narrow PCIe link</b>"));
}

TEST(Page, NodesPortsAndGroupsHaveTilesChartsAndRows) {
    const std::string page = page_of(lean_plan(4, 1), [](NodeReport& report) {
        const auto add = [&](const char* metric, Subject subject, double value) {
            report.metrics.push_back({.name = metric, .unit = "t", .better = Better::higher});
            add_headline(report, "", {value});
            report.results.back().device.clear();
            report.results.back().subject = std::move(subject);
        };
        add("site.stream.triad", {}, 777);
        add("wool.rate", {.port = "rail1"}, 55);
        if (report.node.name != "gpu01") return;
        add("wool.speed", {.port = "rail0"}, 66);
        add("site.hpl.rmax", {.members = "gpu[01-04]"}, 888);
    });
    const auto section = [&](const std::string& id) {
        const std::size_t start = page.find("<section id=\"" + id);
        return page.substr(start, page.find("</section>", start) - start);
    };
    using testing::AllOf;
    for (const char* id : {"headlines", "charts"})
        EXPECT_THAT(section(id), AllOf(HasSubstr(">777<"), HasSubstr(">888<"), HasSubstr(">55.0<"),
                                       HasSubstr("group of 4 nodes")));
    EXPECT_EQ(occurrences(section("inventory"), "<td>port rail1</td>"), 4U);
    EXPECT_EQ(occurrences(section("map"), "<a "), 4U + 5U);
    EXPECT_EQ(occurrences(section("map"), "<i></i><a "), 3U);  // rail1 keeps its place
}

TEST(Page, ASheetSetsTheHottestBenchmarksReadingsAgainstTheModels) {
    support::FleetPlan plan = lean_plan(3, 1);
    plan.faults = {{FaultKind::xid}};
    const std::string page = page_of(plan, [](NodeReport& report) {
        const bool sick = report.node.name == "gpu01";
        report.measurements.front().conditions.readings = {
            {.sm_clock_mhz = 1530, .temperature_c = 40}};
        report.measurements.back().conditions.readings = {
            {.sm_clock_mhz = sick ? 900.0 : 1500.0, .temperature_c = sick ? 91.0 : 60.0}};
    });
    EXPECT_THAT(page, HasSubstr(R"(91 °C</td><td class="n">60 °C)"));
    EXPECT_THAT(page, HasSubstr(R"(900 MHz</td><td class="n">1,500 MHz)"));
}

TEST(Page, BlamesNoDeviceForTheLaunchCostOfAnOlderHost) {
    support::FleetPlan plan = lean_plan(6, 1);
    plan.detail = support::Detail::summaries;
    plan.nodes.push_back({1, {GpuModel::k20, GpuModel::v100}});  // its V100 warns of the driver
    const std::string page = page_of(plan);
    EXPECT_THAT(page, HasSubstr("badge warn"));
    EXPECT_EQ(occurrences(page, R"(<g class="alarm)"), 0U);
}

TEST(Page, TheMapPutsNoSoundFigureBesideTheSignOfAFault) {
    support::FleetPlan plan = lean_plan(4, 1);
    plan.faults = {{FaultKind::ecc}, {FaultKind::slow, 1}};
    plan.spread = 0;
    const std::string page = page_of(plan);
    EXPECT_THAT(page, testing::ContainsRegex(R"(href="#d0" title="[^"]*"></a>)"));
    EXPECT_THAT(page, testing::ContainsRegex(R"(href="#d1" title="[^"]*">−[0-9]+%</a>)"));
}

TEST(Page, TheMapShadesNoDeviceOfAGroupTooSmallToJudge) {
    const std::string page = page_of(lean_plan(2, 1));
    EXPECT_EQ(occurrences(page, R"(<a class="unjudged")"), 2U);
}

TEST(Page, ARunWithoutReportsIsIncomplete) {
    support::FleetPlan plan = lean_plan(1, 1);
    plan.faults = {{.kind = FaultKind::missing_node}};
    EXPECT_THAT(page_of(plan), HasSubstr("<h2><b>Incomplete</b>"));
}

TEST(Page, LabelsWhatWasNotMeasuredOnAGpu) {
    EXPECT_THAT(page_of(lean_plan(1, 1)),
                testing::AllOf(HasSubstr("Generated data"), Not(HasSubstr("CPU device"))));
    const auto as_cpu = [](NodeReport& report) { report.devices.front().type = DeviceType::cpu; };
    EXPECT_THAT(page_of(lean_plan(1, 1), as_cpu), HasSubstr("CPU device, not a GPU"));
}

TEST(Page, SaysOnTheFirstScreenThatOnlyPartOfTheSuiteRan) {
    const support::TempFolder folder;
    NodeReport report = support::GeneratedFleet(lean_plan(1, 1)).report(0);
    report.run.suite.only = {"latency"};
    store::RunFolder::create(folder / "run", {report.run, {report.node}}).write_report(report);
    const std::string page = report_page({.runs = {folder / "run"}});
    EXPECT_THAT(page.substr(0, page.find("<section")),
                testing::AllOf(HasSubstr("full suite, only latency"), HasSubstr("Only part")));
}

TEST(Page, NamesTheMethodsWhereModelsDifferInThem) {
    support::FleetPlan plan = lean_plan(1, 1);
    plan.nodes.push_back(support::nodes_of(1, 1, GpuModel::h100));
    const std::string page = page_of(plan, [](NodeReport& report) {
        if (report.node.name == "gpu02")
            for (Result& result : report.results) result.method = "other/2";
    });
    EXPECT_THAT(page, HasSubstr("measured differently"));
    EXPECT_THAT(page, Not(HasSubstr("× better")));
}

TEST(Page, NoTextOfAReportBecomesMarkup) {
    support::FleetPlan plan{.nodes = {support::nodes_of(1, 2, GpuModel::k20)},
                            .backends = {"cuda"}};
    plan.faults = {{.kind = FaultKind::wrong_answer}, {.kind = FaultKind::xid}};
    const std::string page = page_of(plan, [](NodeReport& report) {
        const std::string odd = R"("><blink>)";
        for (DeviceRecord& device : report.devices) {
            device.model += odd;
            for (auto& [name, value] : device.facts) value += odd;
            device.counters.push_back({odd, 1, 2});
        }
        report.host[odd] = odd;
        for (Metric& metric : report.metrics) metric.title += odd;
        for (Result& result : report.results)
            for (std::string* text : {&result.params, &result.unit, &result.reason, &result.method})
                *text += " z=" + odd;
    });
    EXPECT_THAT(page, HasSubstr("&quot;&gt;&lt;blink&gt;"));
    EXPECT_EQ(occurrences(page, "<blink"), 0U);
}

TEST(Page, AFindingQuotesAModelAsItWasTyped) {
    const support::TempFolder folder;
    support::write_fleet(lean_plan(1, 1), folder / "run");
    folder.write("rules.yaml", "inventory: [{model: Lab 3 us east, nodes: gpu01}]");
    const std::string page =
        report_page({.runs = {folder / "run"}, .rules = folder / "rules.yaml"});
    EXPECT_THAT(page.substr(page.find("<article")), HasSubstr("Lab 3 us east"));
    EXPECT_EQ(occurrences(page, "µs east"), 0U);
}

TEST(Page, WhereNotAllSheetsFitARareCauseStillHasOne) {
    support::FleetPlan plan = lean_plan(12, 1);
    for (std::size_t node = 0; node < 12; ++node) plan.faults.push_back({FaultKind::ecc, node});
    plan.faults.back().kind = FaultKind::xid;
    const support::TempFolder folder;
    support::write_fleet(plan, folder / "run");
    const verdict::Assessment assessment = verdict::assess({.runs = {folder / "run"}});
    const Section evidence = evidence_section(PageData(assessment), 25'000);
    EXPECT_LE(evidence.body.source().size(), 25'100U);
    EXPECT_THAT(evidence.lead, HasSubstr("of the 12 failed parts"));
    EXPECT_THAT(evidence.body.source(), HasSubstr("Xid 79"));
}

}  // namespace
}  // namespace shakedown::html
