#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "orchestrator/fleet/fleet.hpp"

namespace shakedown::output {

/// One metric between the devices of a node, or between the ports of a rail. Rows send.
struct LinkMatrix {
    /// Of a pair's tries under like load the best counts, and of those the worst.
    struct Cell {
        std::uint32_t row = 0;
        std::uint32_t column = 0;
        const fleet::Link* link = nullptr;
        double loss = no_value;  // as a share of what like links reach; none if it is not judged

        bool has_figure() const { return link->status == Status::ok; }

        /// A link that broke is worse than any that is slow.
        bool is_worse_than(const Cell& other) const;
    };

    bool is_in_node = false;
    std::string place;  // the node, or the rail's port
    const Metric* metric = nullptr;
    std::string backend;
    std::string params;               // that all its figures share
    std::vector<std::string> paths;   // the rest of each figure's, where they differ; sorted
    std::vector<std::uint32_t> ends;  // see Fleet::subject; a rail's are ordered by switch
    std::vector<Cell> cells;          // by row and column; a pair that was not tried has none

    /// Null if there is none.
    const Cell* at(std::size_t row, std::size_t column) const;

    /// `a` for the first of `paths`, and so on; empty where there are none.
    std::string mark_of(const Cell& cell, const fleet::Fleet& fleet) const;

    /// `a: path=nvlink; b: path=pcie`.
    std::string key_to_marks() const;
};

/// Rails first, and each place's together. One that would hold no figure is left out.
std::vector<LinkMatrix> link_matrices(const fleet::Fleet& fleet);

/// The switch that a subject's node hangs on; empty if no topology tells.
std::string leaf_of(const fleet::Fleet& fleet, std::uint32_t subject);

/// `#3` for a device within its node. On a rail, the node.
std::string name_of_end(const LinkMatrix& matrix, std::size_t end, const fleet::Fleet& fleet);

}  // namespace shakedown::output
