#pragma once

#include <string>
#include <string_view>

namespace shakedown::exchange {

/// Throws InputError for a workbook, an archive or a report.
void refuse_containers(std::string_view bytes);

/// A table's bytes as UTF-8. Throws InputError for what is not text in that encoding.
std::string decode_table(std::string_view bytes, const std::string& encoding);

/// Like `trim`, but also the blanks that pasting brings: no-break and zero-width spaces.
std::string_view trim_blanks(std::string_view text);

/// A no-break space looks like a space, but would part a device from its peers.
std::string with_plain_spaces(std::string_view text);

/// A user's text within a message: in quotes, short, and on one line.
std::string quoted_briefly(std::string_view text);

}  // namespace shakedown::exchange
