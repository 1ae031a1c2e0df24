#include <gmock/gmock.h>

#include "tests/verdict/made_up.hpp"

namespace shakedown::made_up {
namespace {

const Metric product_metric{.name = "compute.gemm", .unit = "Top/s", .better = Better::higher};
const Metric burn_metric{
    .name = "load.burn", .unit = "Top/s", .better = Better::higher, .tolerance = 0.15};

/// A GPU for each letter, which is its hash. Capitals have another library.
NodeReport with_hashes(std::string_view letters) {
    NodeReport report = like_gpus(letters.size(), product_metric);
    for (std::size_t i = 0; i < letters.size(); ++i)
        report.results[i].details =
            fmt::format("hash={} hash_of=cublas:{}", letters[i], letters[i] < 'a' ? 12 : 13);
    return report;
}

TEST(HashVote, OnlyAGpuThatLikeOnesOutvoteFails) {
    EXPECT_EQ(grades(verdict_on({with_hashes("aaaa")})), "....");
    EXPECT_EQ(grades(verdict_on({with_hashes("aaaB")})), "....");
    EXPECT_EQ(grades(verdict_on({with_hashes("ab")})), "ww");
    EXPECT_EQ(grades(verdict_on({with_hashes("aabb")})), "wwww");
    EXPECT_EQ(grades(verdict_on({with_hashes("aaabc")})), "...FF");

    const auto verdict = verdict_on({with_hashes("aba")});
    EXPECT_EQ(grades(verdict), ".F.");
    const verdict::Finding& finding = verdict.devices[1].findings.at(0);
    EXPECT_EQ(finding.rule, verdict::rule::wrong_answer);
    EXPECT_THAT(text::sentence(finding), testing::HasSubstr("hash b on 1 of 3 identical GPUs"));
}

TEST(HashVote, NoRetestClearsAWrongHashOrVotesTwice) {
    EXPECT_EQ(grades(verdict_on({with_hashes("aba"), as_retest(with_hashes("aaa"))})), ".F.");
    EXPECT_EQ(grades(verdict_on({with_hashes("ab"), as_retest(with_hashes("a"))})), "ww");
    EXPECT_EQ(grades(verdict_on({with_hashes("a"), as_retest(with_hashes("b"))})), "F");
}

/// Six GPUs at their limit of 700 W; the first has these figures.
NodeReport burning(double rate, const Reading& first) {
    NodeReport report = node({rate, 460, 470, 480, 465, 475}, burn_metric);
    report.metrics.push_back(burn_metric);
    for (std::size_t i = 0; i < report.devices.size(); ++i) {
        report.devices[i].facts[device_fact::power_limit_w] = "700";
        const Reading usual{
            .sm_clock_mhz = 1600, .temperature_c = 58 + static_cast<double>(i), .power_w = 695};
        report.measurements[i].conditions.readings = {i == 0 ? first : usual};
    }
    return report;
}

TEST(FullPower, AGpuThatIsMuchHotterAtTheSamePowerIsFound) {
    const auto at = [](double celsius, double watts) {
        return burning(470, {.sm_clock_mhz = 1600, .temperature_c = celsius, .power_w = watts});
    };
    EXPECT_EQ(grades(verdict_on({at(74, 700)})), "......");
    EXPECT_EQ(grades(verdict_on({at(84, 400)})), "......");
    EXPECT_EQ(grades(verdict_on({at(84, 700)}, "health: {runs_hot: fail}")), "F.....");
    EXPECT_EQ(grades(verdict_on({at(84, 700), as_retest(at(60, 700))})), "......");

    const auto verdict = verdict_on({at(84, 700)});
    ASSERT_EQ(grades(verdict), "w.....");
    const verdict::Finding& finding = verdict.devices[0].findings.at(0);
    EXPECT_THAT(text::sentence(finding), testing::HasSubstr("84 C under full power"));
    EXPECT_THAT(text::phrase(finding.cause), testing::HasSubstr("hotter than its peers"));
    EXPECT_EQ(text::evidence_of(finding), "700 W during the benchmark load.burn");
}

TEST(FullPower, AGpuThatIsMuchSlowerAtTheSamePowerHasThatCause) {
    const Reading capped{.sm_clock_mhz = 1150, .temperature_c = 60, .power_w = 700};
    EXPECT_EQ(grades(verdict_on({burning(440, capped)})), "......");

    const auto verdict = verdict_on({burning(340, capped)});
    ASSERT_EQ(grades(verdict), "F.....");
    const verdict::Finding& finding = verdict.devices[0].findings.at(0);
    EXPECT_EQ(text::phrase(finding.cause), "slower than its peers at the same power");
    EXPECT_THAT(text::evidence_of(finding), testing::HasSubstr("1150 MHz"));
}

TEST(FullPower, ABurnThatOneBackEndLeftToAnotherIsNotCalledUnsupported) {
    NodeReport report = burning(470, {});
    Result left = report.results[0];
    left.backend = "opencl";
    set_failure(left, Status::unsupported, "done already");
    report.results.push_back(left);
    const auto says_so = testing::Contains(testing::HasSubstr("unsupported: load.burn"));
    EXPECT_THAT(notes_of(verdict_on({report})), testing::Not(says_so));
    report.results.erase(report.results.begin());
    EXPECT_THAT(notes_of(verdict_on({report})), says_so);
}

}  // namespace
}  // namespace shakedown::made_up
