#include "kernels/catalog.hpp"

#include <stdexcept>

#include "kernels/atomic/benchmarks.hpp"
#include "kernels/collective/benchmarks.hpp"
#include "kernels/compute/benchmarks.hpp"
#include "kernels/fabric/benchmarks.hpp"
#include "kernels/host/benchmarks.hpp"
#include "kernels/latency/benchmarks.hpp"
#include "kernels/launch/benchmarks.hpp"
#include "kernels/load/benchmarks.hpp"
#include "kernels/memory/benchmarks.hpp"
#include "kernels/peer/benchmarks.hpp"
#include "kernels/transfer/benchmarks.hpp"

namespace shakedown::kernels {
namespace {

// The loads follow a device's other figures, which their heat would move. The check of the SMs
// follows them, since a weak one fails when hot.
const std::vector<Benchmark>& catalog() {
    // clang-format off
    static const std::vector<Benchmark> benchmarks{
        launch::roundtrip(),
        launch::queued(),
        launch::increment(),
        launch::enqueue(),
        launch::depth(),
        launch::duration(),
        launch::argument_size(),
        launch::graph(),
        launch::streams(),
        launch::wait(),
        latency::global(),
        latency::lanes(),
        latency::constant(),
        latency::shared(),
        atomic::histogram(),
        atomic::shared(),
        atomic::global(),
        atomic::dependent(),
        transfer::bandwidth(),
        memory::bandwidth(),
        memory::errors(),
        compute::gemm(),
        load::sustained(),
        load::burn(),
        load::pulse(),
        compute::errors(),
        host::bandwidth(),
        host::latency(),
        peer::bandwidth(),
        peer::latency(),
        collective::allreduce(),
    };
    // clang-format on
    return benchmarks;
}

}  // namespace

const std::vector<BenchmarkInfo>& benchmark_infos() {
    static const std::vector<BenchmarkInfo> infos = [] {
        std::vector<BenchmarkInfo> each;
        for (const Benchmark& benchmark : catalog()) each.push_back(benchmark.info);
        each.insert(each.end(), {fabric::bandwidth(), fabric::latency()});
        return each;
    }();
    return infos;
}

const Benchmark& find_benchmark(std::string_view name) {
    for (const Benchmark& benchmark : catalog())
        if (benchmark.info.name == name) return benchmark;
    throw std::out_of_range("this worker has no benchmark " + std::string(name));
}

}  // namespace shakedown::kernels
