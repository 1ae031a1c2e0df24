#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "model/port_files.hpp"
#include "model/port_memory.hpp"
#include "worker/fabric/region.hpp"

namespace shakedown::worker::fabric {

/// Nothing gets through, or no more. UCX cannot be used after that.
struct LinkLost : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A message under way.
using Transfer = UcxHandle<ucs_status_ptr_t, &Ucx::request_free>;

/// UCX, held to one network port, and talking to one partner at a time. Messages arrive in the
/// order in which they were sent. Make only one in a process: UCX is set up by the environment.
class Port {
public:
    explicit Port(PortFiles files);

    const PortFiles& files() const { return files_; }
    const std::string& address() const { return address_; }

    /// Throws kernels::Unsupported where this port cannot send from such memory.
    Region allocate(PortMemory memory, std::size_t bytes) const;

    /// From here on, any wait of more than `patience_s` throws LinkLost.
    void connect(const std::string& partner, double patience_s);

    Transfer send(const Piece& piece);
    Transfer receive(const Piece& piece);
    bool is_done(const Transfer& transfer) const;
    void await(const Transfer& transfer, double extra_s = 0) const;

    /// The bytes of all pieces since the last call.
    Traffic take_payload() { return std::exchange(payload_, {}); }

    /// For the few words by which the two ends keep in step.
    void tell(const std::string& message) const;
    std::string hear(double extra_s = 0);

private:
    void open_context();
    void open_gpu();
    void open_worker();
    void rest(double waited_s) const;

    PortFiles files_;
    std::optional<Gpu> gpu_;
    std::string why_no_gpu_ = "no NVIDIA GPU is at hand for this port";
    std::string inbox_;
    UcxHandle<ucp_context_h, &Ucx::cleanup> context_;
    UcxHandle<ucp_worker_h, &Ucx::worker_destroy> worker_;
    int events_ = -1;  // the worker's descriptor to sleep on; none with RDMA
    std::string address_;

    /// By address. They go with the worker: to close one, its partner would have to attend.
    std::map<std::string, ucp_ep_h> endpoints_;
    ucp_ep_h endpoint_ = nullptr;
    ucp_tag_t own_tag_ = 0;
    ucp_tag_t partner_tag_ = 0;
    double patience_s_ = 0;
    Traffic payload_;
};

}  // namespace shakedown::worker::fabric
