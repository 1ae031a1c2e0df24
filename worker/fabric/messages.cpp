#include "worker/fabric/messages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "kernels/device/errors.hpp"
#include "kernels/memory/patterns.hpp"

namespace shakedown::worker::fabric {
namespace {

constexpr std::uint64_t starts = 4093;  // a prime, so that batches of any count go through them all
constexpr std::uint64_t start_step = 256;
constexpr std::uint64_t bytes_per_check = 1 << 20;

}  // namespace

Messages::Messages(const Port& port, PortMemory memory, std::uint64_t batch_bytes,
                   std::uint64_t seed)
    : largest_(batch_bytes / per_batch / 4096 * 4096),
      sources_(port.allocate(memory, largest_ + (starts * start_step))),
      targets_(port.allocate(memory, (per_batch + 1) * largest_)),
      pattern_((largest_ + (starts * start_step)) / sizeof(std::uint32_t)) {
    const Pattern pattern = kernels::memory::make_pattern(seed, 0);
    unsigned index = 0;
    for (std::uint32_t& word : pattern_) word = pattern_word(pattern, index++);
    sources_.write(std::as_bytes(std::span(pattern_)));
}

Batch Messages::next_batch(std::uint64_t count, std::uint64_t message_bytes) {
    return {count, message_bytes, std::exchange(serial_, serial_ + count)};
}

Piece Messages::source(const Batch& batch, std::uint64_t message) const {
    return {sources_, (batch.serial + message) % starts * start_step, batch.message_bytes};
}

Piece Messages::target(const Batch& batch, std::uint64_t message) const {
    return {targets_, message * batch.message_bytes, batch.message_bytes};
}

std::uint64_t Messages::check_some(const Batch& batch, std::uint64_t offset) {
    const std::uint64_t message = offset / batch.message_bytes;
    const std::uint64_t within = offset % batch.message_bytes;
    const auto found =
        targets_.read(offset, std::min(bytes_per_check, batch.message_bytes - within));
    const auto sent = std::as_bytes(std::span(pattern_))
                          .subspan(source(batch, message).offset + within, found.size());
    if (std::memcmp(found.data(), sent.data(), found.size()) == 0) return offset + found.size();

    const auto [wrong, right] = std::ranges::mismatch(found, sent);
    throw kernels::WrongAnswer(
        fmt::format("byte {} of a message of {} arrived as {:02x}, and was sent as {:02x}",
                    within + (wrong - found.begin()), batch.message_bytes,
                    std::to_integer<unsigned>(*wrong), std::to_integer<unsigned>(*right)));
}

void Messages::check_all(const Batch& batch) {
    for (std::uint64_t offset = 0; offset < batch.bytes();) offset = check_some(batch, offset);
}

}  // namespace shakedown::worker::fabric
