#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shakedown {

/// By the byte order mark, or else by the zeros in a first letter. Null for single bytes.
const char* wide_encoding_of(std::string_view bytes);

struct Conversion {
    std::string text;  // up to the first bytes that are not valid
    bool is_whole = false;
};

/// From an encoding as iconv names it. Nothing if this system cannot read that encoding.
std::optional<Conversion> convert_to_utf8(std::string bytes, const char* encoding);

}  // namespace shakedown
