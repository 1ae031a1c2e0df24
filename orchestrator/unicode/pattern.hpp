#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct URegularExpression;

namespace shakedown::unicode {

/// A regular expression of ICU, in which `^` and `$` match at every line. Unlike std::regex, it
/// neither overflows the stack nor backtracks for ever. Any thread may search with it.
class Pattern {
public:
    /// The whole match, and then each group, as views into the text.
    using Match = std::vector<std::string_view>;

    /// Throws InputError, with the place of the fault.
    explicit Pattern(std::string_view expression);

    std::size_t groups() const;

    /// Each of these throws InputError after 5 s, and a second more for each MiB of text.
    std::vector<Match> find_all(std::string_view text,
                                std::size_t most = std::numeric_limits<std::size_t>::max()) const;
    /// Empty if there is none.
    Match find(std::string_view text) const;
    bool is_in(std::string_view text) const { return !find(text).empty(); }
    std::string erase_from(std::string_view text) const;
    /// The text from the start of each match to that of the next.
    std::vector<std::string_view> parts_of(std::string_view text) const;

private:
    std::shared_ptr<URegularExpression> compiled_;
};

}  // namespace shakedown::unicode
