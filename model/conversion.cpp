#include "model/conversion.hpp"

#include <iconv.h>

#include <cstdint>
#include <memory>
#include <utility>

namespace shakedown {

const char* wide_encoding_of(std::string_view bytes) {
    using namespace std::string_view_literals;
    if (bytes.size() < 2) return nullptr;
    if (bytes.substr(2, 2) == "\0\0"sv) return "UTF-32LE";
    if (bytes.starts_with("\0\0"sv)) return "UTF-32BE";
    if (bytes.starts_with("\xff\xfe") || bytes[1] == '\0') return "UTF-16LE";
    if (bytes.starts_with("\xfe\xff") || bytes[0] == '\0') return "UTF-16BE";
    return nullptr;
}

std::optional<Conversion> convert_to_utf8(std::string bytes, const char* encoding) {
    iconv_t opened = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(opened) == -1) return std::nullopt;
    const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);

    std::string text(3 * bytes.size(), '\0');
    char* from = bytes.data();
    char* to = text.data();
    std::size_t unread = bytes.size();
    std::size_t room = text.size();
    iconv(opened, &from, &unread, &to, &room);
    text.resize(text.size() - room);
    return Conversion{std::move(text), unread == 0};
}

}  // namespace shakedown
