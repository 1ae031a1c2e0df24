#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/benchmark.hpp"
#include "orchestrator/fleet/load.hpp"
#include "orchestrator/verdict/baseline.hpp"
#include "orchestrator/verdict/rules.hpp"
#include "orchestrator/verdict/verdict.hpp"

namespace shakedown::verdict {

struct Signing {
    double time = 0;
    std::string fingerprint;  // see store::fingerprint_of
};

/// The arguments of `check`.
struct Inputs {
    std::vector<std::string> runs;
    std::string baseline;                    // a file; empty: none
    std::string rules;                       // a file; empty: the built-in rules
    std::span<const BenchmarkInfo> catalog;  // lets a retest's command leave out what is default
    std::vector<std::string> retest_of;      // judged too, but only for the nodes of `runs`
    std::optional<Signing> signing;          // the verdict is a sign-off's, and of its day

    std::vector<std::string> all_runs() const;
};

/// With each sign-off's runs in its place. Its rules and baseline hold unless others are given.
Inputs resolved(Inputs inputs);

struct Assessment {
    Inputs inputs;  // resolved
    Fleet fleet;
    Verdict verdict;
    Rules rules;
};

/// docs/rules.md says how.
Verdict judge(const Fleet& fleet, const Rules& rules, const Baseline& baseline = {},
              std::vector<Replacement> replacements = {});

/// Takes the GPUs that the rules call replaced out of the fleet, with their links, and finds their
/// successors. One that has turned up in another slot stays.
std::vector<Replacement> take_out_replaced(Fleet& fleet, const Rules& rules,
                                           const Baseline& baseline = {});

/// A retest is about what its slots hold now. This calls each GPU replaced whose slot another has.
void presume_replaced(const Fleet& fleet, Rules& rules);

/// Leaves of both only what is about the nodes of `retest`, which is a part of the fleet.
void narrow_to_retest(const Fleet& retest, Fleet& fleet, Verdict& verdict);

/// Loads and judges. The fleet holds the figures that judging needs, and those that `also` selects.
/// Throws InputError.
Assessment assess(const Inputs& given, const fleet::Selection& also = nullptr);

}  // namespace shakedown::verdict
