#include <fmt/format.h>

#include <array>
#include <atomic>

#include "kernels/host/benchmarks.hpp"
#include "kernels/host/crew.hpp"

namespace shakedown::kernels::host {
namespace {

// One channel of twelve is 8%.
const Metric stream_metric{.name = "host.bandwidth",
                           .title = "Reading the host's memory",
                           .unit = "GB/s",
                           .better = Better::higher,
                           .side = Side::host,
                           .tolerance = 0.07};

/// What is summed, checked and counted at a time.
constexpr std::size_t words_in_piece = 8192;

/// Word i holds i times this. Every bit changes often, and a piece's sum is known in closed form.
constexpr std::uint64_t word_step = 0x9E3779B97F4A7C15;

struct alignas(128) PieceCount {
    std::atomic<std::uint64_t> read = 0;
};

/// Four sums, so that no addition waits for the last.
std::uint64_t sum_of_piece(const std::uint64_t* words) {
    std::array<std::uint64_t, 4> sums{};
    for (const std::uint64_t* end = words + words_in_piece; words != end; words += sums.size()) {
        sums[0] += words[0];
        sums[1] += words[1];
        sums[2] += words[2];
        sums[3] += words[3];
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/// `first` is the share's place in the whole buffer, in words.
void read_until(const std::atomic<bool>& is_over, std::span<const std::uint64_t> share,
                std::uint64_t first, PieceCount& count) {
    for (std::uint64_t piece = 0; !is_over.load(std::memory_order_relaxed); ++piece) {
        const std::uint64_t at = piece * words_in_piece % share.size();
        const std::uint64_t expected =
            word_step * (words_in_piece * (first + at) + words_in_piece * (words_in_piece - 1) / 2);
        if (const std::uint64_t sum = sum_of_piece(&share[at]); sum != expected)
            throw WrongAnswer(
                fmt::format("the 64 KiB from byte {:#x} sum to {:016x} instead of {:016x}",
                            (first + at) * sizeof(std::uint64_t), sum, expected));
        count.read.store(piece + 1, std::memory_order_relaxed);
    }
}

/// No core waits for another, so one that is interrupted costs only its own part of a sample.
Samples stream_rates(const Bench& bench, Crew& crew) {
    const auto first_of = [&](std::size_t member) { return member * crew.share_of(0).size(); };
    crew.prepare([&](std::size_t member) {
        std::uint64_t index = first_of(member);
        for (std::uint64_t& word : crew.share_of(member)) word = word_step * index++;
    });

    std::vector<PieceCount> counts(crew.size());
    const auto bytes_read = [&] {
        std::uint64_t pieces = 0;
        for (const PieceCount& count : counts) pieces += count.read.load(std::memory_order_relaxed);
        return static_cast<double>(pieces * words_in_piece * sizeof(std::uint64_t));
    };
    const auto rate = [&] {
        const Stopwatch watch;
        const double before = bytes_read();
        sleep_for(2 * kernel_seconds);
        return (bytes_read() - before) / watch.seconds() / 1e9;
    };
    std::atomic<bool> is_over = false;
    Samples rates;
    crew.measure(
        crew.size(),
        [&](std::size_t member) {
            read_until(is_over, crew.share_of(member), first_of(member), counts[member]);
        },
        [&] {
            sleep_for(4 * kernel_seconds);  // while the caches give up what was written
            rates = bench.sample(rate);
            is_over = true;
        });
    return rates;
}

void run_streams(Bench& bench) {
    measure_numa_nodes(bench, stream_metric, "read-sum/1", stream_rates);
}

}  // namespace

Benchmark bandwidth() {
    return {{.name = stream_metric.name,
             .summary = "All cores of each NUMA node read its memory, verified",
             .parameters = {bytes_parameter()},
             .metrics = {stream_metric},
             .scope = Scope::node},
            run_streams};
}

}  // namespace shakedown::kernels::host
