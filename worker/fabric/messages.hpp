#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "worker/fabric/port.hpp"

namespace shakedown::worker::fabric {

/// A run of messages, each to a place of its own. The end that leads asks the other for it.
struct Batch {
    std::uint64_t count = 0;  // 0: there are no more
    std::uint64_t message_bytes = 0;
    std::uint64_t serial = 0;  // of the first message

    std::uint64_t bytes() const { return count * message_bytes; }
    static auto fields(auto& b) { return std::tie(b.count, b.message_bytes, b.serial); }
};

/// What a port sends, and where it receives. Each message is cut from one pattern at another
/// place. So none passes on what an earlier one left, and nothing is written between two batches.
class Messages {
public:
    /// There is room for a batch of this many of the largest messages.
    static constexpr std::uint64_t per_batch = 32;

    Messages(const Port& port, PortMemory memory, std::uint64_t batch_bytes, std::uint64_t seed);

    std::uint64_t largest() const { return largest_; }
    Batch next_batch(std::uint64_t count, std::uint64_t message_bytes);

    Piece source(const Batch& batch, std::uint64_t message) const;
    Piece target(const Batch& batch, std::uint64_t message) const;

    /// A place that no batch uses.
    Piece spare() const { return {targets_, per_batch * largest_, largest_}; }

    /// Checks what has arrived of a batch from `offset` on, for a short while, and gives the offset
    /// that it got to. Throws kernels::WrongAnswer.
    std::uint64_t check_some(const Batch& batch, std::uint64_t offset);
    void check_all(const Batch& batch);

private:
    std::uint64_t largest_;
    Region sources_;
    Region targets_;
    std::vector<std::uint32_t> pattern_;
    std::uint64_t serial_ = 0;
};

}  // namespace shakedown::worker::fabric
