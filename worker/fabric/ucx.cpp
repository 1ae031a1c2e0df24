#include "worker/fabric/ucx.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "kernels/device/errors.hpp"
#include "worker/fabric/gpu.hpp"

namespace shakedown::worker::fabric {
namespace {

Ucx load_ucx() try {
    // A GPU's module starts its driver as it is loaded, which a sick GPU can hang.
    setenv("UCX_MODULES", is_given_gpu() ? "^gda,rocm,ze" : "^cuda,gda,rocm,ze", 1);
    setenv("UCX_WARN_UNUSED_ENV_VARS", "n", 1);
    Ucx calls;
    unsigned major = 0;
    unsigned minor = 0;
    unsigned release = 0;
    calls.get_version(&major, &minor, &release);
    if (major == Ucx::major && minor < Ucx::oldest_minor)
        throw kernels::Unsupported(fmt::format("{}, is older than {}.{}", calls.description(),
                                               Ucx::major, Ucx::oldest_minor));
    return calls;
} catch (const kernels::Unsupported& lack) {
    throw kernels::Unsupported(fmt::format(
        "{}; install UCX, load its module, or add its folder to LD_LIBRARY_PATH", lack.what()));
}

}  // namespace

std::string Ucx::description() const {
    return fmt::format("UCX {}, {}", get_version_string(), library.path());
}

const Ucx& ucx() {
    static const Ucx calls = load_ucx();
    return calls;
}

void check(ucs_status_t status, std::string_view what) {
    if (status != UCS_OK)
        throw std::runtime_error(
            fmt::format("UCX cannot {}: {}", what, ucx().status_string(status)));
}

}  // namespace shakedown::worker::fabric
