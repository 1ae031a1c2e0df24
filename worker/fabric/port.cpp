#include "worker/fabric/port.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
#include <sys/resource.h>

#include <cstdlib>

#include "kernels/harness/timing.hpp"
#include "model/units.hpp"

namespace shakedown::worker::fabric {
namespace {

constexpr std::size_t inbox_bytes = 1 << 20;
constexpr ucp_tag_t whole_tag = ~ucp_tag_t{0};
constexpr ucp_tag_t control_bit = 1;

/// A tag names its sender, so that nothing from an earlier partner is taken for this one's.
ucp_tag_t tag_of(const std::string& address) {
    return std::hash<std::string>()(address) & ~control_bit;
}

/// The site's other settings stand, such as its GID index and its service level.
void hold_ucx_to(const PortFiles& port) {
    std::string transports = port.has_rdma ? "rc" : "tcp";
    // Not cuda_ipc, which takes NVLink where that joins nodes.
    if (is_given_gpu()) transports += ",cuda_copy,gdr_copy";
    setenv("UCX_NET_DEVICES", port.full_name.c_str(), 1);
    setenv("UCX_TLS", transports.c_str(), 1);
    if (port.has_rdma) return;
    // Over a cut link, a blocking connect(2) takes two minutes to fail.
    setenv("UCX_TCP_CONN_NB", "y", 1);
    // By rendezvous, the messages of a batch would all end together, and not one after another.
    setenv("UCX_RNDV_THRESH", "inf", 1);
}

/// Over TCP each partner keeps a socket, and there may be thousands.
void allow_all_descriptors() {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

[[noreturn]] void lose_link(ucs_status_t status) {
    throw LinkLost(fmt::format("the connection was lost ({})", ucx().status_string(status)));
}

/// Null if it is done already.
Transfer begun(ucs_status_ptr_t request) {
    const auto number = reinterpret_cast<std::intptr_t>(request);
    if (number < 0 && number >= UCS_ERR_LAST) lose_link(static_cast<ucs_status_t>(number));
    return Transfer(request);
}

}  // namespace

Port::Port(PortFiles files) : files_(std::move(files)), inbox_(inbox_bytes, '\0') {
    allow_all_descriptors();
    open_context();
    if (is_given_gpu()) open_gpu();
    open_worker();
}

void Port::open_context() {
    hold_ucx_to(files_);
    ucp_params_t parameters{.field_mask = UCP_PARAM_FIELD_FEATURES, .features = UCP_FEATURE_TAG};
    if (!files_.has_rdma) parameters.features |= UCP_FEATURE_WAKEUP;
    ucp_context_h context = nullptr;
    check(ucx().init_version(Ucx::major, Ucx::oldest_minor, &parameters, nullptr, &context),
          fmt::format("use {} (`ucx_info -d` lists what it can)", files_.full_name));
    context_.reset(context);
}

void Port::open_gpu() {
    ucp_context_attr_t found{.field_mask = UCP_ATTR_FIELD_MEMORY_TYPES};
    check(ucx().context_query(context_.get(), &found), "list its kinds of memory");
    if ((found.memory_types >> UCS_MEMORY_TYPE_CUDA & 1) == 0) {
        why_no_gpu_ = ucx().description() + ", was built without CUDA, or does not see the GPU";
        return;
    }
    try {
        gpu_.emplace();
    } catch (const std::runtime_error& error) {
        why_no_gpu_ = fmt::format("the nearest GPU cannot be opened: {}", error.what());
    }
}

void Port::open_worker() {
    const ucp_worker_params_t parameters{.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                         .thread_mode = UCS_THREAD_MODE_SINGLE};
    ucp_worker_h worker = nullptr;
    check(ucx().worker_create(context_.get(), &parameters, &worker), "open " + files_.full_name);
    worker_.reset(worker);
    if (!files_.has_rdma) check(ucx().worker_get_efd(worker, &events_), "wait for messages");

    ucp_address_t* address = nullptr;
    std::size_t length = 0;
    check(ucx().worker_get_address(worker, &address, &length), "give its address");
    address_.assign(reinterpret_cast<const char*>(address), length);
    ucx().worker_release_address(worker, address);
    own_tag_ = tag_of(address_);
}

Region Port::allocate(PortMemory memory, std::size_t bytes) const {
    if (memory == PortMemory::host) return {context_.get(), nullptr, bytes};
    if (!gpu_) throw kernels::Unsupported(why_no_gpu_);
    return {context_.get(), &*gpu_, bytes};
}

// Without a handler, UCX aborts when an RDMA connection fails. It is not asked to watch for that:
// its mode for doing so chooses other protocols than MPI and ucx_perftest get.
void Port::connect(const std::string& partner, double patience_s) {
    patience_s_ = patience_s;
    partner_tag_ = tag_of(partner);
    ucp_ep_h& endpoint = endpoints_[partner];
    const ucp_ep_params_t parameters{
        .field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLER,
        .address = reinterpret_cast<const ucp_address_t*>(partner.data()),
        .err_handler = {.cb = [](void*, ucp_ep_h, ucs_status_t) {}}};
    if (endpoint == nullptr)
        check(ucx().ep_create(worker_.get(), &parameters, &endpoint),
              "find a way from " + files_.full_name + " to the other port");
    endpoint_ = endpoint;
}

Transfer Port::send(const Piece& piece) {
    payload_.sent += piece.bytes;
    const ucp_request_param_t parameters = piece.region.request_parameters();
    return begun(ucx().tag_send_nbx(endpoint_, piece.region.data() + piece.offset, piece.bytes,
                                    own_tag_, &parameters));
}

Transfer Port::receive(const Piece& piece) {
    payload_.received += piece.bytes;
    const ucp_request_param_t parameters = piece.region.request_parameters();
    return begun(ucx().tag_recv_nbx(worker_.get(), piece.region.data() + piece.offset, piece.bytes,
                                    partner_tag_, whole_tag, &parameters));
}

void Port::tell(const std::string& message) const {
    const ucp_request_param_t parameters{};
    await(begun(ucx().tag_send_nbx(endpoint_, message.data(), message.size(),
                                   own_tag_ | control_bit, &parameters)));
}

std::string Port::hear(double extra_s) {
    const ucp_request_param_t parameters{.op_attr_mask = UCP_OP_ATTR_FLAG_NO_IMM_CMPL};
    const Transfer transfer =
        begun(ucx().tag_recv_nbx(worker_.get(), inbox_.data(), inbox_.size(),
                                 partner_tag_ | control_bit, whole_tag, &parameters));
    await(transfer, extra_s);
    ucp_tag_recv_info_t received{};
    ucx().tag_recv_request_test(transfer.get(), &received);
    return inbox_.substr(0, received.length);
}

bool Port::is_done(const Transfer& transfer) const {
    if (!transfer) return true;
    ucs_status_t status = ucx().request_check_status(transfer.get());
    while (status == UCS_INPROGRESS && ucx().worker_progress(worker_.get()) > 0)
        status = ucx().request_check_status(transfer.get());
    if (status != UCS_OK && status != UCS_INPROGRESS) lose_link(status);
    return status == UCS_OK;
}

void Port::await(const Transfer& transfer, double extra_s) const {
    const kernels::Stopwatch watch;
    while (!is_done(transfer)) {
        const double waited_s = watch.seconds();
        if (waited_s > patience_s_ + extra_s)
            throw LinkLost("nothing got through for " + format_seconds(patience_s_));
        rest(waited_s);
    }
}

/// With RDMA it spins, since waking up takes longer than a message does.
void Port::rest(double waited_s) const {
    if (files_.has_rdma) {
        if (waited_s > 50e-6) sched_yield();
    } else if (ucx().worker_arm(worker_.get()) == UCS_OK) {
        pollfd events{.fd = events_, .events = POLLIN};
        poll(&events, 1, 50);
    }
}

}  // namespace shakedown::worker::fabric
