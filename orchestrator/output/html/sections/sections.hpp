#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "orchestrator/compare/history.hpp"
#include "orchestrator/output/html/components.hpp"
#include "orchestrator/output/html/page_data.hpp"

/// The parts of the page, from top to bottom. Each has a source file of its own.
namespace shakedown::html {

/// Tables under their headings: what was asked and how it came out, what is waived, and what was
/// replaced.
Markup contract_tables(const PageData& page);

/// What both sides sign: those, and the runs. Empty but for a sign-off.
Markup signing_sheet(const PageData& page);

/// The same tables on any other page, if its rules have a contract.
Section contract_section(const PageData& page);

/// The first screen: the verdict, the counts, and each bad device with its cause.
Markup verdict_summary(const PageData& page);

Section fleet_map_section(const PageData& page);
Section links_section(const PageData& page);
Section headlines_section(const PageData& page);
Section hardware_section(const PageData& page);
Section spread_section(const PageData& page);
Section charts_section(const PageData& page);

Section drift_section(const compare::History& history);

/// As many sheets as fit into `room` bytes.
Section evidence_section(const PageData& page, std::size_t room);

/// Those of the failed parts with these names, or on these nodes. Throws InputError.
Markup named_sheets(const PageData& page, const std::vector<std::string>& names);

Section inventory_section(const PageData& page);
Section method_section(const PageData& page);

/// Labels for figures that were generated, imported, taken on a CPU, or are only part of a suite.
Markup caveats(const PageData& page, bool with_imports = true);

}  // namespace shakedown::html
