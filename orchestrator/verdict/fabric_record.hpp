#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "orchestrator/fabric/layout.hpp"
#include "orchestrator/verdict/vocabulary.hpp"

namespace shakedown::verdict {

/// What one port sent to another in one round. A port is known by its place in the layout.
struct Transfer {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    FabricRound round;
    std::span<const Link> results;    // none where it was not begun, as the other way broke off
    const Link* break_off = nullptr;  // in either direction

    /// Its figure of the same quantity and work, or null.
    const Link* like(const Figure& figure) const;
};

/// The rounds of one run, or of one resume of it.
struct FabricPhase {
    std::size_t run = 0;
    std::vector<Transfer> transfers;
};

/// A fleet's rounds between ports, laid out as the planner saw them. It refers into the fleet.
class FabricRecord {
public:
    explicit FabricRecord(const Fleet& fleet);
    /// Of some of its links, in their order. With a run, the ports are where that run found them.
    FabricRecord(const Fleet& fleet, std::span<const Link* const> links,
                 std::optional<std::size_t> run);
    FabricRecord(const FabricRecord&) = delete;
    FabricRecord& operator=(const FabricRecord&) = delete;

    const fabric::Layout& layout() const { return layout_; }
    const std::vector<FabricPhase>& phases() const { return phases_; }  // oldest first

    /// One result for each quantity and work that has a figure.
    const std::vector<const Link*>& examples() const { return examples_; }

    /// Under the index of Fleet::subject.
    std::size_t subject_of(std::uint32_t port) const { return subjects_[port]; }
    std::uint32_t leaf_of(std::uint32_t port) const { return layout_.places[port].leaf; }

    /// `leaf2`; empty without a topology.
    std::string name_of_leaf(std::uint32_t leaf) const;

private:
    std::vector<std::size_t> subjects_;
    std::vector<fabric::Port> ports_;
    fabric::Layout layout_;
    std::vector<FabricPhase> phases_;
    std::vector<const Link*> examples_;
};

/// Whether it is a rate that only the ports and the fabric between them bound, and no GPU.
bool is_plain_rate(const Key& key);

}  // namespace shakedown::verdict
