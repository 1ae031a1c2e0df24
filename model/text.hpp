#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

/// ASCII only, so that no locale can change the result.
std::string lower_case(std::string_view text);

std::string_view trim(std::string_view text);

/// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);

/// `from` must not be empty.
std::string replace_each(std::string_view text, std::string_view from, std::string_view to);

/// Trimmed; empty if the file cannot be read. For /sys and /proc.
std::string first_line(const std::string& file);

/// The variable's value; empty where it is not set.
std::string environment(const char* name);

}  // namespace shakedown
