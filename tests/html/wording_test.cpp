#include "orchestrator/html/wording.hpp"

#include <gtest/gtest.h>

namespace shakedown::html {
namespace {

TEST(Wording, NamesAVariantByWhatTellsItApart) {
    EXPECT_EQ(variant_name("block=256 memory=shared", "cuda"), "block 256, shared memory");
    EXPECT_EQ(variant_name("api=opencl kernel=empty", "opencl"), "empty kernel");
    EXPECT_EQ(variant_name("bytes=4096 level=l2_far", "cuda"), "4 KiB, L2 far");
    EXPECT_EQ(variant_name("pinned=no", "cuda"), "pinned no");
}

TEST(Wording, CallsTheFiguresInASentenceByTheirTitles) {
    const analysis::Fleet fleet{
        .metrics = {{"wool.spin", {"wool.spin", "Spinning"}}, {"perf", {"perf", "perf"}}}};
    EXPECT_EQ(with_titles("wool.spin ply=2 way=z (cuda) is 3 us; it was 2 us", fleet),
              "Spinning (CUDA · ply 2, z) is 3 µs; it was 2 µs");
    EXPECT_EQ(with_titles("timeout: wool.spin (opencl): a=b", fleet),
              "timeout: Spinning (OpenCL): a=b");
    EXPECT_EQ(with_titles("for 75% of wool.spin, at 78 C", fleet), "for 75% of Spinning, at 78 C");
    EXPECT_EQ(with_titles("perf  a=b and wool.spinner", fleet), "perf  a=b and wool.spinner");
}

TEST(Wording, WorseIsMinus) {
    EXPECT_EQ(against_reference(0.2), "−20%");
    EXPECT_EQ(against_reference(-0.015), "+1.5%");
    EXPECT_EQ(against_reference(0.0071), "−0.7%");
    EXPECT_EQ(against_reference(0.0004), "0%");
    EXPECT_EQ(against_reference(no_value), "");
}

TEST(Wording, ShortensBetweenCharacters) {
    EXPECT_EQ(shortened("aµb", 2), "a…");
    EXPECT_EQ(shortened("aµb", 4), "aµb");
}

}  // namespace
}  // namespace shakedown::html
