#include <fmt/format.h>

#include "kernels/host/benchmarks.hpp"
#include "kernels/host/crew.hpp"
#include "kernels/latency/chain.hpp"

namespace shakedown::kernels::host {
namespace {

const Metric load_metric{.name = "host.latency",
                         .title = "A load from the host's memory",
                         .unit = "ns",
                         .better = Better::lower,
                         .side = Side::host,
                         .tolerance = 0.15};

/// Wider than what a prefetcher fetches beside a line.
constexpr std::uint32_t words_in_stride = 32;
constexpr unsigned links_in_block = words_in_block / words_in_stride;
constexpr std::uint64_t hops_in_sample = 4 * links_in_block;

/// The chain takes each block in an order of its own, and then goes on to the next. So it defeats
/// the prefetchers and spares the TLB, whatever the size of a page.
class BlockChain {
public:
    BlockChain(std::size_t words, std::uint64_t seed)
        : links_(words / words_in_stride), seed_(seed) {}

    std::uint64_t word_at(std::uint64_t position) const {
        const std::uint64_t block = position % links_ / links_in_block;
        const Chain order = kernels::latency::make_chain(links_in_block * 4, 4, seed_ + block);
        return (block * words_in_block) +
               (std::uint64_t{chain_word(order, position % links_in_block)} * words_in_stride);
    }

private:
    std::uint64_t links_;
    std::uint64_t seed_;
};

Samples load_times(const Bench& bench, Crew& crew) {
    const std::span<std::uint64_t> words = crew.words();
    const BlockChain chain(words.size(), bench.technique().seed);
    crew.prepare([&](std::size_t member) {
        const std::span<std::uint64_t> share = crew.share_of(member);
        const std::uint64_t links = share.size() / words_in_stride;
        std::uint64_t word = chain.word_at(member * links);
        for (std::uint64_t link = member * links; link < (member + 1) * links; ++link)
            word = words[word] = chain.word_at(link + 1);
    });
    // The links alone might fit the cache, and are pushed out by reading all that lies between.
    crew.prepare([&](std::size_t member) {
        const std::span<std::uint64_t> share = crew.share_of(member);
        [[maybe_unused]] volatile std::uint64_t seen = 0;
        for (std::size_t word = 0; word < share.size(); word += 8) seen = share[word];
    });

    std::uint64_t position = 0;
    const auto chase = [&] {
        std::uint64_t at = chain.word_at(position);
        const Stopwatch watch;
        for (std::uint64_t hop = 0; hop < hops_in_sample && at < words.size(); ++hop)
            at = words[at];
        const double seconds = watch.seconds();
        position += hops_in_sample;
        if (const std::uint64_t expected = chain.word_at(position); at != expected)
            throw WrongAnswer(fmt::format("{} hops ended at word {} and should end at word {}",
                                          hops_in_sample, at, expected));
        return seconds / hops_in_sample * 1e9;
    };
    Samples times;
    crew.measure(1, [&](std::size_t /*member*/) { times = bench.sample(chase); });
    return times;
}

void run_loads(Bench& bench) {
    measure_numa_nodes(bench, load_metric, "index-chase/1", load_times);
}

}  // namespace

Benchmark latency() {
    return {{.name = load_metric.name,
             .summary = "Dependent loads by one core of each NUMA node from its memory, verified",
             .parameters = {bytes_parameter()},
             .metrics = {load_metric},
             .scope = Scope::node},
            run_loads};
}

}  // namespace shakedown::kernels::host
