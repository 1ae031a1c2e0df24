#include <fmt/format.h>

#include <algorithm>

#include "kernels/memory/patterns.hpp"
#include "kernels/transfer/benchmarks.hpp"

namespace shakedown::kernels::transfer {
namespace {

const Metric transfer_metric{.name = "transfer.bandwidth",
                             .title = "Transfers between host and device",
                             .unit = "GB/s",
                             .better = Better::higher,
                             .side = Side::host};

/// A pattern that is copied one way, again and again, on a stream of its own.
class Transfer {
public:
    Transfer(Device& device, Direction direction, std::uint64_t bytes, Pattern pattern)
        : device_(device),
          direction_(direction),
          pattern_(pattern),
          buffer_(device.allocate(bytes)),
          host_(device.allocate_pinned(bytes)),
          copy_(device.bind_copy(*host_, *buffer_, direction,
                                 direction == Direction::to_device ? 1 : 2)) {
        if (direction == Direction::to_device) {
            unsigned index = 0;
            for (std::uint32_t& word : host_->words()) word = pattern_word(pattern, index++);
            buffer_->fill(0);
        } else {
            std::ranges::fill(host_->words(), 0);
            memory::bind_write(device, *buffer_, pattern)->run();
        }
    }

    Work& copy() { return *copy_; }

    void verify() const {
        if (direction_ == Direction::to_device) {
            memory::verify_pattern(device_, *buffer_, pattern_);
            return;
        }
        const std::span<std::uint32_t> words = host_->words();
        for (unsigned index = 0; index < words.size(); ++index)
            if (const unsigned expected = pattern_word(pattern_, index); words[index] != expected)
                throw WrongAnswer(
                    fmt::format("on the host, byte {:#x} holds {:08x} instead of {:08x}",
                                4ULL * index, words[index], expected));
    }

private:
    Device& device_;
    Direction direction_;
    Pattern pattern_;
    std::unique_ptr<Buffer> buffer_;
    std::unique_ptr<PinnedMemory> host_;
    std::unique_ptr<Work> copy_;
};

/// A host's memory has slow spells, in which samples agree with one another, so precision must not
/// end the sampling. A fixed time also keeps GPUs that share a PCIe switch in one direction
/// together.
Technique for_a_fixed_time(Technique technique) {
    technique.precision = 0;
    technique.sample_time_s *= 3;
    return technique;
}

Figures transfer_figures(const Bench& bench, const std::string& way) {
    const std::uint64_t bytes = memory::in_granules(bench.options().whole("bytes"));
    const Pattern pattern = memory::make_pattern(bench.technique().seed, 0);
    std::vector<Transfer> transfers;
    if (way != "to_host")
        transfers.emplace_back(bench.device(), Direction::to_device, bytes, pattern);
    if (way != "to_device")
        transfers.emplace_back(bench.device(), Direction::to_host, bytes, pattern);

    const auto seconds_for = [&](std::uint64_t times) {
        const Stopwatch watch;
        for (std::uint64_t i = 0; i < times; ++i)
            for (Transfer& transfer : transfers) transfer.copy().enqueue();
        transfers.front().copy().wait();
        return watch.seconds();
    };
    const std::uint64_t times = calibrate_linear(1, 4096, kernel_seconds, seconds_for);
    const auto moved = static_cast<double>(bytes * times * transfers.size());
    Samples rates = sample_until_precise(for_a_fixed_time(bench.technique()),
                                         [&] { return moved / seconds_for(times) / 1e9; });
    for (const Transfer& transfer : transfers) transfer.verify();
    return {std::move(rates), {{"buffer_bytes", std::to_string(bytes)}}};
}

void run_transfers(Bench& bench) {
    // Always by the host's clock: events mislead across streams.
    for (const std::string& way : bench.options().words("direction"))
        bench.measure(
            {transfer_metric, {{"direction", way}}, "pinned-copy/1", Timer::host, Standing::judged},
            [&] { return transfer_figures(bench, way); });
}

}  // namespace

Benchmark bandwidth() {
    const std::vector<std::string> ways{"to_device", "to_host", "both"};
    return {{.name = transfer_metric.name,
             .summary = "Copies between pinned host memory and the device, verified",
             .parameters = {{.name = "direction",
                             .help = "both: the sum of the two at once",
                             .kind = ValueKind::word,
                             .defaults = ways,
                             .is_list = true,
                             .choices = ways},
                            {.name = "bytes",
                             .help = "size of one copy",
                             .kind = ValueKind::bytes,
                             .defaults = {"64MiB"},
                             .least = memory::granule_bytes,
                             .most = 0x1p32}},
             .metrics = {transfer_metric}},
            run_transfers};
}

}  // namespace shakedown::kernels::transfer
