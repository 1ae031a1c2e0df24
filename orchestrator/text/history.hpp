#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "orchestrator/compare/history.hpp"

/// A history in words, for the terminal and the page alike.
namespace shakedown::text {

/// Something that happened to subjects of one kind in one run, such as a fleet's new driver.
struct Happening {
    std::size_t run = 0;
    std::string what;
    bool is_trouble = false;
    SubjectKind of = SubjectKind::device;
    std::size_t count = 0;
    std::string where;  // one or two by name, or else a host list
};

/// By run: changes, shifts, faults, vanished GPUs and nodes, the beginnings of drift, and dips.
std::vector<Happening> happenings(const compare::History& history);

/// `8 devices and 2 ports`; empty if it holds for none.
std::string counted_among(const compare::History& history,
                          const std::function<bool(const compare::DeviceHistory&)>& holds);

/// `device` or `port`; `part` if the history follows several kinds.
std::string noun_in(const compare::History& history);

/// `2 devices with a fault, 1 device with a dip and 1 fleet-wide shift`; empty if there is nothing.
std::string happenings_in_short(const compare::History& history);

/// `driver 535 -> 550 and a move from gpu02`.
std::string changes_in_words(std::span<const compare::Change> changes);

/// `memory.bandwidth op=copy (cuda)`.
std::string readable_label(fleet::Key key);

/// `12% worse`, `1.5% better`.
std::string loss_in_words(double worse_by);

}  // namespace shakedown::text
