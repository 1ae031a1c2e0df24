#pragma once

#include <string>
#include <vector>

#include "orchestrator/verdict/rules.hpp"
#include "orchestrator/verdict/verdict.hpp"

/// Replacements, waivers and the delivery list, in words.
namespace shakedown::text {

std::string sentence(const verdict::WrongSerial& wrong);
std::string sentence(const verdict::Returned& returned);

/// The end of a finding's sentence: `; waived until 2027-06-30: x8 riser`. Empty without a waiver.
std::string waiver_clause(const verdict::Finding& finding);

/// `pcie_width`, `peers, for transfer.*` or `Clause 4.2`.
std::string what_is_waived(const verdict::Waiver& waiver);

/// For each of the rules' waivers, the names of the parts that have a finding under it.
std::vector<std::vector<std::string>> parts_by_waiver(const verdict::Verdict& verdict,
                                                      const verdict::Rules& rules);

/// A line for each waiver that is in use.
std::vector<std::string> waivers_in_words(const verdict::Verdict& verdict,
                                          const verdict::Rules& rules);

/// What spoke against the GPU that left, in a few words.
std::string faults_of(const verdict::Replacement& replacement);

std::string replacement_in_words(const verdict::Replacement& replacement);

}  // namespace shakedown::text
