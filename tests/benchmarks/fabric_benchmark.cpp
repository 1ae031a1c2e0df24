// Plans and judges a generated fabric with random faults, and counts how many are named exactly.
//
//   fabric-benchmark [TRIALS [NODES [FAULTS [OVERSUBSCRIPTION]]]]      default: 20 2000 50 1

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <utility>
#include <vector>

#include "model/units.hpp"
#include "orchestrator/verdict/assess.hpp"
#include "tests/fabric/random_faults.hpp"

namespace shakedown {
namespace {

struct Totals {
    std::size_t faults = 0;
    std::size_t named = 0;
    std::size_t ports = 0;
    std::size_t false_blames = 0;
    std::size_t false_warnings = 0;
    std::vector<double> rounds;
    std::vector<double> planning_s;
    std::vector<double> judging_s;
};

void run_trial(support::FabricSpec spec, std::size_t faults, Totals& totals) {
    const std::set<std::string> sick = made_up::add_random_faults(spec, faults);
    support::GeneratedFabric made = generate_fabric(spec);
    const auto start = std::chrono::steady_clock::now();
    fleet::FleetBuilder builder;
    for (NodeReport& report : made.reports) builder.add(std::exchange(report, {}));
    const verdict::Verdict verdict =
        verdict::judge(std::move(builder).finish(), verdict::default_rules());
    totals.judging_s.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());

    const std::set<std::string> blamed = made_up::blamed_in(verdict);
    for (const std::string& label : blamed) {
        ++(sick.contains(label) ? totals.named : totals.false_blames);
        if (!sick.contains(label)) fmt::print("seed {}: {} is blamed falsely\n", spec.seed, label);
    }
    for (const std::string& label : sick)
        if (!blamed.contains(label)) fmt::print("seed {}: {} is not named\n", spec.seed, label);
    totals.false_warnings += std::ranges::count_if(verdict.subjects, [&](const auto& own) {
        return own.grade == verdict::Grade::warn && !sick.contains(own.label());
    });
    totals.faults += sick.size();
    totals.ports += spec.nodes * spec.rails;
    totals.rounds.push_back(static_cast<double>(made.rounds.size()));
    totals.planning_s.push_back(made.planning_s);
}

void run_trials(const std::vector<std::string_view>& words) {
    const auto number = [&](std::size_t i, std::size_t usual) {
        return i < words.size() ? parse_count(words[i]) : usual;
    };
    Totals totals;
    for (std::uint64_t seed = 1; seed <= std::max<std::size_t>(number(0, 20), 1); ++seed)
        run_trial({.nodes = number(1, 2000),
                   .rails = 8,
                   .leaf_size = 32,
                   .oversubscription = static_cast<double>(number(3, 1)),
                   .seed = seed},
                  number(2, 50), totals);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("{} of {} faults named exactly; {} false blames and {} false warnings in {} ports\n",
               totals.named, totals.faults, totals.false_blames, totals.false_warnings,
               totals.ports);
    fmt::print("{} rounds, and at most {}; {:.2f} s to plan them all, {:.2f} s to judge\n",
               median(totals.rounds), std::ranges::max(totals.rounds), median(totals.planning_s),
               median(totals.judging_s));
    fmt::print("{} MiB at the peak, the model and all its reports included\n",
               usage.ru_maxrss / 1024);
}

}  // namespace
}  // namespace shakedown

int main(int argc, char** argv) {
    try {
        shakedown::run_trials({argv + 1, argv + argc});
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
}
