#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/report.hpp"
#include "orchestrator/exchange/numbers.hpp"

namespace shakedown::exchange {

inline constexpr std::size_t most_table_bytes = std::size_t{4} << 30;
inline constexpr std::size_t most_log_bytes = std::size_t{256} << 20;

struct ImportOptions {
    std::vector<std::string> maps;       // `value=perf`: our column, and the table's name for it
    std::vector<std::string> constants;  // `better=lower`
    std::optional<DecimalMark> decimal;  // unless given, the table's numbers tell
    std::string encoding = "UTF-8";      // of a file without a byte order mark
    RunInfo run;                         // for rows that name no run or no time of their own
};

struct ImportedTable {
    std::vector<std::vector<NodeReport>> runs;  // in the table's order; at least one
    std::vector<std::string> notes;             // what was assumed or left out, a line each
};

/// Reads the bytes of a CSV file, and touches no file. Throws InputError, with the line.
ImportedTable import_table(std::string bytes, const ImportOptions& options);

/// The same for another tool's output. Its own failures are results, as is an end that is missing.
ImportedTable import_log(ImportFormat format, std::string_view bytes, const ImportOptions& options);

/// Makes a sealed run folder, or leaves no run there. Throws InputError, before any write, if the
/// folder cannot take one.
void save_import(const ImportedTable& table, const std::filesystem::path& folder);

}  // namespace shakedown::exchange
