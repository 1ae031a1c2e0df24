#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/exchange/tool_log.hpp"
#include "orchestrator/unicode/pattern.hpp"

/// One reader for each tool, and what they share. A reader gives nothing for another tool's text.
namespace shakedown::exchange {

using unicode::Pattern;

std::vector<ToolLog> read_dcgmi(std::string_view text);
std::vector<ToolLog> read_gpu_burn(std::string_view text);
std::vector<ToolLog> read_hpl(std::string_view text);
std::vector<ToolLog> read_nccl_tests(std::string_view text);
std::vector<ToolLog> read_nvbandwidth(std::string_view text);

inline constexpr std::size_t most_gpus = 256;
inline constexpr std::string_view cut_short = "the log is cut short";

/// Reads each part of the text that begins with `start`. What comes before goes with the first.
std::vector<ToolLog> read_each(std::string_view text, const Pattern& start,
                               ToolLog (*read)(std::string_view));

/// Fails the log with the first line that has the pattern.
void fail_on(const Pattern& pattern, std::string_view text, Status status, ToolLog& log);

std::vector<std::string_view> words_in(std::string_view line);

/// A whole number below `most_gpus`.
std::optional<std::size_t> to_index(std::string_view text);

/// A tool's words, fit for a result: one line of UTF-8, and not too long.
std::string as_reason(std::string_view text);

/// The first object that starts a line; null if it is not whole.
nlohmann::json json_in(std::string_view text);

/// Tools' versions differ in what they leave out, so what is absent is null, or empty.
const nlohmann::json& member(const nlohmann::json& object, const char* key);
std::string as_text(const nlohmann::json& value);

}  // namespace shakedown::exchange
