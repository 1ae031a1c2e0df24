#include "orchestrator/verdict/host_causes.hpp"

#include <algorithm>
#include <cmath>

namespace shakedown::verdict {
namespace {

constexpr Cause shared_host{"shared_host"};
constexpr Cause virtual_machine{"virtual_machine"};
constexpr Cause other_memory{"other_memory"};

/// Kernels keep different amounts for themselves, and one DIMM of 48 is 2%.
constexpr double same_size_within = 0.015;

/// Several hosts do not all lose a quarter of their DIMMs by chance.
constexpr double smaller_build = 0.76;

double gib_of(const Visit& visit) {
    return numeric_fact(*visit.host, host_fact::memory_bytes) / 0x1p30;
}

std::vector<double> sizes_of_like_hosts(const Visit& own, const Fleet& fleet) {
    std::vector<double> sizes;
    for (const Device& other : fleet.others)
        if (const Visit& visit = other.visits.back();
            visit.kind == own.kind && visit.cpu == own.cpu)
            sizes.push_back(gib_of(visit));
    return sizes;
}

}  // namespace

Explanation cause_in_host(const Device& node, const Figure& figure, const Context& context) {
    const Visit& visit = node.visit_of(figure);
    if (!figure.judged) return {shared_host};
    if (fact(*visit.host, host_fact::virtual_machine) == "yes") return {virtual_machine};

    const std::vector<double> sizes = sizes_of_like_hosts(visit, context.fleet);
    const Evidence memory{.value = gib_of(visit), .reference = scale_of(sizes).centre};
    const auto is_as_large = [&](double size) {
        return std::abs(size / memory.value - 1) <= same_size_within;
    };
    if (!has_value(memory.value) || is_as_large(memory.reference))
        return {{.name = "slow_memory", .is_known = false}};
    const std::size_t alike = std::ranges::count_if(sizes, is_as_large);
    const bool is_other_build =
        memory.value > memory.reference ||
        (memory.value < smaller_build * memory.reference && alike >= context.rules.min_group);
    return {is_other_build ? other_memory : Cause{"less_memory"}, memory};
}

bool may_be_no_fault(Cause cause) {
    return cause == shared_host || cause == virtual_machine || cause == other_memory;
}

}  // namespace shakedown::verdict
