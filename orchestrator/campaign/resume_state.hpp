#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "orchestrator/store/assembly.hpp"

namespace shakedown::campaign {

using store::task_of;
using store::TaskKey;

/// What earlier attempts at a run have measured on a node.
struct ResumeState {
    std::vector<TaskKey> done;          // sorted
    std::vector<Result> settled;        // what the other tasks have to keep
    std::vector<Event> notes;           // the faults that a new result would wipe from the record
    std::vector<DeviceRecord> devices;  // only for a suite with commands

    bool is_done(const TaskKey& task) const;
    std::vector<Result> settled_of(const TaskKey& task) const;

    static auto fields(auto& b) { return std::tie(b.done, b.settled, b.notes, b.devices); }
};

ResumeState resume_state_of(const NodeReport& report);

}  // namespace shakedown::campaign
