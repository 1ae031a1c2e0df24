#include "kernels/memory/patterns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace shakedown::kernels::memory {
namespace {

KernelCall sweep_call(const Device& device, std::string kernel, const Buffer& buffer,
                      std::uint64_t vectors_per_thread, std::vector<Argument> arguments,
                      std::uint32_t best_block = 256) {
    const std::uint32_t block =
        std::bit_floor(std::min(device.capabilities().max_block, best_block));
    return {.program = "memory",
            .kernel = std::move(kernel),
            .blocks = buffer.bytes() / (16 * vectors_per_thread * block),
            .block = block,
            .arguments = std::move(arguments)};
}

}  // namespace

Pattern make_pattern(std::uint64_t seed, std::uint64_t number) {
    return {
        .key = static_cast<unsigned>((((seed << 20) + number + 1) * 0xD1B54A32D192ED03ULL) >> 32),
        .flip = 0};
}

std::unique_ptr<Kernel> bind_write(Device& device, Buffer& buffer, Pattern pattern) {
    return device.bind(sweep_call(device, "write_pattern", buffer, 1, {buffer, pattern}));
}

std::unique_ptr<Kernel> bind_copy(Device& device, Buffer& target, const Buffer& source) {
    // Long runs of one block's memory copy 1% faster on an H100.
    return device.bind(sweep_call(device, "copy_vectors", target, 1, {target, source}, 1024));
}

PatternCheck::PatternCheck(Device& device, const Buffer& buffer, Pattern pattern)
    : pattern_(pattern), report_(device.allocate(sizeof(CheckReport))) {
    report_->fill(0);
    const KernelCall call =
        sweep_call(device, "check_pattern", buffer, vectors_to_check, {buffer, pattern, *report_});
    blocks_ = call.blocks;
    kernel_ = device.bind(call);
}

CheckReport PatternCheck::report(std::uint64_t launches) const {
    const CheckReport found = report_->read<CheckReport>(1).front();
    if (const auto expected = static_cast<unsigned>(launches * blocks_); found.blocks != expected)
        throw WrongAnswer(
            fmt::format("{} of {} blocks checked their memory", found.blocks, expected));
    return found;
}

std::string PatternCheck::describe(const CheckReport& report, std::uint64_t base) const {
    std::vector<Mismatch> kept(report.first,
                               report.first + std::min<unsigned>(report.errors, mismatches_kept));
    std::ranges::sort(kept, {}, &Mismatch::index);
    std::string text;
    for (const Mismatch& mismatch : kept)
        text += fmt::format("{}byte {:#x} holds {:08x} instead of {:08x}", text.empty() ? "" : ", ",
                            base + 4ULL * mismatch.index, mismatch.found,
                            pattern_word(pattern_, mismatch.index));
    return text;
}

void PatternCheck::verify(std::uint64_t launches) const {
    if (const CheckReport found = report(launches); found.errors > 0)
        throw WrongAnswer(fmt::format("corrupted words: {}; {}", found.errors, describe(found)));
}

void verify_pattern(Device& device, const Buffer& buffer, Pattern pattern) {
    PatternCheck check(device, buffer, pattern);
    check.kernel().run();
    check.verify(1);
}

}  // namespace shakedown::kernels::memory
