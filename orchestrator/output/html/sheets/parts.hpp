#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/output/html/components.hpp"
#include "orchestrator/output/html/page_data.hpp"

/// The parts of an evidence sheet. One that has nothing to tell is empty.
namespace shakedown::html {

Markup sheet_part(std::string_view title, const Markup& body, std::string_view remark = {});

/// `5 of 9 are shown`; empty if all are.
std::string shown_of(std::size_t shown, std::size_t all);

/// `run 7f3a of 2026-03-01`.
std::string run_and_date(const RunInfo& run);

/// What the vendor knows the part by.
Markup sheet_identity(const PageData& page, std::size_t subject);

Markup sheet_figures(const PageData& page, std::size_t subject);

Markup sheet_counters(const Device& device);

/// The medians, over a model's devices, of what `sheet_conditions` tells.
fleet::Strain usual_conditions(const Fleet& fleet, const Kind& kind);

Markup sheet_conditions(const Fleet& fleet, const Device& device, const Kind& kind,
                        const fleet::Strain& usual);

}  // namespace shakedown::html
