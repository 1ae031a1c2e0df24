#include "orchestrator/compare/history.hpp"

#include <gmock/gmock.h>

#include <list>

#include "orchestrator/store/run_folder.hpp"
#include "orchestrator/text/history.hpp"
#include "orchestrator/text/words.hpp"
#include "tests/compare/small_runs.hpp"
#include "tests/support/temp_folder.hpp"

namespace shakedown::compare {
namespace {

constexpr const char* some_uuid = "GPU-8932f937-d72c-4106-c12f-20bd9faed9f6";

NodeReport seen(int day, const std::string& node, double value, const char* driver = "535") {
    NodeReport report = node_with(node, {value});
    report.run = {.id = "day" + std::to_string(day), .started = day * 86400.0};
    report.devices[0].id = report.results[0].device = some_uuid;
    report.devices[0].facts = {{device_fact::driver, driver}, {device_fact::serial, "0324"}};
    return report;
}

/// A node whose devices go by their places in `values`.
NodeReport node_on(int day, const std::string& node, const std::vector<double>& values,
                   const char* driver = "535") {
    NodeReport report = node_with(node, values);
    report.run = {.id = "day" + std::to_string(day), .started = day * 86400.0};
    for (DeviceRecord& device : report.devices)
        device.facts = {{device_fact::driver, driver}, {device_fact::pci_address, device.id}};
    return report;
}

class HistoryTest : public testing::Test {
protected:
    /// Built as an archive is, with little of the telemetry.
    History history_of(const std::vector<NodeReport>& reports, std::string_view rules = {}) {
        fleet::FleetBuilder builder(fleet::every_figure, {.telemetry = false});
        for (const NodeReport& report : reports) builder.add(report);
        return History(
            fleets_.emplace_back(std::move(builder).finish()),
            rules.empty() ? verdict::default_rules() : verdict::parse_rules(rules, "rules.yaml"));
    }

    DeviceHistory device_with(const std::vector<double>& values) {
        std::vector<NodeReport> reports;
        reports.reserve(values.size());
        for (const double value : values)
            reports.push_back(seen(static_cast<int>(reports.size()) + 1, "a", value));
        return history_of(reports).devices.at(0);
    }

private:
    std::list<fleet::Fleet> fleets_;
};

TEST_F(HistoryTest, FollowsAUuidThroughMovesInTheOrderOfTime) {
    const History history =
        history_of({seen(3, "b", 90, "550"), seen(1, "a", 100), seen(2, "b", 99)});
    ASSERT_EQ(history.devices.size(), 1U);
    const DeviceHistory& device = history.devices[0];
    EXPECT_THAT(device.changes,
                testing::ElementsAre(testing::FieldsAre(1, "node", "a", "b"),
                                     testing::FieldsAre(2, "driver", "535", "550")));
    EXPECT_DOUBLE_EQ(device.drifts.at(0).worse_by, 0.1);
    EXPECT_TRUE(device.has_drifted());
}

TEST_F(HistoryTest, PutsARetestAfterItsRunWhateverItsClockSaid) {
    const support::TempFolder folder;
    for (const auto& [path, report] :
         {std::pair{folder / "run", seen(2, "a", 50)}, {folder / "run/retest", seen(1, "a", 100)}})
        store::RunFolder::create(path, {report.run, {report.node}}).write_report(report);
    const fleet::Archive archive = fleet::load_archive(folder.path());
    const History history(archive.fleet);
    EXPECT_EQ(archive.fleet.runs[history.runs.back()].id, "day1");
    EXPECT_EQ(history.folders.back(), (folder / "run/retest").string());
    EXPECT_EQ(history.devices.at(0).drifts.at(0).figure->value, 100);
}

TEST_F(HistoryTest, KeepsPlainNumbersOnDifferentNodesApart) {
    EXPECT_EQ(history_of({node_with("a", {1}), node_with("b", {1})}).devices.size(), 2U);
}

TEST_F(HistoryTest, CallsOnlyALargeChangeForTheWorseDrift) {
    const auto drifts = [this](double last, Side side) {
        NodeReport later = seen(2, "a", last);
        later.metrics[0].side = side;
        return history_of({seen(1, "a", 100), later}).devices.at(0).has_drifted();
    };
    EXPECT_FALSE(drifts(96, Side::device));
    EXPECT_TRUE(drifts(94, Side::device));
    EXPECT_FALSE(drifts(94, Side::host));
    EXPECT_TRUE(drifts(89, Side::host));
    EXPECT_FALSE(drifts(150, Side::device));
}

TEST_F(HistoryTest, TakesANewMethodForNoDrift) {
    NodeReport later = seen(2, "a", 50);
    later.results[0].method = "copy/2";
    EXPECT_THAT(history_of({seen(1, "a", 100), later}).devices.at(0).drifts, testing::IsEmpty());
}

TEST_F(HistoryTest, TakesAnUnknownDriverForNoChange) {
    const History history =
        history_of({seen(1, "a", 1), seen(2, "a", 1, "unavailable"), seen(3, "a", 1)});
    EXPECT_THAT(history.devices.at(0).changes, testing::IsEmpty());
}

TEST_F(HistoryTest, CountsACopyOfARunOnce) {
    EXPECT_EQ(history_of({seen(1, "a", 1), seen(1, "a", 1)}).devices.at(0).rows.size(), 1U);
}

TEST_F(HistoryTest, RemembersAFaultAndGivesItNoFigure) {
    NodeReport wrong = seen(1, "a", 1);
    set_failure(wrong.results[0], Status::wrong_answer, "");
    const DeviceHistory device = history_of({wrong, seen(2, "a", 1)}).devices.at(0);
    EXPECT_THAT(device.rows.at(0).faults, testing::ElementsAre("wrong_answer"));
    EXPECT_THAT(device.rows.at(1).faults, testing::IsEmpty());
    EXPECT_THAT(device.values_of(*device.figures.at(0)), testing::ElementsAre(testing::IsNan(), 1));
}

TEST_F(HistoryTest, SetsNoFigureAgainstOneOfOtherWork) {
    NodeReport cached = seen(2, "a", 300);
    cached.run.suite.tasks = {{"copy", {{"bytes", {"1MiB"}}}}};
    cached.results[0].task = "copy";
    NodeReport table = seen(4, "a", 100);
    table.run.origin = Origin::imported;
    const DeviceHistory device =
        history_of({seen(1, "a", 100), cached, seen(3, "a", 50), table}).devices.at(0);
    EXPECT_THAT(device.figures, testing::SizeIs(3));
    ASSERT_THAT(device.drifts, testing::SizeIs(1));
    EXPECT_DOUBLE_EQ(device.drifts[0].worse_by, 0.5);
}

TEST_F(HistoryTest, FindsTheRunInWhichALossBegan) {
    const auto began = [this](const std::vector<double>& values) {
        return device_with(values).drifts.at(0).began;
    };
    EXPECT_EQ(began({100, 99.7, 100.2, 99.6, 88, 88.2}), 4U) << "a step, after noise";
    EXPECT_EQ(began({100, 99, 98, 97, 96, 95, 94}), 1U) << "a slope from the start";
    EXPECT_EQ(began({100, 100.1, 99.9, 100, 99, 98, 97, 96, 95, 94}), 4U) << "a later slope";
    EXPECT_EQ(began({100, 100, 98, 96, 94, 92, 92, 92, 92, 92, 92}), 2U) << "one that ends";
    EXPECT_EQ(began({100, 100, 97, 97, 80}), 2U) << "two steps";
    EXPECT_EQ(began({100, 100, 80, 100, 100, 90}), 5U) << "a dip before it";
}

TEST_F(HistoryTest, NamesWhatChangedAsTheLossBeganAndNothingElse) {
    std::vector reports{seen(1, "a", 100), seen(2, "a", 100, "550"), seen(3, "a", 90, "550"),
                        seen(4, "b", 90, "550")};
    for (std::size_t i = 0; i < reports.size(); ++i) {
        reports[i].devices[0].facts[device_fact::power_limit_w] = i < 2 ? "700" : "500";
        reports[i].host = {{host_fact::kernel, i < 2 ? "5" : "6"},
                           {host_fact::slurm_job, reports[i].run.id}};
    }
    const DeviceHistory device = history_of(reports).devices.at(0);
    const auto changes = device.changes_behind(device.drifts.at(0));
    EXPECT_THAT(std::vector(changes.begin(), changes.end()),
                testing::ElementsAre(Change{2, "power_limit_w", "700", "500"},
                                     Change{2, "kernel", "5", "6"}));
}

TEST_F(HistoryTest, TellsADipThatRecoveredFromDrift) {
    const DeviceHistory device = device_with({100, 100, 90, 85, 99, 100});
    EXPECT_FALSE(device.has_drifted());
    EXPECT_THAT(device.dips, testing::ElementsAre(testing::FieldsAre(
                                 testing::_, 2, 4, testing::DoubleNear(0.15, 1e-9))));
    EXPECT_THAT(device_with({100, 100, 90, 90}).dips, testing::IsEmpty());
    EXPECT_THAT(device_with({100, 96, 100, 120, 100}).dips, testing::IsEmpty());
}

TEST_F(HistoryTest, ShowsADipFromItsStartUntilItIsWithinTheTolerance) {
    const auto dip = [](std::size_t began, std::size_t recovered, double depth) {
        return testing::ElementsAre(
            testing::FieldsAre(testing::_, began, recovered, testing::DoubleNear(depth, 1e-9)));
    };
    EXPECT_THAT(device_with({100, 100, 60, 97, 97}).dips, dip(2, 3, 0.4));
    EXPECT_THAT(device_with({100, 97, 94, 91, 88, 100}).dips, dip(1, 5, 0.12));
    EXPECT_THAT(device_with({100, 100, 99, 80, 100}).dips, dip(3, 4, 0.2));
    EXPECT_THAT(device_with({100, 100, 94.9, 95.1, 94.9, 95.1}).dips, testing::IsEmpty());
}

TEST_F(HistoryTest, FindsANodeByItsPlainNameAmongSeveralClusters) {
    std::vector reports{node_on(1, "a", {1}), node_on(2, "a", {1})};
    reports[0].host[host_fact::slurm_cluster] = "ours";
    reports[1].host[host_fact::slurm_cluster] = "theirs";
    History history = history_of(reports);
    history.keep_devices("a");
    EXPECT_THAT(text::each_of(history.devices, &DeviceHistory::node),
                testing::ElementsAre("ours/a", "theirs/a"));
}

TEST_F(HistoryTest, ShowsEachNewFaultOnceAndByTheRules) {
    std::vector<NodeReport> reports;
    for (const auto& [before, after] : {std::pair{0U, 0U}, {0U, 2U}, {2U, 2U}, {3U, 3U}}) {
        reports.push_back(seen(static_cast<int>(reports.size()) + 1, "a", 100 - before));
        reports.back().devices[0].counters = {{counter::ecc_uncorrected, before, after},
                                              {counter::pcie_replays, before, before}};
    }
    reports[1].events = {{.device = some_uuid, .kind = EventKind::xid, .code = 48}};
    reports[2].measurements = {
        {.device = some_uuid, .seconds = 10, .conditions = {.thermal_slowdown_s = 2}}};
    const auto faults = [&](std::string_view rules) {
        const DeviceHistory device = history_of(reports, rules).devices.at(0);
        return text::each_of(device.rows,
                             [](const auto& row) { return text::join(row.faults, ", "); });
    };
    EXPECT_THAT(faults({}), testing::ElementsAre("", "Xid 48, ecc_uncorrected +2",
                                                 "thermal_slowdown", "ecc_uncorrected +1"));
    EXPECT_THAT(faults("health: {uncorrected_errors: off, xid: off, thermal_slowdown: off}\n"
                       "limits: [{metric: copy.rate, min: 97.5}]"),
                testing::ElementsAre("", "", "", "limit on copy.rate"));
}

TEST_F(HistoryTest, TakesItsTolerancesFromTheRules) {
    const std::vector reports{seen(1, "a", 100), seen(2, "a", 97)};
    EXPECT_FALSE(history_of(reports).devices.at(0).has_drifted());
    EXPECT_TRUE(history_of(reports, "tolerance: {device: 2%}").devices.at(0).has_drifted());
}

TEST_F(HistoryTest, MissesAGpuThatItsNodeNoLongerHas) {
    const History history = history_of({node_on(1, "a", {1, 1, 1}), node_on(2, "a", {1}),
                                        node_on(3, "b", {}), node_on(4, "a", {1, 1})});
    EXPECT_THAT(history.devices.at(0).vanishings, testing::IsEmpty());
    for (const std::size_t i : {1, 2}) {
        EXPECT_THAT(history.devices.at(i).vanishings,
                    testing::ElementsAre(testing::FieldsAre(1, 0, "")));
        EXPECT_EQ(history.devices[i].is_gone(), i == 2);
    }
    EXPECT_TRUE(history_of({node_on(1, "a", {1}), node_on(2, "a", {})}).devices.at(0).is_gone());

    NodeReport repaired = node_on(2, "a", {1});
    repaired.devices[0].id = repaired.results[0].device = "new";
    EXPECT_EQ(history_of({node_on(1, "a", {1}), repaired}).devices.at(0).vanishings.at(0).successor,
              "new");
}

TEST_F(HistoryTest, MissesNoGpuThatMovedOrWasNotAskedFor) {
    std::vector later(3, node_on(2, "a", {1}));
    later[0].run.options[option::idle_only] = "yes";
    later[1].node.gpus = 1;
    later[2].run.origin = Origin::imported;
    for (const NodeReport& report : later)
        EXPECT_FALSE(history_of({node_on(1, "a", {1, 1, 1, 1}), report}).devices.at(3).is_gone());
    EXPECT_THAT(history_of({seen(1, "a", 1), node_on(2, "a", {}), seen(2, "b", 1)})
                    .devices.at(0)
                    .vanishings,
                testing::IsEmpty());
}

TEST_F(HistoryTest, NamesTheDriverWithWhichAFleetShifted) {
    const auto shifts = [this](double with_new_driver, double without,
                               std::string_view rules = {}) {
        return history_of(
                   {node_on(1, "a", {100, 102, 98}), node_on(1, "b", {100, 100}),
                    node_on(2, "a", {with_new_driver, with_new_driver + 2, with_new_driver - 2},
                            "550"),
                    node_on(2, "b", {without, without})},
                   rules)
            .shifts;
    };
    const std::vector<Shift> found = shifts(96, 100);
    ASSERT_THAT(found, testing::SizeIs(1));
    EXPECT_THAT(found[0].changes, testing::ElementsAre(Change{0, "driver", "535", "550"}));
    EXPECT_NEAR(found[0].steps.at(0).worse_by, 0.04, 1e-6);
    EXPECT_THAT(shifts(99, 100), testing::IsEmpty());
    EXPECT_THAT(shifts(96, 100, "tolerance: {device: 20%}"), testing::IsEmpty());
    // The nodes that kept their driver fell too.
    EXPECT_THAT(shifts(96, 96),
                testing::ElementsAre(testing::Field(&Shift::changes, testing::IsEmpty())));
}

TEST_F(HistoryTest, FindsNothingInAHealthyFleet) {
    std::vector<NodeReport> reports;
    for (std::uint64_t run = 0; run < 6; ++run)
        std::ranges::move(generated({.nodes = {support::nodes_of(4, 1, support::GpuModel::v100)},
                                     .backends = {"cuda"},
                                     .run = run}),
                          std::back_inserter(reports));
    const History history = history_of(reports);
    EXPECT_THAT(history.shifts, testing::IsEmpty());
    for (const DeviceHistory& device : history.devices)
        EXPECT_TRUE(!device.has_drifted() && device.dips.empty() && device.changes.empty() &&
                    device.vanishings.empty())
            << device.id;
}

TEST_F(HistoryTest, FollowsAPort) {
    std::vector<NodeReport> reports{seen(1, "a", 100), seen(2, "a", 50)};
    for (NodeReport& report : reports) {
        report.results[0].device.clear();
        report.results[0].subject.port = "rail1";
    }
    const DeviceHistory port = history_of(reports).devices.at(1);
    EXPECT_EQ(port.id, "a rail1");
    EXPECT_TRUE(port.has_drifted());
}

TEST_F(HistoryTest, CountsPortsAsPorts) {
    std::vector<NodeReport> reports{seen(1, "a", 100), seen(2, "a", 50)};
    for (NodeReport& report : reports) {
        Result of_port = report.results[0];
        of_port.device.clear();
        for (const char* name : {"rail1", "rail2"}) {
            of_port.subject.port = name;
            report.results.push_back(of_port);
        }
    }
    const History history = history_of(reports);
    EXPECT_EQ(text::counted_among(history, &DeviceHistory::has_drifted), "1 device and 2 ports");
    EXPECT_EQ(text::noun_in(history), "part");
    EXPECT_THAT(text::happenings(history),
                testing::ElementsAre(testing::Field(&text::Happening::of, SubjectKind::device),
                                     testing::Field(&text::Happening::of, SubjectKind::port)));
}

TEST_F(HistoryTest, FindsADeviceByUuidSerialOrAnyOfItsNodes) {
    const History all = history_of({seen(1, "a", 1), seen(2, "b", 1), node_with("c", {1})});
    for (const char* name : {"gpu-8932F937", "0324", "a", "b"}) {
        History history = all;
        history.keep_devices(name);
        EXPECT_THAT(history.devices,
                    testing::ElementsAre(testing::Field(&DeviceHistory::id, some_uuid)));
    }
    History history = all;
    EXPECT_THROW(history.keep_devices("d"), InputError);
}

}  // namespace
}  // namespace shakedown::compare
