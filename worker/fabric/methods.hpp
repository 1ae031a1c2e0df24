#pragma once

#include "kernels/harness/bench.hpp"
#include "worker/fabric/messages.hpp"

/// What the two ends of a pair do. One leads: it asks for batches, times and checks them, and so
/// alone decides when there are enough. The other follows until it is asked for an empty one.
namespace shakedown::worker::fabric {

struct Turn {
    Port& port;
    Messages& messages;
    const Technique& technique;
    double duration_s;  // of a stream
};

/// `fabric.bandwidth`, where the receiver leads.
kernels::Figures receive_stream(const Turn& turn);
void send_batch(const Turn& turn, const Batch& batch);

/// `fabric.latency`, where the sender does.
kernels::Figures time_round_trips(const Turn& turn);
void echo_batch(const Turn& turn, const Batch& batch);

}  // namespace shakedown::worker::fabric
