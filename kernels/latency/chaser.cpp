#include "kernels/latency/chaser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "kernels/latency/chain.hpp"

namespace shakedown::kernels::latency {
namespace {

constexpr std::uint32_t most_hops = 1 << 24;

/// One link to a cache line, so that no hop finds its line already fetched.
std::uint32_t stride_bytes(Route route) {
    if (route == Route::shared) return 4;
    return route == Route::constant ? 64 : 128;
}

std::uint64_t size_limit(Route route, const Capabilities& device) {
    if (route == Route::shared) return device.shared_bytes;
    return route == Route::constant ? device.constant_bytes : device.max_buffer_bytes;
}

}  // namespace

std::uint64_t beyond_caches(const Capabilities& device) {
    return device.last_cache_bytes > 0 ? 2 * device.last_cache_bytes : std::uint64_t{128} << 20;
}

LatencyMetrics latency_metrics(const std::string& name, const std::string& title, SampleOrder order,
                               const std::string& axis, const std::string& marks) {
    const Metric ns{.name = name,
                    .title = title,
                    .unit = "ns",
                    .better = Better::lower,
                    .order = order,
                    .axis = axis,
                    .log_axis = !axis.empty(),
                    .marks = marks};
    Metric cycles = ns;
    cycles.name += ".cycles";
    cycles.title += " in cycles";
    cycles.unit = "cycles";
    return {ns, cycles};
}

Parameter hops_parameter() {
    return {
        .name = "hops",
        .help = "dependent loads in one chase; more where that is too short to time, fewer past L1",
        .defaults = {"4096"},
        .least = 1,
        .most = 1 << 20};
}

Chaser::Chaser(Bench& bench, Route route, Step step, std::uint32_t lanes)
    : bench_(bench), route_(route), step_(step), chase_{.lanes = lanes} {}

double Chaser::measure_on_one_unit(const LatencyMetrics& metrics, Params params,
                                   std::uint64_t bytes) {
    // A curve has many points, and those on its slopes never settle.
    return bench_.measure(point(metrics.ns, std::move(params), Standing::detail), [&] {
        Technique technique = bench_.point_technique();
        technique.sample_time_s /= 5;
        lay_chain(bytes);
        std::vector<Hop> hops;
        sample_until_precise(technique,
                             [&] { return hops.emplace_back(time_hop(units_.front())).ns; });
        return figures(metrics, hops);
    });
}

double Chaser::measure_on_all_units(const LatencyMetrics& metrics, Params params, Standing standing,
                                    const std::function<std::uint64_t()>& bytes) {
    return bench_.measure(point(metrics.ns, std::move(params), standing), [&] {
        const std::uint64_t footprint = bytes();
        lay_chain(footprint);
        std::vector<Hop> hops;
        hops.reserve(units_.size());
        // The first back end has drawn the map of SMs.
        const std::size_t step = bench_.is_repeat() && standing == Standing::detail ? 10 : 1;
        for (std::size_t i = 0; i < units_.size(); i += step) hops.push_back(time_hop(units_[i]));
        Figures found = figures(metrics, hops);
        found.details["chain_bytes"] = std::to_string(footprint);
        // Cycles hide a slow clock and add nothing to the verdict on nanoseconds.
        for (Twin& twin : found.twins) twin.standing = std::min(standing, Standing::headline);
        return found;
    });
}

void Chaser::measure_clock(const Metric& metric) {
    bench_.measure(point(metric, {}, Standing::detail), [&] {
        lay_chain(1024);
        return Figures{bench_.sample([&] {
            const Hop hop = count_cycles(units_.front());
            return hop.cycles / hop.ns * 1e3;
        })};
    });
}

Point Chaser::point(const Metric& metric, Params params, Standing standing) const {
    return {.metric = metric,
            .params = std::move(params),
            .method = fmt::format("{}-chase/1", name_of(step_)),
            .timer = bench_.capabilities().sees_hardware ? Timer::counter : bench_.timer(),
            .standing = standing,
            .planned_s = static_cast<double>(bench_.options().whole("hops")) *
                         bench_.capabilities().units * 1e-6};
}

Figures Chaser::figures(const LatencyMetrics& metrics, const std::vector<Hop>& hops) const {
    Figures found{.details = {{"hops", std::to_string(hops_)}}};
    Samples cycles;
    for (const Hop& hop : hops) {
        found.samples.push_back(hop.ns);
        cycles.push_back(hop.cycles);
    }
    if (bench_.capabilities().sees_hardware) {
        found.details["clock_mhz"] =
            fmt::format("{:.0f}", median(cycles) / median(found.samples) * 1e3);
        found.twins.push_back({metrics.cycles, std::move(cycles)});
    }
    return found;
}

void Chaser::lay_chain(std::uint64_t bytes) {
    const Capabilities& device = bench_.capabilities();
    require_within(bytes, size_limit(route_, device), "bytes in one buffer");
    if (units_.empty()) find_units();
    if (!answer_) answer_ = bench_.device().allocate(sizeof(Lap));
    if (!words_ || words_->bytes() < bytes) {
        words_.reset();
        words_ =
            bench_.device().allocate(std::min(std::bit_ceil(bytes), size_limit(route_, device)));
    }

    const Chain chain = make_chain(bytes, stride_bytes(route_), bench_.technique().seed);
    const bool holds_addresses = step_ == Step::pointer && route_ != Route::shared;
    const std::uint32_t block = std::min(device.max_block, 256U);
    bench_.device()
        .bind({.program = "latency",
               .kernel = holds_addresses ? "link_pointers" : "link_indices",
               .blocks = blocks_for(chain.links, block),
               .block = block,
               .arguments = {*words_, chain}})
        ->run();

    // A first chase settles the caches. Past their size they then stay as a lap would leave them,
    // since each chase goes on where the last one ended.
    const auto cached_links = static_cast<unsigned>(beyond_caches(device) / stride_bytes(route_));
    chase_ = {.chain = chain, .warm = std::min(chain.links, cached_links), .lanes = chase_.lanes};
    run_chase(units_.front(), 0);
    if (chain.links > cached_links) chase_.warm = 0;
    choose_hops(bytes);
}

void Chaser::find_units() {
    if (!bench_.capabilities().sees_hardware) {
        units_.resize(bench_.capabilities().units);
        std::iota(units_.begin(), units_.end(), 0U);
        return;
    }
    // SM numbers may have gaps.
    const auto seen = bench_.device().allocate(most_units);
    seen->fill(0);
    KernelCall call = grid_call("census");
    call.arguments = {*seen};
    bench_.device().bind(call)->run(4);
    const auto flags = seen->read<std::uint8_t>(most_units);
    for (std::uint32_t unit = 0; unit < most_units; ++unit)
        if (flags[unit] != 0) units_.push_back(unit);
    if (units_.empty()) throw WrongAnswer("no SM ran the kernel that lists them");
}

void Chaser::choose_hops(std::uint64_t bytes) {
    constexpr std::uint64_t fewest = 1024, past_l1 = 1 << 20;
    const std::uint64_t asked = bench_.options().whole("hops");
    std::uint64_t least = asked * blocks_for(fewest, asked);
    // Past L1 a hop takes ten times as long, so fewer are timed as well.
    const bool judged = bench_.standing() == Standing::judged;
    if (bytes >= past_l1 && (!judged || bench_.capabilities().sees_hardware))
        least = std::max(least / (judged ? 2 : 4), fewest);
    hops_ = static_cast<std::uint32_t>(least);
    if (bench_.capabilities().sees_hardware) return;

    // The difference must stand well clear of the timer's tick and of the noise in both chases.
    const double fixed_s = std::min(run_chase(units_.front(), 0), run_chase(units_.front(), 0));
    const double target_s = fixed_s + std::max(fixed_s, 400e-6);
    hops_ =
        static_cast<std::uint32_t>(calibrate(least, most_hops, target_s, [&](std::uint64_t hops) {
            return run_chase(units_.front(), static_cast<std::uint32_t>(hops));
        }));
}

Chaser::Hop Chaser::time_hop(std::uint32_t unit) {
    return bench_.capabilities().sees_hardware ? count_cycles(unit) : subtract_lengths(unit);
}

Chaser::Hop Chaser::count_cycles(std::uint32_t unit) {
    run_chase(unit, hops_);
    const double cycles = static_cast<double>(lap_.cycles) / hops_;
    return {cycles * lap_.span_ns / lap_.span_cycles, cycles};
}

Chaser::Hop Chaser::subtract_lengths(std::uint32_t unit) {
    // An interruption of the short chase can outweigh all the hops of the long one.
    for (int attempt = 1; attempt <= 50; ++attempt) {
        const double short_s = run_chase(unit, 0);
        const double long_s = run_chase(unit, hops_);
        if (long_s > 1.25 * short_s) return {(long_s - short_s) / hops_ * 1e9, no_value};
        // Or it was the calibration that was interrupted, and so chose too few hops.
        if (attempt % 5 == 0 && hops_ <= most_hops / 2) hops_ *= 2;
    }
    throw std::runtime_error("the timer cannot tell a long chase from a short one");
}

/// Leaves the verified answer in `lap_`, and gives the kernel's seconds.
double Chaser::run_chase(std::uint32_t unit, std::uint32_t hops) {
    chase_.unit = unit;
    chase_.hops = hops;
    KernelCall call = grid_call(fmt::format("chase_{}_{}", name_of(route_), name_of(step_)));
    call.arguments = {*words_, chase_, *answer_};
    if (route_ == Route::constant) call.constants = words_.get();
    if (route_ == Route::shared) call.shared_bytes = chase_.chain.links * sizeof(unsigned);
    const auto kernel = bench_.device().bind(call);

    // Nothing promises that a given SM gets a block, though an idle one always has.
    for (int attempt = 0; attempt < 10; ++attempt) {
        answer_->fill(0xFF);
        const double seconds = bench_.time(*kernel);
        lap_ = answer_->read<Lap>(1).front();
        if (bench_.capabilities().sees_hardware && lap_.unclaimed != 0) continue;
        verify_lap(chase_, lap_);
        chase_.start = (chase_.start + lead_in_hops + hops) % chase_.chain.links;
        return seconds;
    }
    throw std::runtime_error(fmt::format("no block ran on SM {}", unit));
}

/// A grid that puts a block on every SM.
KernelCall Chaser::grid_call(std::string kernel) const {
    const Capabilities& device = bench_.capabilities();
    return {.program = "latency",
            .kernel = std::move(kernel),
            .blocks = device.sees_hardware ? 4 * device.units : device.units,
            .block = std::min(device.max_block, device.is_cpu() ? unsigned{most_lanes} : 1024U)};
}

}  // namespace shakedown::kernels::latency
