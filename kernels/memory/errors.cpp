#include <fmt/format.h>

#include <algorithm>

#include "kernels/memory/benchmarks.hpp"
#include "kernels/memory/patterns.hpp"

namespace shakedown::kernels::memory {
namespace {

const Metric errors_metric{.name = "memory.errors",
                           .title = "Corrupted words in the memory check",
                           .unit = "count",
                           .better = Better::lower};

using Pieces = std::vector<std::unique_ptr<Buffer>>;

/// In pieces, which keeps each kernel short and each buffer within the device's limit.
Pieces take_memory(Device& device, std::uint64_t wanted) {
    const std::uint64_t piece_bytes =
        in_granules(std::min<std::uint64_t>(device.capabilities().max_buffer_bytes, 1 << 30));
    Pieces pieces;
    try {
        for (std::uint64_t left = wanted; left > 0; left -= pieces.back()->bytes()) {
            auto piece = device.allocate(std::min(left, piece_bytes));
            piece->fill(0);  // OpenCL allocates on first use
            pieces.push_back(std::move(piece));
        }
    } catch (const OutOfMemory&) {
        // Free memory is an estimate. The result's details say how much was checked.
        if (pieces.empty()) throw;
    }
    return pieces;
}

struct Findings {
    std::uint64_t errors = 0;
    std::string first;
};

/// All is written before any is read, so that two addresses which reach one cell are caught.
void check_pass(Device& device, const Pieces& pieces, Pattern first_pattern, Findings& findings) {
    const auto pattern_of = [&](std::size_t piece) {
        return Pattern{make_pattern(first_pattern.key, piece).key, first_pattern.flip};
    };
    for (std::size_t i = 0; i < pieces.size(); ++i)
        bind_write(device, *pieces[i], pattern_of(i))->run();
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        PatternCheck check(device, *pieces[i], pattern_of(i));
        check.kernel().run();
        const CheckReport report = check.report(1);
        findings.errors += report.errors;
        if (findings.first.empty())
            findings.first = check.describe(report, i * pieces.front()->bytes());
    }
}

/// NVIDIA's driver wipes freed memory in the background, for 4 ms a GiB on an H100, and no call
/// waits for that. Until it is over, the next benchmark's copies to the device run at half speed.
void give_back(const Device& device, Pieces pieces, std::uint64_t bytes) {
    pieces.clear();
    if (!device.capabilities().is_cpu()) sleep_for(static_cast<double>(bytes >> 30) * 0.008);
}

Figures check_memory(const Bench& bench, std::uint64_t wanted) {
    Pieces pieces = take_memory(bench.device(), wanted);
    std::uint64_t bytes = 0;
    for (const auto& piece : pieces) bytes += piece->bytes();

    Findings findings;
    for (std::uint64_t number = 0; number < bench.options().whole("patterns"); ++number)
        for (const unsigned flip : {0U, ~0U})
            check_pass(bench.device(), pieces,
                       {make_pattern(bench.technique().seed, number).key, flip}, findings);
    give_back(bench.device(), std::move(pieces), bytes);
    if (findings.errors > 0)
        throw WrongAnswer(fmt::format("corrupted words: {} in {} MiB; {}", findings.errors,
                                      bytes >> 20, findings.first));
    return {{static_cast<double>(findings.errors)}, {{"checked_bytes", std::to_string(bytes)}}};
}

void run_errors(Bench& bench) {
    const Point point{.metric = errors_metric,
                      .method = "address-pattern/1",
                      .standing = Standing::headline,
                      .planned_s = 5.0 * static_cast<double>(bench.options().whole("patterns"))};
    bench.measure(point, [&] {
        const double share = static_cast<double>(bench.device().free_bytes()) *
                             bench.long_work(bench.options().real("share"));
        return check_memory(
            bench, std::max(in_granules(static_cast<std::uint64_t>(share)), granule_bytes));
    });
}

}  // namespace

Benchmark errors() {
    return {{.name = errors_metric.name,
             .summary = "Address-dependent patterns and their inverses, written and read back",
             .parameters = {{.name = "share",
                             .help = "of the free memory",
                             .kind = ValueKind::share,
                             .defaults = {"80%"},
                             .least = 0.0001,
                             .most = 1},
                            {.name = "patterns",
                             .help = "each is followed by its inverse",
                             .defaults = {"2"},
                             .least = 1,
                             .most = 1000}},
             .metrics = {errors_metric}},
            run_errors};
}

}  // namespace shakedown::kernels::memory
