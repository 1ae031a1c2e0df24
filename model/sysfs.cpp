#include "model/sysfs.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include "model/text.hpp"

namespace shakedown {

std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> entries;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
         entry.increment(error))
        entries.push_back(entry->path());
    std::ranges::sort(entries);
    return entries;
}

std::optional<std::uint64_t> count_in(const std::filesystem::path& file) {
    const std::string text = first_line(file);
    const char* end = text.data() + text.size();
    std::uint64_t count = 0;
    const auto [stop, error] = std::from_chars(text.data(), end, count);
    if (error != std::errc() || stop != end) return std::nullopt;
    return count;
}

}  // namespace shakedown
