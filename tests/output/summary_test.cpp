#include <gmock/gmock.h>

#include "orchestrator/fleet/load.hpp"
#include "orchestrator/output/terminal/details.hpp"
#include "orchestrator/output/terminal/run_summary.hpp"
#include "tests/support/generated_fleet.hpp"
#include "tests/support/printed.hpp"

namespace shakedown::output {
namespace {

using namespace text;

using support::FaultKind;
using support::GpuModel;
using testing::HasSubstr;
using testing::Not;

struct Shown {
    ExitStatus status;
    std::string words;
};

fleet::Fleet fleet_from(const std::vector<NodeReport>& reports) {
    fleet::FleetBuilder builder;
    for (const NodeReport& report : reports) builder.add(report);
    return std::move(builder).finish();
}

Shown shown(const std::vector<NodeReport>& reports) {
    ExitStatus status{};
    const std::string text = support::printed(
        [&](Printer& printer) { status = print_summary(printer, fleet_from(reports)); });
    EXPECT_LE(support::widest_line(text), line_width);
    return {status, support::squeezed(text)};
}

std::vector<NodeReport> reports_of(support::NodeKind nodes,
                                   std::vector<support::Fault> faults = {}) {
    const support::GeneratedFleet fleet({.nodes = {std::move(nodes)},
                                         .faults = std::move(faults),
                                         .detail = support::Detail::lean});
    std::vector<NodeReport> reports;
    reports.reserve(fleet.size());
    for (std::size_t node = 0; node < fleet.size(); ++node) reports.push_back(fleet.report(node));
    return reports;
}

/// One GPU with one figure.
NodeReport small_report() {
    NodeReport report = {.run = {.id = "r1", .suite = {.name = "quick"}},
                         .node = {"n1", 1},
                         .devices = {{.id = "d0", .model = "Model X"}},
                         .metrics = {{"copy.rate", "Copy", "GB/s", Better::higher}}};
    Result& result = report.results.emplace_back(Result{.device = "d0",
                                                        .backend = "cuda",
                                                        .metric = "copy.rate",
                                                        .params = "bytes=1048576",
                                                        .unit = "GB/s",
                                                        .better = Better::higher,
                                                        .timer = "host",
                                                        .method = "copy/1",
                                                        .headline = true});
    set_samples(result, {10, 20, 60});
    return report;
}

TEST(RunSummary, PrintsASmallRunInFull) {
    const fleet::Fleet run = fleet_from({small_report()});
    EXPECT_EQ(support::printed([&](Printer& printer) { print_summary(printer, run); }),
              R"(Run r1 (suite quick, concurrent)

1 x Model X on n1

  node  #  device  PCI address
  n1    0  d0      -

Medians
              cuda
copy.rate (GB/s, higher is better)
  bytes=1MiB  20.0

Complete: 1 device on 1 node. `shakedown check` judges the figures.
)");
    EXPECT_EQ(run.missing.exit_status(), ExitStatus::done);
}

TEST(RunSummary, GivesEachStatusItsExitStatusAndReason) {
    for (const Status status : {Status::unsupported, Status::wrong_answer, Status::error,
                                Status::timeout, Status::crashed, Status::not_run}) {
        NodeReport report = small_report();
        Result other = report.results[0];
        other.params = "bytes=4096";
        set_failure(other, status, "the reason");
        report.results.push_back(other);
        const Shown summary = shown({report});
        EXPECT_EQ(summary.status, exit_status_of(status));
        EXPECT_THAT(summary.words, HasSubstr(std::string(name_of(status)) +
                                             " n1 d0: copy.rate at bytes=4KiB (cuda): the reason"));
    }
}

TEST(RunSummary, NeverCallsNothingComplete) {
    EXPECT_EQ(shown({}).status, ExitStatus::incomplete);
    NodeReport report = small_report();
    set_failure(report.results[0], Status::unsupported, "too old");
    EXPECT_EQ(shown({report}).status, ExitStatus::incomplete);
    EXPECT_THAT(shown({report}).words, HasSubstr("n1 d0: nothing was measured"));
    report.results.clear();
    EXPECT_EQ(shown({report}).status, ExitStatus::incomplete);
    report.devices.clear();
    report.node.gpus.reset();
    EXPECT_EQ(shown({report}).status, ExitStatus::incomplete);
}

TEST(RunSummary, MissesTheUnsupportedFigureThatPeersHave) {
    std::vector<NodeReport> reports(3, small_report());
    for (std::size_t i = 0; i < reports.size(); ++i) {
        reports[i].node.name = "n" + std::to_string(i);
        Result other = reports[i].results[0];
        other.params = "bytes=4096";
        other.judged = true;
        if (i == 1) set_failure(other, Status::unsupported, "no plateau");
        reports[i].results.push_back(other);
    }
    EXPECT_EQ(shown(reports).status, ExitStatus::incomplete);
    EXPECT_THAT(shown(reports).words,
                HasSubstr("n1 d0: copy.rate at bytes=4KiB (cuda), where its peers have a value"));
}

TEST(RunSummary, MissesABusyDeviceExceptInAHealthCheck) {
    NodeReport report = small_report();
    report.devices[0].state = DeviceState::busy;
    set_failure(report.results[0], Status::not_run, "busy");
    EXPECT_EQ(shown({report}).status, ExitStatus::incomplete);
    report.run.options["idle_only"] = "yes";
    EXPECT_EQ(shown({report}).status, ExitStatus::done);
    EXPECT_THAT(shown({report}).words, HasSubstr("n1 d0: left alone"));
}

TEST(RunSummary, LetsAWrongAnswerWinOverAGap) {
    const Shown summary =
        shown(reports_of(support::nodes_of(1, 3, GpuModel::v100),
                         {{FaultKind::wrong_answer}, {FaultKind::missing_gpu, 0, 2}}));
    EXPECT_EQ(summary.status, ExitStatus::failed);
    EXPECT_THAT(summary.words, HasSubstr("op=read wrong "));
    EXPECT_THAT(summary.words, HasSubstr("gpu01: only 2 of 3"));
    EXPECT_THAT(summary.words, HasSubstr("FAILED: 1 of 2 devices returned incorrect results."));
}

TEST(RunSummary, ShowsAFleetByModelAndSaysLikeThingsOnce) {
    auto reports = reports_of(support::nodes_of(10, 2, GpuModel::k20),
                              {{FaultKind::slow, 6, 1, "load", 0.3}, {FaultKind::other_driver, 2}});
    for (NodeReport& report : reports) report.events.push_back({.message = "no NVML"});
    const Shown summary = shown(reports);
    EXPECT_EQ(summary.status, ExitStatus::done);
    EXPECT_THAT(summary.words, HasSubstr("20 x Tesla K20Xm on gpu[01-10]"));
    EXPECT_THAT(summary.words, HasSubstr("-30% gpu07 #1"));
    EXPECT_THAT(summary.words, HasSubstr("Tesla K20Xm through opencl"));
    EXPECT_THAT(summary.words, HasSubstr("or driver 550.54.15"));
    EXPECT_THAT(summary.words, HasSubstr("note gpu[01-10]: no NVML"));
    EXPECT_THAT(
        summary.words,
        HasSubstr("20 devices on gpu[01-10]: latency.level and latency.level.cycles at level=l1"));
    EXPECT_THAT(summary.words, HasSubstr("Generated data"));
}

TEST(RunSummary, LabelsACpuAndKeepsNamesHarmless) {
    NodeReport report = small_report();
    report.devices[0].type = DeviceType::cpu;
    report.node.name = "n\x1b[2J";
    EXPECT_THAT(shown({report}).words, HasSubstr("Model X (CPU)"));
    EXPECT_THAT(shown({report}).words, Not(HasSubstr("\x1b")));
}

TEST(RunSummary, ShowsEveryFigureWhereNoneIsAHeadline) {
    NodeReport report = small_report();
    report.results[0].headline = false;
    EXPECT_THAT(shown({report}).words, HasSubstr("bytes=1MiB 20.0"));
}

TEST(RunSummary, KeepsTechniquesInRowsOfTheirOwn) {
    NodeReport other = small_report();
    other.node.name = "n2";
    other.results[0].timer = "events";
    EXPECT_THAT(shown({small_report(), other}).words,
                HasSubstr("bytes=1MiB [timer events, method copy/1, concurrent] - 20.0 "
                          "bytes=1MiB [timer host, method copy/1, concurrent] 20.0 -"));
}

TEST(Details, GiveTheStatisticsInNumericOrder) {
    NodeReport report = small_report();
    report.results[0].details = "loops=4 threads=8";
    report.results.push_back(report.results[0]);
    report.results[1].params = "bytes=2048";
    report.results[1].details = "loops=9 threads=8";
    set_samples(report.results[1], {5});
    EXPECT_EQ(support::printed([&](Printer& printer) { print_details(printer, report); }),
              R"(== n1  d0  Model X

copy.rate (GB/s, higher is better)
cuda, timer host, method copy/1, concurrent; threads=8
              median  precision  n  mean   p99   max
  bytes=2KiB    5.00          -  1  5.00  5.00  5.00  loops=9
  bytes=1MiB    20.0       125%  3  30.0  59.2  60.0  loops=4
)");
}

}  // namespace
}  // namespace shakedown::output
