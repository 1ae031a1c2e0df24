#include "orchestrator/store/report_file.hpp"

#include <fstream>

#include "model/codec.hpp"
#include "tests/store/sample_report.hpp"
#include "tests/support/generated_fleet.hpp"
#include "tests/support/temp_folder.hpp"

namespace shakedown::store {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class ReportFile : public testing::Test {
protected:
    std::filesystem::path written(const NodeReport& report) const {
        return folder.write("node.h5", report_image(report));
    }

    support::TempFolder folder;
};

TEST_F(ReportFile, KeepsEveryField) {
    EXPECT_EQ(encode(read_whole_report(written(sample_report()))), encode(sample_report()));
}

TEST_F(ReportFile, KeepsPortsWithTheirFactsAndCounters) {
    const NodeReport report{
        .ports = {{"mlx5_0", {{"port", "1"}, {"state", "up"}}, {{"link_downed", 0, 1}}},
                  {"mlx5_1", {{"port", "1"}, {"state", "down"}}}}};
    EXPECT_EQ(encode(read_whole_report(written(report))), encode(report));
}

TEST_F(ReportFile, KeepsAReportWithNothingInIt) {
    EXPECT_EQ(encode(read_whole_report(written({}))), encode(NodeReport{}));
}

TEST_F(ReportFile, KeepsAFullRunInAMebibytePerGpu) {
    const NodeReport report =
        support::GeneratedFleet({.nodes = {support::nodes_of(1, 2, support::GpuModel::h100)}})
            .report(0);
    const auto file = written(report);
    EXPECT_LT(std::filesystem::file_size(file), 2U << 20);
    EXPECT_TRUE(encode(read_whole_report(file)) == encode(report));
}

TEST_F(ReportFile, ReadsNoSamplesUnlessAsked) {
    const NodeReport report = read_report(written(sample_report()));
    ASSERT_EQ(report.results.size(), 4);
    EXPECT_EQ(report.results[0].summary.n, 3);
    EXPECT_THAT(report.results[0].samples, IsEmpty());
}

TEST_F(ReportFile, ReadsOnlyTheChosenRowsAndSamples) {
    const NodeReport report =
        read_report(written(sample_report()), {.results = essential_result,
                                               .samples = [](auto& row) { return row.headline; },
                                               .readings = false});
    ASSERT_EQ(report.results.size(), 2);
    EXPECT_EQ(report.results[0].status, Status::timeout);
    EXPECT_THAT(report.results[1].samples, ElementsAre(0.1));
    EXPECT_THAT(report.measurements[1].conditions.readings, IsEmpty());
    EXPECT_EQ(report.measurements[1].conditions.power_capped_s, 0.5);
}

TEST_F(ReportFile, KeepsFactsOfAnyName) {
    NodeReport report = sample_report();
    report.devices[0].facts = {{"", "a"}, {"model", "b"}, {"fact.model", "c"}};
    const NodeReport read = read_report(written(report));
    EXPECT_EQ(read.devices[0].model, "Generated K20");
    for (const auto& [name, value] : report.devices[0].facts) {
        EXPECT_EQ(fact(read.devices[0].facts, name), value);
        EXPECT_EQ(fact(read.devices[1].facts, name), unavailable);
    }
}

TEST_F(ReportFile, CutsLongTextBetweenCharacters) {
    NodeReport report = sample_report();
    report.results[1].reason = std::string(4095, 'x') + "ü and more";
    report.results[0].details = std::string("a\0b", 3);
    const NodeReport read = read_report(written(report));
    EXPECT_EQ(read.results[1].reason, std::string(4095, 'x'));
    EXPECT_EQ(read.results[0].details, "a b");
}

TEST_F(ReportFile, NamesWhatIsNoReport) {
    const std::string image = report_image(sample_report());
    const auto reading = [&](std::string_view bytes) {
        return [file = folder.write("bad.h5", bytes)] { read_report(file); };
    };
    EXPECT_THAT(reading(""), refuses("bad.h5: the file is empty"));
    EXPECT_THAT(reading("node,device\n"), refuses("bad.h5: not a Shakedown report"));
    EXPECT_THAT(reading(image.substr(0, 3)), refuses("bad.h5: the report is truncated"));
    EXPECT_THAT(reading(image.substr(0, image.size() - 1)), refuses("the report is truncated"));
    EXPECT_THAT([&] { read_report(folder / "none.h5"); }, refuses("No such file"));
    for (std::size_t size = 8; size < image.size(); size += 397)
        EXPECT_THAT(reading(image.substr(0, size)), refuses("bad.h5: the report is")) << size;
}

TEST_F(ReportFile, NoFlippedByteGoesUnnoticedOrCrashes) {
    const std::string image = report_image(sample_report());
    const std::string sound = encode(sample_report());
    const auto file = folder.write("flipped.h5", image);
    const auto put = [&](std::size_t at, int byte) {
        std::fstream(file).seekp(static_cast<std::streamoff>(at)).put(static_cast<char>(byte));
    };
    std::size_t refused = 0;
    testing::internal::CaptureStderr();
    for (std::size_t at = 0; at < image.size(); at += at < 512 ? 1 : 7) {
        put(at, image[at] ^ (at % 2 == 0 ? 0xff : 1 << at % 8));
        try {
            // Unused space between the file's parts has no checksum, and no meaning.
            EXPECT_TRUE(encode(read_whole_report(file)) == sound) << "byte " << at;
        } catch (const InputError& error) {
            ++refused;
            EXPECT_THAT(error.what(), testing::MatchesRegex("[^\n]*flipped.h5: [^\n]+"));
        }
        put(at, image[at]);
    }
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    EXPECT_GT(refused, image.size() / 14);
}

}  // namespace
}  // namespace shakedown::store
