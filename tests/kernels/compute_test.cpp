#include <gmock/gmock.h>

#include <algorithm>

#include "kernels/compute/matrices.hpp"
#include "kernels/compute/unit_check.hpp"

namespace shakedown::kernels::compute {
namespace {

/// Three blocks on each of 132 SMs, all with one answer.
std::vector<BlockAnswer> agreeing_blocks() {
    std::vector<BlockAnswer> blocks(3 * 132);
    for (unsigned i = 0; i < blocks.size(); ++i) blocks[i] = {.place = i % 132, .answer = 7};
    return blocks;
}

std::string faults_in(const Dissent& dissent) {
    try {
        dissent.require_none("SM");
        return "";
    } catch (const WrongAnswer& wrong) {
        return wrong.what();
    }
}

TEST(Dissent, NamesEachOutvotedSmWithItsUnits) {
    Dissent dissent;
    auto blocks = agreeing_blocks();
    dissent.add(unit_integer, blocks);
    EXPECT_EQ(faults_in(dissent), "");

    blocks[132 + 17].answer ^= 1;
    dissent.add(unit_tensor_bf16, blocks);
    blocks[0].answer = 0;
    dissent.add(unit_f64, blocks);
    EXPECT_EQ(faults_in(dissent),
              "SM 0 differs from the others in f64; "
              "SM 17 differs from the others in f64, tensor-bf16");
}

TEST(Dissent, BlamesNoSmForATieOrForMemory) {
    auto blocks = agreeing_blocks();
    for (BlockAnswer& block : blocks) block.answer = block.place % 2;
    blocks[5].wrong_vectors = 2;
    Dissent dissent;
    dissent.add(unit_f32, blocks);
    EXPECT_EQ(faults_in(dissent),
              "no answer has a majority of SMs in f32; corrupted reads of memory: 2");
}

TEST(ExactProduct, FitsABf16AtEverySideAndIsFarFromTrivial) {
    for (std::uint32_t side = least_side; side <= most_side; side *= 2) {
        const std::vector<int> answers = exact_answers(side);
        EXPECT_LE(std::ranges::max(answers), 256) << side;
        EXPECT_GE(std::ranges::min(answers), -256) << side;
        EXPECT_LT(std::ranges::count(answers, 0), std::ssize(answers) / 5) << side;
    }
}

}  // namespace
}  // namespace shakedown::kernels::compute
