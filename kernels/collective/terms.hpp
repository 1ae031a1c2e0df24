#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>

#include "kernels/collective/collective.h"

/// The host's part of collective.h. MPI's ranks use it too, and link no kernel.
namespace shakedown::kernels::collective {

inline Terms first_terms(std::uint64_t seed, std::uint64_t bytes, std::size_t member,
                         std::size_t members) {
    Terms terms{.key = mix_bits(static_cast<unsigned>(seed + bytes)),
                .count = static_cast<unsigned>(bytes / sizeof(float)),
                .members = static_cast<unsigned>(members),
                .own_mark = static_cast<unsigned>(member % member_marks),
                .all_marks = 0};
    for (unsigned each = 0; each < members; ++each) terms.all_marks += each % member_marks;
    return terms;
}

inline void advance(Terms& terms) {
    terms.key = mix_bits(terms.key + 0x9E3779B1U);
}

inline std::string describe_wrong_sums(const Terms& terms, const SumReport& report) {
    return fmt::format("wrong sums: {} of {}; element {} is {} for {}", report.errors, terms.count,
                       report.index, report.found, right_sum(terms, report.index));
}

}  // namespace shakedown::kernels::collective
