#pragma once

#include "orchestrator/fleet/fleet.hpp"

namespace shakedown::fleet {

/// Whether nothing but health checks saw the device. One cannot excuse what another run missed.
bool only_health_checked(const Device& device, const Fleet& fleet);

/// Whether only its rows show which results a run has: an import, or a run with `--only`. Of any
/// other, the suite and the finished tasks do.
bool is_told_by_its_rows(const RunInfo& run);

/// Whether a run's `--only` leaves in all that another's does.
bool selects_as_much(const RunInfo& run, const RunInfo& other);

/// Whether a run set out to do all that another did, and in the same way: `quick` cannot stand in
/// for `full`. The cluster's commands are no node's work, and do not count.
bool covers(const RunInfo& run, const RunInfo& other);

}  // namespace shakedown::fleet
