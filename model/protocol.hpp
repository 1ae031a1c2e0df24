#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "model/device.hpp"
#include "model/result.hpp"
#include "model/suite.hpp"
#include "model/telemetry.hpp"

/// What a rank and its children say to each other, one message to a frame (model/frame.hpp).
/// A child ends when the socket closes.
namespace shakedown::protocol {

/// The child's end of a stream socket. Drivers print to standard output, so that cannot serve.
inline constexpr int socket_descriptor = 3;

// A worker: Describe -> Description; Open -> Opened; then any number of
// Measure -> (Started, Result...)... Finished. Where a task has several workers, each may ask its
// coordinator within a point: Offer -> Offers, and NextRound -> Round.
//
// A port's worker: Open -> Opened, and if that is `ready`, an Offer of its address. Then for each
// partner: Offers, with that one's address and no reply; and any number of Measure, as above. The
// two ends keep in step over the link, and give the same results.

struct Describe {
    std::string node;  // goes into the id of a device that has no UUID

    static auto fields(auto& m) { return std::tie(m.node); }
};

/// Made without a context on any device, so that it disturbs none. With no devices and no problem,
/// the back end is simply absent from this node.
struct Description {
    std::string version;  // of Shakedown; a rank uses only workers of its own
    std::string backend;
    std::vector<DeviceRecord> devices;
    std::string problem;  // a driver is there, and does not work with this worker
    DeviceState problem_kind = DeviceState::broken;
    std::string library;  // from a port's worker: the version and the file of the network's

    static auto fields(auto& m) {
        return std::tie(m.version, m.backend, m.devices, m.problem, m.problem_kind, m.library);
    }
};

/// Takes a device and runs the trial kernel on it. It needs no Describe before it.
struct Open {
    std::string node;
    std::string device;
    bool profile = false;  // bracket the measured regions for a profiler

    static auto fields(auto& m) { return std::tie(m.node, m.device, m.profile); }
};

struct Opened {
    DeviceState state = DeviceState::ready;
    std::string reason;

    static auto fields(auto& m) { return std::tie(m.state, m.reason); }
};

struct Measure {
    Task task;
    Technique technique;
    Mode mode = Mode::concurrent;
    /// What an earlier worker made of this task, the failure that ended it included. These points
    /// are neither measured nor sent again.
    std::vector<Result> settled;
    std::uint64_t member = 0;  // this worker's place among those that take part
    std::uint64_t members = 1;
    bool is_repeat = false;  // an earlier back end has tested this device

    static auto fields(auto& m) {
        return std::tie(m.task, m.technique, m.mode, m.settled, m.member, m.members, m.is_repeat);
    }
};

/// A point is under way, and the deadline starts anew. The point is over when the Result with its
/// metric and params arrives; results derived from it come just before that one.
struct Started {
    Result point;          // without figures: the row that gets the status if the worker is lost
    double planned_s = 0;  // a point that is long by design adds this to the deadline

    static auto fields(auto& m) { return std::tie(m.point, m.planned_s); }
};

struct Finished {
    /// A device error ended the task early and spoilt this process. The error's Result has been
    /// sent; a fresh worker can take the rest.
    bool poisoned = false;
    CoreSharing core;

    static auto fields(auto& m) { return std::tie(m.poisoned, m.core); }
};

/// For the other members, such as an address. Nobody on the way reads it.
struct Offer {
    std::string bytes;

    static auto fields(auto& m) { return std::tie(m.bytes); }
};

struct Offers {
    std::vector<std::string> bytes;  // by member; empty ones at the end may be left out

    static auto fields(auto& m) { return std::tie(m.bytes); }
};

struct NextRound {
    double last_s = 0;  // what the last one took, by this member's clock

    static auto fields(auto& m) { return std::tie(m.last_s); }
};

/// Every member gets the same.
struct Round {
    std::uint64_t iterations = 0;  // 0: there are no more rounds
    std::vector<double> samples;   // then these are the seconds of an iteration

    static auto fields(auto& m) { return std::tie(m.iterations, m.samples); }
};

using WorkerRequest = std::variant<Describe, Open, Measure, Offers, Round>;
using WorkerReply = std::variant<Description, Opened, Started, Result, Finished, Offer, NextRound>;

// The monitor is a process of its own, so that it outlives the worker that an Xid kills, and so
// that a hang in NVML costs no measurement: Survey -> Surveyed; Inspect -> Inspection, before and
// after a device's benchmarks; Watch -> Watching and Unwatch -> Observation, around each of them.

/// Lists every GPU that NVML knows, whatever CUDA_VISIBLE_DEVICES says.
struct Survey {
    static auto fields(auto& /*m*/) { return std::tie(); }
};

struct Surveyed {
    std::vector<DeviceRecord> devices;  // `busy` where a process is on it
    std::string problem;                // the GPUs that do not answer

    static auto fields(auto& m) { return std::tie(m.devices, m.problem); }
};

/// Binds the monitor to a device. The first one starts listening for Xid events.
struct Inspect {
    std::string device;
    /// If given, the kernel is asked for the processes there that NVML cannot count.
    std::string pci_address;

    static auto fields(auto& m) { return std::tie(m.device, m.pci_address); }
};

struct Inspection {
    Facts facts;
    std::vector<Counter> counters;  // `before` is from the first Inspect, `after` from a later one
    std::vector<Event> events;      // not yet sent
    std::optional<std::uint64_t> processes;
    std::string problem;        // why NVML gives nothing for this device
    std::string why_uncounted;  // why the kernel gives no `processes` either
    std::string fault;          // why the device is broken

    static auto fields(auto& m) {
        return std::tie(m.facts, m.counters, m.events, m.processes, m.problem, m.why_uncounted,
                        m.fault);
    }
};

struct Watch {
    bool quiet = false;  // read before and after, and leave the driver alone in between
    /// Counted, not named by id: inside a PID namespace NVML's ids are not ours.
    std::uint64_t own_processes = 1;

    static auto fields(auto& m) { return std::tie(m.quiet, m.own_processes); }
};

struct Watching {
    static auto fields(auto& /*m*/) { return std::tie(); }
};

struct Unwatch {
    static auto fields(auto& /*m*/) { return std::tie(); }
};

struct Observation {
    Conditions conditions;
    std::vector<Event> events;  // not yet sent

    static auto fields(auto& m) { return std::tie(m.conditions, m.events); }
};

using MonitorRequest = std::variant<Survey, Inspect, Watch, Unwatch>;
using MonitorReply = std::variant<Surveyed, Inspection, Watching, Observation>;

}  // namespace shakedown::protocol
