#include <fmt/format.h>

#include <algorithm>

#include "kernels/latency/chain.hpp"
#include "kernels/memory/patterns.hpp"
#include "kernels/peer/benchmarks.hpp"
#include "kernels/peer/ends.hpp"

namespace shakedown::kernels::peer {
namespace {

const Metric read_metric{.name = "peer.latency",
                         .title = "A word from one device's memory to another",
                         .unit = "us",
                         .better = Better::lower,
                         .side = Side::host,
                         .tolerance = 0.25};

/// It fits the receiver's L2 cache, so that the time is the link's and not the memory's.
constexpr std::uint64_t chain_bytes = 1 << 20;
constexpr unsigned hops_timed = 2048;

std::unique_ptr<Buffer> lay_chain(Device& device, const Chain& chain) {
    auto words = device.allocate(chain_bytes);
    const std::uint32_t block = std::min(device.capabilities().max_block, 256U);
    device
        .bind({.program = "latency",
               .kernel = "link_indices",
               .blocks = blocks_for(chain.links, block),
               .block = block,
               .arguments = {*words, chain}})
        ->run();
    return words;
}

/// Each chase goes on where the last one ended, so that the whole chain is checked.
Samples time_hops(const Bench& bench, const Buffer& words, const Chain& chain) {
    const auto answer = bench.device().allocate(sizeof(unsigned));
    answer->fill(0xFF);
    unsigned position = 0;
    const auto chase = [&] {
        const auto kernel =
            bench.device().bind({.program = "peer",
                                 .kernel = "chase_peer",
                                 .arguments = {words, chain.links * chain.stride - 1,
                                               chain_word(chain, position), hops_timed, *answer}});
        const double seconds = time_kernel(*kernel, Timer::events);
        position += hops_timed;
        const unsigned end = answer->read<unsigned>(1).front();
        if (const unsigned expected = chain_word(chain, position); end != expected)
            throw WrongAnswer(fmt::format("{} hops ended at word {} and should end at word {}",
                                          hops_timed, end, expected));
        return seconds / hops_timed * 1e6;
    };
    chase();
    return bench.sample(chase);
}

Figures direct_reads(const Bench& bench) {
    const Chain chain = kernels::latency::make_chain(chain_bytes, 128, bench.technique().seed);
    const auto own = is_sender(bench) ? nullptr : lay_chain(bench.device(), chain);
    return {on_loan(bench, own.get(), chain_bytes,
                    [&](const Buffer& words) { return time_hops(bench, words, chain); })};
}

Figures staged_words(const Bench& bench) {
    const auto own = bench.device().allocate(sizeof(unsigned));
    const auto word = [&](std::uint64_t round) {
        return memory::make_pattern(bench.technique().seed, round).key;
    };
    const auto check = [&](std::uint64_t round) {
        if (const unsigned found = own->read<unsigned>(1).front(); found != word(round))
            throw WrongAnswer(fmt::format("{:08x} arrived as {:08x}", word(round), found));
    };
    const auto fill = [&](std::uint64_t round) { own->write(std::vector{word(round)}); };
    return {scaled(time_staged_copies(bench, *own, fill, check), 1e6)};
}

void run_peer_reads(Bench& bench) {
    measure_pair(bench, read_metric, {"index-chase/1", Timer::events, direct_reads},
                 {"host-staged/1", Timer::host, staged_words});
}

}  // namespace

Benchmark latency() {
    return {{.name = read_metric.name,
             .summary = "Dependent loads by each device of a node from each other one, verified",
             .metrics = {read_metric},
             .scope = Scope::device_pair},
            run_peer_reads};
}

}  // namespace shakedown::kernels::peer
