#include "orchestrator/exchange/encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/text.hpp"
#include "orchestrator/exchange/csv_reader.hpp"
#include "orchestrator/unicode/unicode.hpp"

namespace shakedown::exchange {

using namespace std::string_view_literals;

void refuse_containers(std::string_view bytes) {
    if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xd0\xcf\x11\xe0"))
        throw InputError("a workbook or an archive, not a table in text; save the sheet as CSV");
    if (bytes.starts_with("\x1f\x8b")) throw InputError("compressed with gzip; unpack it first");
    if (bytes.starts_with("\x89HDF"))
        throw InputError("an HDF5 file, not a table; commands take a report as it is");
}

std::string decode_table(std::string_view bytes, const std::string& encoding) {
    refuse_containers(bytes);
    std::string text;
    try {
        text = unicode::decode(bytes, encoding);
    } catch (const unicode::InvalidText& error) {
        throw LineError(error.line, fmt::format("{}; correct the line, or name the table's "
                                                "encoding, as in --encoding windows-1252",
                                                error.what()));
    }
    if (const std::size_t zero = text.find('\0'); zero != std::string::npos)
        throw LineError(unicode::last_line_of(std::string_view(text).substr(0, zero)),
                        "a NUL byte; if this is a table, name its encoding, as in --encoding "
                        "UTF-16LE");
    if (text.ends_with('\x1a')) text.pop_back();  // what DOS's `copy` ends a file with
    return text;
}

std::string_view trim_blanks(std::string_view text) {
    constexpr std::array blanks = {"\u00A0"sv, "\u202F"sv, "\u200B"sv, "\uFEFF"sv};
    for (std::size_t before = 0; before != text.size();) {
        before = text.size();
        text = trim(text);
        for (const std::string_view blank : blanks) {
            if (text.starts_with(blank)) text.remove_prefix(blank.size());
            if (text.ends_with(blank)) text.remove_suffix(blank.size());
        }
    }
    return text;
}

std::string with_plain_spaces(std::string_view text) {
    return replace_each(replace_each(text, "\u00A0", " "), "\u202F", " ");
}

std::string quoted_briefly(std::string_view text) {
    constexpr std::size_t longest = 60;
    std::string brief = unicode::as_valid_utf8(unicode::first_bytes(text, longest));
    std::ranges::replace_if(brief, [](unsigned char byte) { return byte < ' '; }, ' ');
    return fmt::format("\"{}{}\"", brief, text.size() > longest ? "..." : "");
}

}  // namespace shakedown::exchange
