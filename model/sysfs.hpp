#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

/// Reading /sys, where a file that is missing or unreadable is never an error.
namespace shakedown {

/// Sorted.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

/// Nothing unless the file holds a whole number and no more: a driver may write `N/A (no PMA)`.
std::optional<std::uint64_t> count_in(const std::filesystem::path& file);

}  // namespace shakedown
