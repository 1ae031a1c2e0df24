#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "orchestrator/verdict/assess.hpp"

/// A verdict by what was asked, and not by part. It judges nothing anew.
namespace shakedown::verdict {

/// How a part fares under one clause, from best to worst.
enum class Standing { passes, unchecked, waived, fails };

/// It points into its Assessment.
struct Clause {
    enum class Kind { limit, inventory, correctness, health, speed, completeness };

    /// The worst figure, or where the clause has none the gravest finding or gap.
    struct Worst {
        const SubjectVerdict* part = nullptr;  // none for a gap of a node, or of the runs
        const Key* quantity = nullptr;
        double value = no_value;
        double worse_by = no_value;                // than its reference, as a share
        const SubjectVerdict* receiver = nullptr;  // of a link, which `part` sends on
        const Finding* finding = nullptr;
        const Note* gap = nullptr;
        std::string node;  // of a gap
    };

    Kind kind = Kind::limit;
    const Limit* limit = nullptr;
    const InventoryEntry* entry = nullptr;
    std::map<SubjectKind, std::map<Standing, std::size_t>> parts;
    std::set<std::size_t> waivers;  // in Rules::waivers
    bool is_incomplete = false;     // what is unchecked here keeps the verdict from a pass
    Worst worst;

    std::size_t count(Standing standing) const;
};

/// One for each limit and each entry of the inventory, and then the four that every run is held to.
std::vector<Clause> clauses_of(const Assessment& assessment);

}  // namespace shakedown::verdict
