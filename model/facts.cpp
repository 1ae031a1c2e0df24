#include "model/facts.hpp"

#include "model/statistics.hpp"
#include "model/units.hpp"

namespace shakedown {

std::string_view fact(const Facts& facts, std::string_view name) {
    const auto found = facts.find(name);
    return found == facts.end() ? unavailable : found->second;
}

double numeric_fact(const Facts& facts, std::string_view name) {
    return to_number(fact(facts, name)).value_or(no_value);
}

void merge_facts(Facts& into, const Facts& from) {
    for (const auto& [name, value] : from)
        if (value != unavailable || !into.contains(name)) into[name] = value;
}

}  // namespace shakedown
