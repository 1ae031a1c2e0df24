#include "model/codec.hpp"
#include "worker/fabric/methods.hpp"

namespace shakedown::worker::fabric {
namespace {

constexpr std::uint64_t trips_per_sample = 32;
constexpr std::uint64_t ping_bytes = 8;

/// Half the median of a batch's round trips, in microseconds.
double sample_round_trips(const Turn& turn) {
    const Batch batch = turn.messages.next_batch(trips_per_sample, ping_bytes);
    turn.port.tell(encode(batch));
    std::vector<double> trips(batch.count);
    for (std::uint64_t i = 0; i < batch.count; ++i) {
        const Transfer echo = turn.port.receive(turn.messages.target(batch, i));
        const kernels::Stopwatch watch;
        turn.port.await(turn.port.send(turn.messages.source(batch, i)));
        turn.port.await(echo);
        trips[i] = watch.microseconds();
    }
    turn.messages.check_all(batch);
    return median(std::move(trips)) / 2;
}

}  // namespace

kernels::Figures time_round_trips(const Turn& turn) {
    // Over TCP the figure is not judged, and would take cores from the node's other ports.
    Technique technique = turn.technique;
    if (!turn.port.files().has_rdma) technique.sample_time_s = 0;
    sample_round_trips(turn);  // to warm up
    return {kernels::sample_until_precise(technique, [&] { return sample_round_trips(turn); }),
            {{"message_bytes", std::to_string(ping_bytes)}}};
}

void echo_batch(const Turn& turn, const Batch& batch) {
    for (std::uint64_t i = 0; i < batch.count; ++i) {
        const Piece piece = turn.messages.target(batch, i);
        turn.port.await(turn.port.receive(piece));
        turn.port.await(turn.port.send(piece));
    }
}

}  // namespace shakedown::worker::fabric
