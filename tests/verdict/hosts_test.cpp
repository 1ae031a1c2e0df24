#include <gmock/gmock.h>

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

}  // namespace
}  // namespace shakedown::verdict
