#include <gmock/gmock.h>

#include "kernels/catalog.hpp"
#include "kernels/harness/bench.hpp"
#include "model/backends.hpp"
#include "tests/verdict/made_up.hpp"

namespace shakedown::verdict {
namespace {

using namespace made_up;
using namespace testing;

TEST(HostSide, ABusyHostWarnsUnlessTheLossIsGrossOrSomethingSupportsIt) {
    NodeReport busy = node({48, 55.3, 55.2, 55.1, 55.3}, transfer);
    const Verdict verdict = verdict_on({busy});
    EXPECT_EQ(grades(verdict), "w....");
    EXPECT_THAT(text::sentence(verdict.devices[0].findings.at(0)),
                EndsWith("without a known cause the failure threshold is 45%"));
    EXPECT_EQ(grades(verdict_on({node({27.6, 55.3, 55.2, 55.1, 55.3}, transfer)})), "F....");
    EXPECT_EQ(grades(verdict_on({busy, as_retest(busy)})), "F....");
    EXPECT_EQ(grades(verdict_on({busy}, "tolerance: {metrics: {transfer: 10%}}")), "F....");
    for (DeviceRecord& device : busy.devices) device.facts = {{"driver", "580"}};
    busy.devices[0].facts = {{"driver", "570"}};
    EXPECT_EQ(grades(verdict_on({busy})), "w....");
    busy.devices[0].facts = {{"pcie_generation", "4"}, {"max_pcie_generation", "5"}};
    EXPECT_EQ(grades(verdict_on({busy})), "F....");
}

TEST(HostSide, ABaselineFromAFewDevicesDoesNotPretendToKnowTheSpread) {
    for (const std::size_t devices : {1U, 8U}) {
        Baseline baseline = baseline_from({node(std::vector<double>(devices, 101), transfer)});
        EXPECT_EQ(grades(verdict_on({node({61}, transfer)}, "", baseline)), "w");
        EXPECT_EQ(grades(verdict_on({node({50}, transfer)}, "", baseline)), "F");
        EXPECT_EQ(grades(verdict_on({node({61}, transfer)}, "tolerance: 30%", baseline)), "F");
        baseline.references.at(0).tolerance = 0.3;
        EXPECT_EQ(grades(verdict_on({node({61}, transfer)}, "", baseline)), "F");
    }
}

TEST(HostSide, AHundredQuietHostsDoKnowIt) {
    std::vector<NodeReport> quiet;
    for (int i = 1; i <= 200; ++i) quiet.push_back(node({55 + (0.1 * (i % 5))}, transfer, i));
    EXPECT_EQ(grades(verdict_on({node({44}, transfer)}, "", baseline_from(quiet))), "F");
    quiet[0] = node({44}, transfer);
    EXPECT_EQ(grades(verdict_on(quiet)), "F" + std::string(199, '.'));
    for (int i = 1; i < 8; ++i) quiet[i] = node({42.0 + i}, transfer, i + 1);
    EXPECT_THAT(grades(verdict_on(quiet)), Not(HasSubstr("F")));
}

/// Twelve hosts that read 250 GB/s from 1 TiB, but for the first `odd` ones.
std::vector<NodeReport> hosts(int odd, double rate, double gib, const char* is_virtual = "no") {
    const Metric& metric = kernels::find_benchmark("host.bandwidth").info.metrics.front();
    std::vector<NodeReport> reports;
    for (int i = 0; i < 12; ++i) {
        NodeReport& report = reports.emplace_back(node({100}, bandwidth, i + 1));
        report.host = {
            {"cpu", "Xeon"},
            {"virtual_machine", is_virtual},
            {"memory_bytes", fmt::format("{:.0f}", (i < odd ? gib : 1024) * 0x1p30 - i)}};
        report.metrics.push_back(metric);
        Result& result = add_result(report, 0, metric, {i < odd ? rate : 250 + (0.2 * i)});
        result.device = "";
        result.backend = host_backend;
        report.measurements.pop_back();
    }
    return reports;
}

std::string first_host_in(const Verdict& verdict) {
    const SubjectVerdict& host = verdict.subjects.at(0);
    return fmt::format("{} {}", name_of(host.grade),
                       host.findings.empty() ? "" : host.findings[0].cause.name);
}

TEST(HostMemory, AMissingOrSlowDimmFailsTheNodeAndNoneOfItsGpus) {
    const Verdict verdict = verdict_on(hosts(1, 219, 960));
    EXPECT_EQ(first_host_in(verdict), "fail less_memory");
    EXPECT_EQ(text::evidence_of(verdict.subjects[0].findings.at(0)),
              "960 GiB, against 1024 GiB on its peers");
    EXPECT_THAT(verdict.exclude, ElementsAre("gpu01"));
    EXPECT_EQ(grades(verdict), std::string(12, '.'));
    EXPECT_EQ(first_host_in(verdict_on(hosts(4, 219, 960))), "fail less_memory");
    EXPECT_EQ(first_host_in(verdict_on(hosts(1, 125, 512))), "fail less_memory");
    EXPECT_EQ(first_host_in(verdict_on(hosts(1, 219, 1024))), "fail slow_memory");
    EXPECT_EQ(first_host_in(verdict_on(hosts(0, 0, 0))), "pass ");
}

TEST(HostMemory, AnotherBuildOrAVirtualMachineFailsOnlyWhatTheSiteDemands) {
    EXPECT_EQ(first_host_in(verdict_on(hosts(1, 219, 2048))), "warn other_memory");
    EXPECT_EQ(first_host_in(verdict_on(hosts(4, 125, 512))), "warn other_memory");
    const std::vector<NodeReport> guests = hosts(1, 100, 1024, "yes");
    EXPECT_EQ(first_host_in(verdict_on(guests)), "warn virtual_machine");
    EXPECT_THAT(verdict_on(guests).exclude, IsEmpty());
    EXPECT_THAT(verdict_on(guests, "limits: [{metric: host.bandwidth, min: 200}]").exclude,
                ElementsAre("gpu01"));
}

TEST(HostMemory, AFigureFromASharedHostFailsNeitherPeersNorABaseline) {
    std::vector<NodeReport> shared = hosts(1, 100, 1024);
    shared[0].results.back().judged = false;
    EXPECT_EQ(first_host_in(verdict_on(shared)), "pass ");
    EXPECT_EQ(first_host_in(verdict_on(shared, "", baseline_from(hosts(0, 0, 0)))),
              "warn shared_host");
}

}  // namespace
}  // namespace shakedown::verdict
