#pragma once

#include <string>
#include <vector>

#include "orchestrator/verdict/finding.hpp"

/// Findings and notes become sentences here, and nowhere else. These hold text from files as it
/// came: whoever prints them makes them safe for the medium.
namespace shakedown::text {

/// Complete in itself. A `title` takes the place of the label of a figure that was judged.
std::string sentence(const verdict::Finding& finding, const std::string& title = {});

/// What it means, and what NVIDIA advises.
std::string xid_in_words(std::uint64_t code);

/// `a narrow PCIe link`.
std::string phrase(verdict::Cause cause);

/// `running at x8, capable of x16`; empty if there is none.
std::string evidence_of(const verdict::Finding& finding);

/// What was recorded, and of how many links.
std::string reason_of(const verdict::Note& note);

std::string sentence(const verdict::Note& note);

std::vector<std::string> sentences(const std::vector<verdict::Note>& notes);

/// Each with all that it concerns, in alphabetical order.
std::vector<std::string> sentences(const verdict::Notes& notes);

}  // namespace shakedown::text
