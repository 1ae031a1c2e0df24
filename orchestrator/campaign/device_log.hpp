#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "model/protocol.hpp"
#include "orchestrator/campaign/recorder.hpp"

namespace shakedown::campaign {

/// Records results, notes their caveats, and tells of the first failures as they happen.
class ResultLog {
public:
    ResultLog(Recorder& recorder, std::string node) : recorder_(recorder), node_(std::move(node)) {}

    void add(const Result& result);

private:
    Recorder& recorder_;
    std::string node_;
    std::size_t complaints_ = 0;
    std::set<std::string> caveats_;
};

/// Records what is learnt about one device.
class DeviceLog {
public:
    DeviceLog(Recorder& recorder, std::string node, DeviceRecord device);

    const DeviceRecord& device() const { return device_; }

    /// Journals the device with all that is known of it now.
    void save();

    /// Kept for the next `save`.
    void learn(const Facts& facts);

    void add(protocol::Inspection inspection);
    void add(const Result& result) { results_.add(result); }
    void add(std::vector<Event> events);
    void note(std::string message);

    /// The first fault stands, unless a wrong answer follows.
    void set_state(DeviceState state, const std::string& reason);

private:
    Recorder& recorder_;
    ResultLog results_;
    DeviceRecord device_;
    std::size_t xids_ = 0;
};

}  // namespace shakedown::campaign
