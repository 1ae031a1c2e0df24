#include "orchestrator/exchange/prometheus.hpp"

#include "model/text.hpp"
#include "orchestrator/unicode/unicode.hpp"

namespace shakedown::exchange {

std::string label_value(std::string_view text) {
    const std::string escaped = replace_each(unicode::as_valid_utf8(text), "\\", "\\\\");
    return '"' + replace_each(replace_each(escaped, "\"", "\\\""), "\n", "\\n") + '"';
}

}  // namespace shakedown::exchange
