#pragma once

#include <ucp/api/ucp.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "worker/fabric/library.hpp"

namespace shakedown::worker::fabric {

/// The site's UCX. Only its headers are needed to build.
struct Ucx {
    /// The oldest that has every call and field in use here, but for `memh`, which it passes over.
    static constexpr unsigned major = 1, oldest_minor = 10;

    Library library{"libucp.so.0"};

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member
#define SHAKEDOWN_UCP(name) decltype(&ucp_##name) name = library.find("ucp_" #name)
    SHAKEDOWN_UCP(get_version);
    SHAKEDOWN_UCP(get_version_string);
    SHAKEDOWN_UCP(init_version);
    SHAKEDOWN_UCP(context_query);
    SHAKEDOWN_UCP(cleanup);
    SHAKEDOWN_UCP(mem_map);
    SHAKEDOWN_UCP(mem_unmap);
    SHAKEDOWN_UCP(worker_create);
    SHAKEDOWN_UCP(worker_destroy);
    SHAKEDOWN_UCP(worker_get_address);
    SHAKEDOWN_UCP(worker_release_address);
    SHAKEDOWN_UCP(worker_progress);
    SHAKEDOWN_UCP(worker_get_efd);
    SHAKEDOWN_UCP(worker_arm);
    SHAKEDOWN_UCP(ep_create);
    SHAKEDOWN_UCP(tag_send_nbx);
    SHAKEDOWN_UCP(tag_recv_nbx);
    SHAKEDOWN_UCP(tag_recv_request_test);
    SHAKEDOWN_UCP(request_check_status);
    SHAKEDOWN_UCP(request_free);
#undef SHAKEDOWN_UCP
    decltype(&ucs_status_string) status_string = library.find("ucs_status_string");

    /// `UCX 1.13.1, /usr/lib/libucp.so.0`
    std::string description() const;
};

/// Loads it on first use. Throws kernels::Unsupported.
const Ucx& ucx();

/// Throws std::runtime_error, naming what was tried.
void check(ucs_status_t status, std::string_view what);

template <auto release>
struct UcxReleaser {
    void operator()(auto* handle) const { (ucx().*release)(handle); }
};

template <class Raw, auto release>
using UcxHandle = std::unique_ptr<std::remove_pointer_t<Raw>, UcxReleaser<release>>;

}  // namespace shakedown::worker::fabric
