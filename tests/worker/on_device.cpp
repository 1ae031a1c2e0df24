#include "tests/worker/on_device.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "kernels/catalog.hpp"
#include "worker/cuda/backend.hpp"
#include "worker/opencl/backend.hpp"

namespace shakedown::worker {
namespace {

const std::map<std::string, Settings> brief_settings{
    {"launch.roundtrip", {{"samples", {"1"}}}},
    {"launch.queued", {{"count", {"3"}}}},
    {"launch.increment", {{"samples", {"5"}}}},
    {"launch.enqueue", {{"count", {"3"}}}},
    {"launch.depth", {{"depth", {"1", "4"}}}},
    {"launch.duration", {{"samples", {"3"}}, {"kernel", {"10us"}}}},
    {"launch.argument_size", {{"count", {"3"}}}},
    {"launch.graph", {{"count", {"3"}}, {"nodes", {"2"}}}},
    {"launch.streams", {{"count", {"6"}}, {"streams", {"3"}}}},
    {"launch.wait", {{"samples", {"3"}}}},
    {"latency.global", {{"bytes", {"1KiB", "12800"}}, {"hops", {"1003"}}}},
    {"latency.lanes", {{"bytes", {"12800"}}, {"hops", {"7"}}, {"lanes", {"32"}}}},
    {"latency.constant", {{"bytes", {"1KiB", "64KiB"}}}},
    {"atomic.histogram", {{"block", {"256"}}, {"threads", {"1500"}}}},
    {"atomic.shared",
     {{"type", {"u32", "f32"}},
      {"op", {"add"}},
      {"contention", {"3"}},
      {"addressing", {"direct"}}}},
    {"atomic.global",
     {{"type", {"u32", "f32"}},
      {"op", {"add"}},
      {"contention", {"3"}},
      {"addressing", {"direct"}}}},
    {"memory.bandwidth", {{"bytes", {"128KiB"}}}},
    {"memory.errors", {{"share", {"0.1%"}}, {"patterns", {"1"}}}},
    {"transfer.bandwidth", {{"bytes", {"128KiB"}}}},
    {"compute.gemm", {{"side", {"64"}}, {"bursts", {"1"}}, {"rest", {"0"}}}},
    {"compute.errors", {{"time", {"1ms"}}}},
    {"load.burn", {{"time", {"10ms"}}, {"ramp", {"1ms"}}}},
    {"load.pulse", {{"time", {"20ms"}}, {"period", {"10ms"}}}},
    {"load.sustained", {{"time", {"10ms"}}}}};

std::unique_ptr<Backend> backend_named(const std::string& name) {
#ifdef SHAKEDOWN_HAS_CUDA
    if (name == "cuda") return cuda::make_backend();
#endif
    return name == "opencl" ? opencl::make_backend() : nullptr;
}

}  // namespace

void OnDevice::SetUp() {
    const auto backend = backend_named(GetParam());
    if (!backend) GTEST_SKIP() << "built without " << GetParam();
    std::vector<DeviceRecord> found;
    try {
        found = backend->devices("test");
    } catch (const kernels::DeviceError& error) {
        if (error.state != DeviceState::not_compiled) throw;
        GTEST_SKIP() << error.what();
    }
    if (found.empty()) GTEST_SKIP() << "no " << GetParam() << " device here";
    device =
        backend->open("test", std::ranges::min(found, {}, &DeviceRecord::type).id);  // a GPU first
}

std::vector<Result> OnDevice::measure(kernels::Device& on, const std::string& benchmark,
                                      Settings settings, std::vector<Result> settled) {
    if (const auto brief = brief_settings.find(benchmark); brief != brief_settings.end())
        settings.insert(brief->second.begin(), brief->second.end());
    const protocol::Measure request{.task = {benchmark, std::move(settings)},
                                    .technique = technique,
                                    .settled = std::move(settled),
                                    .is_repeat = is_repeat};
    poisoned =
        !kernels::Bench::run(kernels::find_benchmark(benchmark), request, {&on, "test", *this});
    return std::exchange(results_, {});
}

}  // namespace shakedown::worker
