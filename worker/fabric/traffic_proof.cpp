#include "worker/fabric/traffic_proof.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "kernels/harness/timing.hpp"

namespace shakedown::worker::fabric {
namespace {

std::string shortfall(const PortFiles& port, const Traffic& rise, const Traffic& payload) {
    const std::string counted =
        rise.sent < payload.sent
            ? fmt::format("{} of the {} bytes sent", rise.sent, payload.sent)
            : fmt::format("{} of the {} bytes received", rise.received, payload.received);
    return fmt::format(
        "the traffic took another port: {} counted {}{}", port.name, counted,
        port.has_rdma ? "" : "; give each rail a subnet or routing rules of its own");
}

}  // namespace

std::optional<Traffic> TrafficProof::rise() const {
    const std::optional<Traffic> now = traffic_of(port_);
    if (!before_ || !now || (port_.has_rdma && now->sent == 0 && now->received == 0))
        return std::nullopt;
    // They were reset, as by a fabric's performance manager.
    if (now->sent < before_->sent || now->received < before_->received) return std::nullopt;
    return Traffic{now->sent - before_->sent, now->received - before_->received};
}

bool TrafficProof::require(const Traffic& payload, double lag_s) const {
    // Two ports that RoCE has bonded may show the counters of only one.
    const bool is_bond = port_.has_rdma && port_.name.find("bond") != std::string::npos;
    for (const kernels::Stopwatch watch;; kernels::sleep_for(0.01)) {
        const std::optional<Traffic> counted = rise();
        if (!counted) return false;
        if (counted->sent >= payload.sent && counted->received >= payload.received) return true;
        if (is_bond) return false;
        if (watch.seconds() >= lag_s) throw std::runtime_error(shortfall(port_, *counted, payload));
    }
}

}  // namespace shakedown::worker::fabric
