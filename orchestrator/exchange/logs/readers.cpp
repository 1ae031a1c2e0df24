#include "orchestrator/exchange/logs/readers.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "model/text.hpp"
#include "orchestrator/unicode/unicode.hpp"

namespace shakedown::exchange {

std::vector<ToolLog> read_each(std::string_view text, const Pattern& start,
                               ToolLog (*read)(std::string_view)) {
    std::vector<std::string_view> parts = start.parts_of(text);
    if (!parts.empty()) parts[0] = text.substr(0, parts[0].data() - text.data() + parts[0].size());
    std::vector<ToolLog> logs(parts.size());
    std::ranges::transform(parts, logs.begin(), read);
    return logs;
}

void fail_on(const Pattern& pattern, std::string_view text, Status status, ToolLog& log) {
    const Pattern::Match match = pattern.find(text);
    if (match.empty()) return;
    text.remove_prefix(text.substr(0, match[0].data() - text.data()).rfind('\n') + 1);
    log.fail(status, text.substr(0, text.find('\n')));
}

std::vector<std::string_view> words_in(std::string_view line) {
    constexpr std::string_view blanks = " \t\n";
    std::vector<std::string_view> found;
    for (std::size_t start = line.find_first_not_of(blanks); start != std::string_view::npos;) {
        const std::size_t end = line.find_first_of(blanks, start);
        found.push_back(line.substr(start, end - start));
        start = line.find_first_not_of(blanks, end);
    }
    return found;
}

std::optional<std::size_t> to_index(std::string_view text) {
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
    if (error != std::errc() || end != text.data() + text.size() || index >= most_gpus)
        return std::nullopt;
    return index;
}

std::string as_reason(std::string_view text) {
    std::string reason;
    for (const std::string_view word : words_in(unicode::first_bytes(text, 400)))
        reason.append(reason.empty() ? "" : " ").append(word);
    std::ranges::replace_if(reason, [](unsigned char byte) { return byte < ' '; }, '?');
    return unicode::as_valid_utf8(reason);
}

nlohmann::json json_in(std::string_view text) {
    if (!text.starts_with('{')) text.remove_prefix(std::min(text.find("\n{"), text.size()));
    std::istringstream stream{std::string(text)};
    try {
        nlohmann::json json;
        stream >> json;  // unlike `parse`, it lets other text follow
        return json;
    } catch (const nlohmann::json::exception&) {
        return {};
    }
}

const nlohmann::json& member(const nlohmann::json& object, const char* key) {
    static const nlohmann::json absent;
    const auto found = object.find(key);
    return found == object.end() ? absent : *found;
}

std::string as_text(const nlohmann::json& value) {
    if (value.is_string()) return value.get<std::string>();
    return value.is_number() ? value.dump() : "";
}

}  // namespace shakedown::exchange
