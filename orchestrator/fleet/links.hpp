#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "orchestrator/fleet/fleet.hpp"

namespace shakedown::fleet {

/// One end of a pair: a device, a port, or with neither the whole node.
struct End {
    std::string node;
    std::string device;
    std::string port;

    auto operator<=>(const End&) const = default;
};

/// The fleet's name for what a run, given by its number, calls a node.
using NodeNamer = std::function<std::string(std::size_t run, const std::string& node)>;

/// Gathers the results of pairs, and holds each end and each reason once.
class LinkTable {
public:
    struct Receiver {
        End end;
        std::size_t run = 0;  // as it was given to `add`
        bool measured = false;
    };

    /// `link` has its figure, if there is one, and its run.
    void add(const std::string& node, const Result& result, Link link);

    void rename_nodes(const NodeNamer& name_in_fleet);

    std::vector<Receiver> receivers() const;

    /// Gives the fleet the links that stand. It must already have a subject for every end.
    void move_into(Fleet& fleet, const std::vector<std::size_t>& run_places,
                   const std::vector<QuantityId>& quantity_places);

private:
    struct Hash {
        std::size_t operator()(const End& end) const;
    };

    std::uint32_t number_of(End end);

    std::unordered_map<End, std::uint32_t, Hash> ends_;
    std::map<std::string, std::uint32_t> reasons_;
    std::vector<Link> links_;
};

/// By link, whether it is of a round, has no figure, and is missed no longer. The planner chooses
/// the pairs, so it is the two ports that must have had that figure since, with whatever partners.
std::vector<bool> made_up_in_later_rounds(const Fleet& fleet);

}  // namespace shakedown::fleet
