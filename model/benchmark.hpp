#pragma once

#include <limits>
#include <string>
#include <vector>

#include "model/metric.hpp"
#include "model/telemetry.hpp"

namespace shakedown {

/// How a parameter's values are written; model/units.hpp reads each kind.
enum class ValueKind { count, bytes, duration, share, word };

/// A key that a suite may set under a benchmark.
struct Parameter {
    std::string name;
    std::string help;
    ValueKind kind = ValueKind::count;
    std::vector<std::string> defaults;  // as people write them; `auto` scales to the device
    bool is_list = false;               // a sweep: each value is measured
    double least = 0;                   // in bytes, in seconds, or as a share of 1
    double most = std::numeric_limits<double>::max();
    std::vector<std::string> choices;  // the allowed words; for a number, words allowed beside it
};

/// What one task of a benchmark measures, and so which workers take part in it.
enum class Scope {
    device,       // that device's worker
    device_pair,  // an ordered pair in a node: the sender's worker, and the receiver's
    node,         // one worker, which needs no device
    port_pair,    // an ordered pair of ports on two nodes, and a worker for each
    group,        // a node, or several, with a worker for each of their devices
};

/// A metric that the rank takes from the monitor's readings, since no worker reads a sensor.
struct SensorMetric {
    Metric metric;
    double Reading::* gauge;
    bool divides_rate = false;  // it is the benchmark's own figure, over the reading
};

/// What the orchestrator may know of a benchmark.
struct BenchmarkInfo {
    std::string name;  // also the name of its first metric
    std::string summary;
    std::vector<Parameter> parameters;
    std::vector<Metric> metrics;
    bool needs_quiet = false;  // polling the driver would disturb it, so no telemetry meanwhile
    Scope scope = Scope::device;
    std::vector<SensorMetric> sensors;  // they are among `metrics` too
    bool only_when_named = false;       // it asks much of the machine room

    /// Whether `full` has it for each single device.
    bool is_default() const { return scope == Scope::device && !only_when_named; }
};

}  // namespace shakedown
