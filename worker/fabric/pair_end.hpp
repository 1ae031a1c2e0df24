#pragma once

#include <map>
#include <string>
#include <tuple>

#include "kernels/harness/bench.hpp"
#include "worker/fabric/messages.hpp"

namespace shakedown::worker::fabric {

/// One end of each of the pairs that a port is in. The two ends agree over the link itself, before
/// and after each point, so both report the same unless the link is lost.
class PairEnd {
public:
    PairEnd(PortFiles files, kernels::Reporter& reporter)
        : port_(std::move(files)), reporter_(reporter) {}

    const std::string& address() const { return port_.address(); }

    /// Member 0 sends. False once the ends are out of step, after which this one measures no more.
    bool measure(const protocol::Measure& request, const std::string& partner);

private:
    struct Point;

    void take(const Point& point, Result& row);
    Messages& messages_for(const Point& point);
    bool agree(Result& row, double extra_s);

    Port port_;
    kernels::Reporter& reporter_;
    std::map<std::tuple<PortMemory, std::uint64_t, std::uint64_t>, Messages> messages_;
    bool is_sound_ = true;
};

}  // namespace shakedown::worker::fabric
