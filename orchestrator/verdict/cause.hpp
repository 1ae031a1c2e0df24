#pragma once

#include <compare>
#include <string_view>

namespace shakedown::verdict {

/// The same for like faults. A health rule is its own cause, unless its table names another.
struct Cause {
    std::string_view name;
    bool is_known = true;

    auto operator<=>(const Cause&) const = default;
};

namespace cause {
inline constexpr Cause wrong_answer{"wrong_answer"};
inline constexpr Cause test_failed{"test_failed"};
inline constexpr Cause split_vote{"split_vote"};
inline constexpr Cause broke_off{"broke_off"};
inline constexpr Cause inventory{"inventory"};
inline constexpr Cause replaced{"replaced"};
inline constexpr Cause other_process{"other_process"};
inline constexpr Cause shared_core{"shared_core"};
inline constexpr Cause shared_uplink{"shared_uplink"};
inline constexpr Cause mps{"mps"};
inline constexpr Cause did_not_recur{.name = "did_not_recur", .is_known = false};
}  // namespace cause

}  // namespace shakedown::verdict
