#pragma once

#include <string>

#include "orchestrator/verdict/assess.hpp"

namespace shakedown::html {

/// Reads and judges the runs, and gives one HTML document that fetches nothing. The same inputs
/// give the same bytes. Throws InputError.
std::string report_page(const verdict::Inputs& inputs,
                        const std::vector<std::string>& drift_only = {});

/// The same, but it holds only the evidence sheets of these parts or nodes, to send to a vendor.
std::string sheets_page(const verdict::Inputs& inputs, const std::vector<std::string>& names);

/// The whole page of runs that are judged already, with every figure loaded.
std::string report_page(const verdict::Assessment& assessment,
                        const std::vector<std::string>& drift_only = {});

}  // namespace shakedown::html
