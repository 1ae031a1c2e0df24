#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "model/names.hpp"
#include "model/result.hpp"
#include "model/site_command.hpp"

namespace shakedown {

/// Whether device events time the launches; `auto` leaves it to the environment and the back end.
enum class GpuTiming { automatic, on, off };
constexpr auto names_of(GpuTiming) {
    return words("auto", "on", "off");
}

/// The values of each of a benchmark's parameters, checked, and written as model/units.hpp reads.
using Settings = std::map<std::string, std::vector<std::string>, std::less<>>;

struct Task {
    std::string benchmark;
    Settings settings;  // complete: the defaults are filled in

    bool operator==(const Task&) const = default;
    static auto fields(auto& t) { return std::tie(t.benchmark, t.settings); }
};

/// The suite's keys that a worker needs.
struct Technique {
    GpuTiming gpu_timing = GpuTiming::automatic;
    std::uint64_t seed = 1;
    std::uint64_t repeats = 5;   // the fewest samples of a result
    double precision = 0.002;    // sample until the median is known this well,
    double sample_time_s = 0.1;  // or for this long

    bool operator==(const Technique&) const = default;
    static auto fields(auto& t) {
        return std::tie(t.gpu_timing, t.seed, t.repeats, t.precision, t.sample_time_s);
    }
};

/// A suite with every default and every `--set` and `--only` applied.
struct Suite {
    std::string name;
    Mode mode = Mode::concurrent;
    double timeout_s = 60;              // of one request or one measurement
    double duration_s = 0;              // repeat the tasks for this long; 0: once
    std::vector<std::string> backends;  // in order of preference: cuda, opencl
    bool every_backend = true;          // or only the first that serves a device
    std::vector<std::string> only;      // see `selects`; empty: every metric
    Technique technique;
    std::vector<Task> tasks;
    std::vector<SiteCommand> commands;

    bool operator==(const Suite&) const = default;
    static auto fields(auto& s) {
        return std::tie(s.name, s.mode, s.timeout_s, s.duration_s, s.backends, s.every_backend,
                        s.only, s.technique, s.tasks, s.commands);
    }
};

}  // namespace shakedown
