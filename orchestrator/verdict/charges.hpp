#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "orchestrator/fabric/diagnosis.hpp"
#include "orchestrator/verdict/verdict.hpp"

/// From the diagnosis of each phase to what stands after them all. It serves ports and leaves
/// alike.
namespace shakedown::verdict {

/// What stands against one part of the fabric, for one kind of fault.
struct Charges {
    std::vector<Finding> findings;
    std::vector<Finding> cleared;
    std::vector<Note> lacks;

    /// A later phase has shown it to be sound, with this figure.
    void clear(double now = no_value);

    void move_into(SubjectVerdict& verdict);
};

using ChargesByEnd = std::map<std::uint32_t, Charges>;

struct Accused {
    std::uint32_t end = 0;
    fabric::Case against;
    std::vector<std::uint32_t> partners;
    bool or_partners = false;
    std::size_t telling = 0;  // among the tries: the best in the worse direction
    LinkFault::Way way = LinkFault::Way::both;
    double scatter = 0;  // from its best try with these partners to the middle one, as a share
};

/// The culprits and the suspects. Where a retest cannot tell two ends apart and one has failed
/// before, it is still that one, and the other moves to `found.unproven`.
std::vector<Accused> accused_in(fabric::Diagnosis& found, std::span<const fabric::Try> tries,
                                const ChargesByEnd& earlier);

/// A slow link is a ceiling that every try meets, and busy hosts scatter them. So a miss of peers
/// or a baseline only warns, unless it exceeds the tolerance by the `scatter`.
void allow_for_scatter(Finding& finding, double scatter, double tolerance);

/// By end, the best that it has reached in the worse of its two directions.
std::vector<double> proven_by(std::span<const fabric::Try> tries, std::size_t ends);

/// Whether it is the link that is at fault, and not a worker or chance.
inline bool is_dead(const Link& break_off, const fabric::Case& against) {
    return break_off.status == Status::timeout && against.repeats >= fabric::tries_when_silent;
}

/// Of a cable, an uplink or a route through which nothing came.
Finding dead_link(const Link& break_off, LinkFault fault, const Fleet& fleet);

}  // namespace shakedown::verdict
