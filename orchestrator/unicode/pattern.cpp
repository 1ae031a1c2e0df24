#include "orchestrator/unicode/pattern.hpp"

#include <fmt/format.h>
#include <unicode/uregex.h>
#include <unicode/utext.h>

#include <chrono>
#include <cstdint>

#include "model/clock.hpp"
#include "model/exit_status.hpp"
#include "model/text.hpp"

namespace shakedown::unicode {
namespace {

using TextView = std::unique_ptr<UText, decltype(&utext_close)>;

/// Its indices are those of the bytes.
TextView view_of(std::string_view text, UErrorCode& status) {
    return {utext_openUTF8(nullptr, text.data(), static_cast<std::int64_t>(text.size()), &status),
            utext_close};
}

/// `mismatched paren` for U_REGEX_MISMATCHED_PAREN.
std::string fault_in_words(UErrorCode status) {
    return lower_case(replace_each(replace_each(u_errorName(status), "U_REGEX_", ""), "_", " "));
}

struct TimeLimit {
    double seconds;
    std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();

    static UBool allows_more(const void* self, std::int32_t /*steps*/) {
        const auto* limit = static_cast<const TimeLimit*>(self);
        return static_cast<UBool>(seconds_since(limit->began) < limit->seconds);
    }

    /// A search that only scans, again from each character, takes none of those steps.
    static UBool allows_start(const void* self, std::int64_t index) {
        return index % 251 != 0 ? UBool{1} : allows_more(self, 0);
    }
};

}  // namespace

Pattern::Pattern(std::string_view expression) {
    UErrorCode status = U_ZERO_ERROR;
    UParseError place{};
    compiled_.reset(uregex_openUText(view_of(expression, status).get(),
                                     UREGEX_MULTILINE | UREGEX_UNIX_LINES, &place, &status),
                    uregex_close);
    if (U_FAILURE(status))
        throw InputError(fmt::format("not a regular expression: {} at character {}",
                                     fault_in_words(status), place.offset));
}

std::size_t Pattern::groups() const {
    UErrorCode status = U_ZERO_ERROR;
    return static_cast<std::size_t>(uregex_groupCount(compiled_.get(), &status));
}

std::vector<Pattern::Match> Pattern::find_all(std::string_view text, std::size_t most) const {
    UErrorCode status = U_ZERO_ERROR;
    const TimeLimit limit{5 + static_cast<double>(text.size() >> 20)};
    const TextView view = view_of(text, status);
    const std::unique_ptr<URegularExpression, decltype(&uregex_close)> search(
        uregex_clone(compiled_.get(), &status), uregex_close);
    uregex_setUText(search.get(), view.get(), &status);
    uregex_setMatchCallback(search.get(), TimeLimit::allows_more, &limit, &status);
    uregex_setFindProgressCallback(search.get(), TimeLimit::allows_start, &limit, &status);

    const std::int32_t last_group = uregex_groupCount(search.get(), &status);
    std::vector<Match> matches;
    while (matches.size() < most && uregex_findNext(search.get(), &status) != 0) {
        Match& match = matches.emplace_back();
        for (std::int32_t group = 0; group <= last_group; ++group) {
            const std::int64_t start = uregex_start64(search.get(), group, &status);
            const std::int64_t end = uregex_end64(search.get(), group, &status);
            match.push_back(start < 0 ? std::string_view() : text.substr(start, end - start));
        }
    }
    if (status == U_REGEX_STOPPED_BY_CALLER)
        throw InputError(fmt::format("the search took more than {} s", limit.seconds));
    if (U_FAILURE(status)) throw InputError("the search broke off: " + fault_in_words(status));
    return matches;
}

Pattern::Match Pattern::find(std::string_view text) const {
    const std::vector<Match> matches = find_all(text, 1);
    return matches.empty() ? Match() : matches.front();
}

std::string Pattern::erase_from(std::string_view text) const {
    std::string rest;
    for (const Match& match : find_all(text)) {
        const std::size_t start = match[0].data() - text.data();
        rest += text.substr(0, start);
        text.remove_prefix(start + match[0].size());
    }
    return rest.append(text);
}

std::vector<std::string_view> Pattern::parts_of(std::string_view text) const {
    std::vector<std::string_view> parts;
    for (const Match& match : find_all(text)) {
        parts.push_back(text.substr(match[0].data() - text.data()));
        if (parts.size() > 1) parts[parts.size() - 2].remove_suffix(parts.back().size());
    }
    return parts;
}

}  // namespace shakedown::unicode
