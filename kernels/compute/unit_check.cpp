#include "kernels/compute/unit_check.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "kernels/harness/sampling.hpp"
#include "kernels/harness/timing.hpp"

namespace shakedown::kernels::compute {
namespace {

/// Several blocks for each SM, so that even the smallest device has a vote.
constexpr std::uint64_t grids_per_check = 3;
constexpr std::uint64_t vector_bytes = 16;

/// A CPU, or a simulator: little work must do.
bool is_slow(const Capabilities& device) {
    return device.is_cpu() || device.units == 1;
}

std::string names_of_units(const auto& units, std::string_view separator) {
    std::vector<std::string_view> names;
    names.reserve(units.size());
    for (const unsigned unit : units) names.push_back(unit_name(unit));
    return fmt::format("{}", fmt::join(names, separator));
}

}  // namespace

std::string_view unit_name(unsigned unit) {
    constexpr auto names = words("integer", "f32", "f64", "special", "tensor-f64", "tensor-tf32",
                                 "tensor-f16", "tensor-bf16", "tensor-fp8", "tensor-i8");
    static_assert(names.size() == unit_count);
    return names.at(unit);
}

void Dissent::add(unsigned unit, std::span<const BlockAnswer> blocks) {
    std::map<unsigned, std::size_t> votes;
    for (const BlockAnswer& block : blocks) {
        ++votes[block.answer];
        wrong_vectors_ += block.wrong_vectors;
    }
    const auto [usual, count] =
        *std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
    if (2 * count <= blocks.size()) {
        without_majority_.insert(unit);
        return;
    }
    for (const BlockAnswer& block : blocks)
        if (block.answer != usual) units_by_place_[block.place].insert(unit);
}

void Dissent::require_none(std::string_view place) const {
    constexpr std::size_t most_named = 16;
    std::vector<std::string> faults;
    for (const auto& [number, units] : units_by_place_)
        if (faults.size() < most_named)
            faults.push_back(fmt::format("{} {} differs from the others in {}", place, number,
                                         names_of_units(units, ", ")));
    if (units_by_place_.size() > most_named)
        faults.push_back(fmt::format("so do {} more", units_by_place_.size() - most_named));
    if (!without_majority_.empty())
        faults.push_back(fmt::format("no answer has a majority of {}s in {}", place,
                                     names_of_units(without_majority_, ", ")));
    if (wrong_vectors_ > 0)
        faults.push_back(fmt::format("corrupted reads of memory: {}", wrong_vectors_));
    if (!faults.empty()) throw WrongAnswer(fmt::format("{}", fmt::join(faults, "; ")));
}

UnitCheck::UnitCheck(Device& device, std::uint64_t seed, double launch_s)
    : device_(device), key_(static_cast<std::uint32_t>(seed)) {
    const Capabilities& limits = device.capabilities();
    block_ = limits.sees_hardware ? unsigned{exercise_threads}
                                  : std::min(limits.max_block, is_slow(limits) ? 2U : 256U);
    answers_ = device.allocate(grids_per_check * whole_grid() * sizeof(BlockAnswer));
    for (unsigned unit = 0; unit < unit_count; ++unit) {
        if (launch({.unit = unit}, 1).front().operations == 0) continue;
        const auto seconds_for = [&](std::uint64_t rounds) {
            const Stopwatch watch;
            dissent_.add(unit, launch({.unit = unit, .rounds = static_cast<unsigned>(rounds)},
                                      grids_per_check * whole_grid()));
            return watch.seconds();
        };
        rounds_[unit] =
            static_cast<std::uint32_t>(calibrate_linear(1, 1 << 20, launch_s, seconds_for));
    }
}

std::uint64_t UnitCheck::whole_grid() const {
    const Capabilities& limits = device_.capabilities();
    return limits.units * (limits.sees_hardware || is_slow(limits) ? 1 : 4);
}

std::string UnitCheck::unit_names() const {
    std::vector<unsigned> units;
    units.reserve(rounds_.size());
    for (const auto& [unit, rounds] : rounds_) units.push_back(unit);
    return names_of_units(units, ",");
}

void UnitCheck::check_all() {
    const Capabilities& limits = device_.capabilities();
    std::size_t fewest_places = limits.units;
    for (const auto& [unit, rounds] : rounds_) {
        // Nothing promises that a given SM gets a block, though an idle one always has.
        std::set<unsigned> places;
        for (int attempt = 0; attempt < 10 && places.size() < limits.units; ++attempt) {
            const auto blocks =
                launch({.unit = unit, .rounds = rounds}, grids_per_check * whole_grid());
            dissent_.add(unit, blocks);
            for (const BlockAnswer& block : blocks) places.insert(block.place);
        }
        fewest_places = std::min(fewest_places, places.size());
    }
    require_agreement();
    if (fewest_places < limits.units)
        throw std::runtime_error(
            fmt::format("only {} of {} SMs took work", fewest_places, limits.units));
}

void UnitCheck::add_traffic() {
    const Capabilities& limits = device_.capabilities();
    const std::uint64_t wanted = is_slow(limits) ? 16 << 10 : 1 << 30;  // a GPU's: past any cache
    traffic_ = device_.allocate(std::bit_floor(
        std::max(std::min({wanted, limits.max_buffer_bytes, device_.free_bytes() / 4}),
                 vector_bytes << 10)));
    device_
        .bind({.program = "exercise",
               .kernel = "fill_vectors",
               .blocks = traffic_->bytes() / vector_bytes / block_,
               .block = block_,
               .arguments = {*traffic_}})
        ->run();
}

double UnitCheck::run(unsigned unit, std::uint64_t rounds, std::uint64_t blocks) {
    const auto answers =
        launch({.unit = unit,
                .rounds = static_cast<unsigned>(rounds),
                .vectors = traffic_ ? static_cast<unsigned>(traffic_->bytes() / vector_bytes) : 0},
               blocks);
    dissent_.add(unit, answers);
    require_agreement();
    return static_cast<double>(blocks * block_ * rounds * answers.front().operations) *
           unsigned{steps_per_round} * unsigned{multiplies_per_step};
}

std::vector<BlockAnswer> UnitCheck::launch(Exercise exercise, std::uint64_t blocks) {
    exercise.key = key_ = mix_bits(key_ + 1);
    answers_->fill(0);
    device_
        .bind({.program = "exercise",
               .kernel = "exercise_block",
               .blocks = blocks,
               .block = block_,
               .arguments = {exercise, traffic_ ? *traffic_ : *answers_, *answers_}})
        ->run();
    auto answers = answers_->read<BlockAnswer>(blocks);
    for (std::size_t i = 0; i < blocks; ++i)
        if (answers[i].threads != block_)
            throw WrongAnswer(fmt::format("{} of the {} threads of block {} gave an answer",
                                          answers[i].threads, block_, i));
    return answers;
}

void UnitCheck::require_agreement() const {
    dissent_.require_none(device_.capabilities().sees_hardware ? "SM" : "work-group");
}

}  // namespace shakedown::kernels::compute
