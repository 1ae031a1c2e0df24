#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "orchestrator/verdict/yardstick.hpp"

namespace shakedown::verdict {

/// Whether there is anything to hold the quantity against: peers, a baseline or a limit.
bool is_examined(const Quantity& quantity, const Rules& rules, const ReferenceIndex& baseline);

/// Sorts a fleet's figures into peer groups. A device is in a group once, with the last figure that
/// it had there, so one that has moved to another kind of host still counts where it was.
class Peers {
public:
    Peers(const Fleet& fleet, const Rules& rules, const Baseline& baseline, Notes& notes);

    /// In `yardsticks`; nothing for a figure that is not examined. It may be an `earlier` one,
    /// or a Link of its sender, whose kind decides its peers.
    std::optional<std::uint32_t> group_of(std::size_t device, const Figure& figure) const;

    struct Placed {
        const Figure* figure = nullptr;
        std::uint32_t group = 0;
    };

    /// The device's last like figure in each group other than that of the one that stands.
    std::vector<Placed> left_behind(std::size_t device, const Figure& standing) const;

    const std::vector<Yardstick>& yardsticks() const { return yardsticks_; }

private:
    /// A quantity, a kind of device, and a host CPU: the last two by their places in `names_`.
    using Cell = std::tuple<QuantityId, std::size_t, std::size_t>;

    struct Placing {
        std::size_t kind = 0;
        std::size_t cpu = 0;
        std::size_t kind_with_gpu = 0;  // a port's, for what it sends from GPU memory
    };

    void place_visits();
    Cell cell_of(std::size_t device, const Figure& figure) const;
    void count_newcomers_that_failed(const Rules& rules);

    const Fleet& fleet_;
    std::vector<std::string> names_;              // sorted, and so the empty name is the first
    std::vector<bool> from_gpu_;                  // by quantity
    std::vector<std::vector<Placing>> placings_;  // by device and visit
    std::vector<bool> host_side_;                 // by quantity
    std::map<std::pair<Cell, std::uint32_t>, std::uint32_t> groups_;  // by cell and work
    std::vector<Yardstick> yardsticks_;
};

}  // namespace shakedown::verdict
