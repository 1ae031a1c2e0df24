#include "orchestrator/groups/diagnosis.hpp"

#include <algorithm>
#include <optional>
#include <string_view>
#include <tuple>

namespace shakedown::groups {
namespace {

/// Two rates that agree may both be slow.
constexpr std::size_t enough_to_clear = 3;

using Likeness = std::tuple<std::uint64_t, std::string_view, std::size_t, bool>;

std::optional<Likeness> likeness_of(std::span<const Node> nodes, const Trial& trial) {
    const std::string& kind = nodes[trial.members.front()].kind;
    const auto is_alike = [&](std::uint32_t node) { return nodes[node].kind == kind; };
    if (!std::ranges::all_of(trial.members, is_alike)) return std::nullopt;
    return Likeness{trial.work, kind, trial.members.size(), crosses_leaves(nodes, trial.members)};
}

}  // namespace

bool crosses_leaves(std::span<const Node> nodes, const Members& members) {
    return std::ranges::any_of(members, [&](std::uint32_t node) {
        return nodes[node].leaf != nodes[members.front()].leaf;
    });
}

std::vector<Reading> read_trials(std::span<const Node> nodes, std::span<const Trial> trials,
                                 double tolerance) {
    std::vector<Reading> readings(trials.size());
    std::map<Likeness, std::vector<std::size_t>> alike;
    for (std::size_t i = 0; i < trials.size(); ++i) {
        if (!has_value(trials[i].rate))
            readings[i].pace = Pace::broken;
        else if (const auto likeness = likeness_of(nodes, trials[i]))
            alike[*likeness].push_back(i);
    }
    for (auto& [likeness, places] : alike) {
        std::ranges::sort(places, std::greater{}, [&](std::size_t i) { return trials[i].rate; });
        const double reference = trials[places[(places.size() - 1) / 4]].rate;
        const Pace at_best = places.size() >= enough_to_clear ? Pace::good : Pace::unknown;
        for (const std::size_t i : places)
            readings[i] = {trials[i].rate < reference * (1 - tolerance) ? Pace::slow : at_best,
                           reference};
    }
    return readings;
}

Diagnosis diagnose(std::size_t nodes, std::span<const Trial> trials, const TrialTest& is_good,
                   const TrialTest& is_bad) {
    Diagnosis found{.is_cleared = std::vector<bool>(nodes)};
    std::vector<std::size_t> bad;
    for (std::size_t i = 0; i < trials.size(); ++i) {
        if (is_bad(i))
            bad.push_back(i);
        else if (is_good(i))
            for (const std::uint32_t node : trials[i].members) found.is_cleared[node] = true;
    }
    const auto is_suspect = [&](std::uint32_t node) { return !found.is_cleared[node]; };
    for (const std::size_t i : bad)
        if (const Members& members = trials[i].members;
            std::ranges::count_if(members, is_suspect) == 1)
            found.blamed[*std::ranges::find_if(members, is_suspect)].push_back(i);
    std::erase_if(found.blamed, [](const auto& entry) { return entry.second.size() < 2; });

    const auto is_blamed = [&](std::uint32_t node) { return found.blamed.contains(node); };
    for (const std::size_t i : bad)
        if (std::ranges::none_of(trials[i].members, is_blamed)) found.unexplained.push_back(i);
    return found;
}

}  // namespace shakedown::groups
