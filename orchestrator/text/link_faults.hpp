#pragma once

#include <string>

#include "orchestrator/verdict/finding.hpp"

/// The fabric's findings in words. findings.cpp hands them over.
namespace shakedown::text {

/// `n3's cable on rail1`, `leaf2's uplink on rail0`, or `n1's or n2's cable on rail0`.
std::string name_of_part(const verdict::LinkFault& fault);

/// Of a finding that has a `link`. `title` names its figure.
std::string link_sentence(const verdict::Finding& finding, const std::string& title);

std::string port_sentence(const verdict::PortDown& down);
std::string port_sentence(verdict::WeakPort weak, const verdict::Finding& finding);

}  // namespace shakedown::text
