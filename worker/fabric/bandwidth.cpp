#include <algorithm>

#include "model/codec.hpp"
#include "worker/fabric/methods.hpp"
#include "worker/fabric/rate_samples.hpp"

namespace shakedown::worker::fabric {
namespace {

constexpr std::uint64_t smallest_message = 4096;
constexpr double warm_batch_s = 0.02;

/// A batch is as large as fits in the time or in the memory. It is checked once it has arrived,
/// and off the clock, since no core compares memory as fast as a port of 400 Gbit/s fills it.
class Stream {
public:
    explicit Stream(const Turn& turn) : turn_(turn), port_(turn.port), messages_(turn.messages) {}

    kernels::Figures run() {
        warm_up();
        RateSamples samples(turn_.duration_s, turn_.technique.repeats);
        const kernels::Stopwatch clock;
        std::uint64_t timed_bytes = 0;
        do {
            const double began_s = clock.seconds();
            const double left_s = std::max(turn_.duration_s - began_s, turn_.duration_s / 4);
            take_batch(message_bytes_for(left_s));
            samples.add_batch(began_s, arrivals_, batch_.message_bytes);
            timed_bytes += batch_.bytes();
            check_batch();
        } while (!samples.has_enough(clock.seconds()));
        return {samples.rates(),
                {{"message_bytes", std::to_string(batch_.message_bytes)},
                 {"timed_bytes", std::to_string(timed_bytes)}}};
    }

private:
    /// Opens TCP's window, and tells roughly how fast the link is.
    void warm_up() {
        std::uint64_t message_bytes = smallest_message;
        do {
            take_batch(std::min(message_bytes, messages_.largest()));
            messages_.check_all(batch_);
            message_bytes *= 2;
        } while (arrivals_.back() < warm_batch_s && !is_full());
    }

    bool is_full() const { return batch_.message_bytes == messages_.largest(); }

    std::uint64_t message_bytes_for(double seconds) const {
        const auto bytes = static_cast<std::uint64_t>(static_cast<double>(batch_.message_bytes) *
                                                      seconds / arrivals_.back());
        return std::clamp(bytes / smallest_message * smallest_message, smallest_message,
                          messages_.largest());
    }

    void take_batch(std::uint64_t message_bytes) {
        batch_ = messages_.next_batch(Messages::per_batch, message_bytes);
        std::vector<Transfer> transfers(batch_.count);
        for (std::uint64_t i = 0; i < batch_.count; ++i)
            transfers[i] = port_.receive(messages_.target(batch_, i));
        arrivals_.clear();
        const kernels::Stopwatch watch;
        port_.tell(encode(batch_));
        for (const Transfer& transfer : transfers) {
            port_.await(transfer);
            arrivals_.push_back(watch.seconds());
        }
    }

    /// A fast link would idle for most of the time, and pairs that are to load an uplink together
    /// would seldom meet there. So it carries ballast meanwhile, which counts for nothing.
    void check_batch() {
        if (!is_full()) return messages_.check_all(batch_);
        std::vector<Transfer> ballast;
        for (std::uint64_t checked = 0; checked < batch_.bytes();) {
            if (ballast.empty() || port_.is_done(ballast.back())) ask_for(ballast);
            checked = messages_.check_some(batch_, checked);
        }
        for (const Transfer& transfer : ballast) port_.await(transfer);
    }

    void ask_for(std::vector<Transfer>& ballast) {
        for (std::uint64_t i = 0; i < batch_.count; ++i)
            ballast.push_back(port_.receive(messages_.spare()));
        port_.tell(encode(batch_));
    }

    const Turn& turn_;
    Port& port_;
    Messages& messages_;
    Batch batch_;
    std::vector<double> arrivals_;
};

}  // namespace

kernels::Figures receive_stream(const Turn& turn) {
    return Stream(turn).run();
}

void send_batch(const Turn& turn, const Batch& batch) {
    std::vector<Transfer> transfers(batch.count);
    for (std::uint64_t i = 0; i < batch.count; ++i)
        transfers[i] = turn.port.send(turn.messages.source(batch, i));
    for (const Transfer& transfer : transfers) turn.port.await(transfer, turn.duration_s);
}

}  // namespace shakedown::worker::fabric
