#include "kernels/device/peer_access.hpp"
#include "kernels/memory/patterns.hpp"
#include "kernels/peer/benchmarks.hpp"
#include "kernels/peer/ends.hpp"

namespace shakedown::kernels::peer {
namespace {

const Metric copy_metric{.name = "peer.bandwidth",
                         .title = "Copies from one device to another",
                         .unit = "GB/s",
                         .better = Better::higher,
                         .side = Side::host,
                         .tolerance = 0.10};

std::uint64_t copy_bytes(const Bench& bench, std::uint64_t usual) {
    const Options& options = bench.options();
    return options.is_auto("bytes") ? usual : memory::in_granules(options.whole("bytes"));
}

Figures as_rates(Samples seconds, std::uint64_t bytes) {
    for (double& sample : seconds) sample = static_cast<double>(bytes) / sample / 1e9;
    return {std::move(seconds), {{"buffer_bytes", std::to_string(bytes)}}};
}

Samples time_copies(const Bench& bench, Buffer& target, const Buffer& source) {
    const auto copy = bench.device().peer_access()->bind_copy(target, source);
    const auto seconds_for = [&](std::uint64_t times) {
        const Stopwatch watch;
        copy->run(times);
        return watch.seconds();
    };
    // Half the usual length of a sample, since a node has many pairs.
    const std::uint64_t times = calibrate_linear(1, 4096, kernel_seconds / 2, seconds_for);
    return bench.sample([&] { return seconds_for(times) / static_cast<double>(times); });
}

Figures direct_copies(const Bench& bench) {
    const std::uint64_t bytes = copy_bytes(bench, 64 << 20);
    const Pattern pattern = memory::make_pattern(bench.technique().seed, 0);
    const auto own = bench.device().allocate(bytes);
    if (is_sender(bench))
        memory::bind_write(bench.device(), *own, pattern)->run();
    else
        own->fill(0);
    Samples seconds = on_loan(bench, is_sender(bench) ? nullptr : own.get(), bytes,
                              [&](Buffer& target) { return time_copies(bench, target, *own); });
    if (!is_sender(bench)) memory::verify_pattern(bench.device(), *own, pattern);
    return as_rates(std::move(seconds), bytes);
}

Figures staged_copies(const Bench& bench) {
    Device& device = bench.device();
    const auto own = device.allocate(copy_bytes(bench, 16 << 20));
    const auto pattern = [&](std::uint64_t round) {
        return memory::make_pattern(bench.technique().seed, round);
    };
    return as_rates(
        time_staged_copies(
            bench, *own,
            [&](auto round) { memory::bind_write(device, *own, pattern(round))->run(); },
            [&](auto round) { memory::verify_pattern(device, *own, pattern(round)); }),
        own->bytes());
}

void run_peer_copies(Bench& bench) {
    measure_pair(bench, copy_metric, {"copy-engine-write/1", Timer::host, direct_copies},
                 {"host-staged/1", Timer::host, staged_copies});
}

}  // namespace

Benchmark bandwidth() {
    return {{.name = copy_metric.name,
             .summary = "Copies from each device of a node to each other one, verified",
             .parameters = {{.name = "bytes",
                             .help = "size of one copy; auto: 64MiB, or 16MiB through the host",
                             .kind = ValueKind::bytes,
                             .defaults = {"auto"},
                             .least = memory::granule_bytes,
                             .most = 0x1p32,
                             .choices = {"auto"}}},
             .metrics = {copy_metric},
             .scope = Scope::device_pair},
            run_peer_copies};
}

}  // namespace shakedown::kernels::peer
