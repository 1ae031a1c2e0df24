#include "orchestrator/fabric/diagnosis.hpp"

#include <algorithm>
#include <limits>

#include "model/statistics.hpp"

namespace shakedown::fabric {
namespace {

/// Each end has two sides.
std::size_t sending_side(const Try& each) {
    return 2 * std::size_t{each.from};
}

std::size_t receiving_side(const Try& each) {
    return (2 * std::size_t{each.to}) + 1;
}

void add_try(Case& against, std::size_t place, bool counts, bool is_witnessed) {
    against.tries.push_back(place);
    against.repeats += counts ? 1 : 0;
    against.witnessed += counts && is_witnessed ? 1 : 0;
}

void join_case(Case& whole, const Case& part) {
    whole.tries.insert(whole.tries.end(), part.tries.begin(), part.tries.end());
    whole.repeats = std::max(whole.repeats, part.repeats);
    whole.witnessed = std::max(whole.witnessed, part.witnessed);
}

/// Of the pairs whose ends both did better elsewhere, those that never did so together.
void add_pairs(Diagnosis& found, std::span<const Try> tries, const std::vector<std::size_t>& odd) {
    if (odd.empty()) return;
    std::map<std::pair<std::uint32_t, std::uint32_t>, double> best;
    for (const std::size_t i : odd) best[{tries[i].from, tries[i].to}] = tries[i].reached;
    for (const Try& each : tries)
        if (const auto known = best.find({each.from, each.to}); known != best.end())
            known->second = std::fmax(known->second, each.reached);
    for (const std::size_t i : odd)
        if (const std::pair pair(tries[i].from, tries[i].to); best[pair] < tries[i].needed)
            add_try(found.pairs[pair], i, tries[i].counts, true);
}

/// Sorts the sides that have a case into culprits, suspects and the unproven.
void add_ends(Diagnosis& found, std::span<const Try> tries,
              const std::map<std::size_t, Case>& sides) {
    for (const auto& [side, against] : sides)
        if (against.witnessed > 0)
            join_case(found.culprits[static_cast<std::uint32_t>(side / 2)], against);
    for (const auto& [side, against] : sides) {
        const auto end = static_cast<std::uint32_t>(side / 2);
        if (found.culprits.contains(end)) continue;
        const bool is_suspect = std::ranges::any_of(against.tries, [&](std::size_t i) {
            const Try& each = tries[i];
            return each.counts && !found.culprits.contains(each.from == end ? each.to : each.from);
        });
        join_case((is_suspect ? found.suspects : found.unproven)[end], against);
    }
    std::erase_if(found.unproven,
                  [&](const auto& entry) { return found.suspects.contains(entry.first); });
}

}  // namespace

Try try_of_contact(std::uint32_t from, std::uint32_t to, std::size_t round, bool got_through,
                   bool counts) {
    const auto time = static_cast<double>(round);
    return got_through ? Try{from, to, time, time} : Try{from, to, -1, time + 1, counts};
}

Diagnosis diagnose(std::span<const Try> tries, std::size_t ends) {
    Diagnosis found;
    if (std::ranges::none_of(tries, &Try::is_bad)) return found;

    std::vector<double> best(2 * ends, std::numeric_limits<double>::lowest());
    for (const Try& each : tries)
        for (const std::size_t side : {sending_side(each), receiving_side(each)})
            best[side] = std::fmax(best[side], each.reached);

    std::map<std::size_t, Case> sides;
    std::vector<std::size_t> odd;
    for (std::size_t i = 0; i < tries.size(); ++i) {
        const Try& each = tries[i];
        if (!each.is_bad()) continue;
        const bool sender_can = best[sending_side(each)] >= each.needed;
        const bool receiver_can = best[receiving_side(each)] >= each.needed;
        if (sender_can && receiver_can) odd.push_back(i);
        if (!sender_can) add_try(sides[sending_side(each)], i, each.counts, receiver_can);
        if (!receiver_can) add_try(sides[receiving_side(each)], i, each.counts, sender_can);
    }
    add_ends(found, tries, sides);
    add_pairs(found, tries, odd);
    return found;
}

double usual_of(std::vector<double> values, Better better) {
    std::erase_if(values, [](double value) { return !has_value(value); });
    if (values.empty()) return no_value;
    const auto middle =
        values.begin() + ((std::ssize(values) - (better == Better::lower ? 1 : 0)) / 2);
    std::ranges::nth_element(values, middle);
    return *middle;
}

}  // namespace shakedown::fabric
