#include "worker/fabric/traffic_proof.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "kernels/harness/timing.hpp"

namespace shakedown::worker::fabric {

bool TrafficProof::require(const Traffic& payload, double lag_s) const {
    for (const kernels::Stopwatch watch;; kernels::sleep_for(0.01)) {
        const std::optional<Traffic> now = traffic_of(port_);
        if (!before_ || !now || (port_.has_rdma && now->sent == 0 && now->received == 0))
            return false;
        // After a reset, as by a fabric's performance manager, the rise is unknown.
        if (now->sent < before_->sent || now->received < before_->received) return false;

        const Traffic rise{now->sent - before_->sent, now->received - before_->received};
        const bool has_sent = rise.sent >= payload.sent;
        if (has_sent && rise.received >= payload.received) return true;
        // Two ports that RoCE has bonded may show the counters of only one.
        if (port_.has_rdma && port_.name.find("bond") != std::string::npos) return false;
        if (watch.seconds() >= lag_s)
            throw std::runtime_error(fmt::format(
                "the traffic took another port: {} counted {} of the {} bytes {}{}", port_.name,
                has_sent ? rise.received : rise.sent, has_sent ? payload.received : payload.sent,
                has_sent ? "received" : "sent",
                port_.has_rdma ? "" : "; give each rail a subnet or routing rules of its own"));
    }
}

}  // namespace shakedown::worker::fabric
