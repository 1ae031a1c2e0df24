#include "orchestrator/verdict/peer_settings.hpp"

#include "orchestrator/verdict/scale.hpp"

namespace shakedown::verdict {
namespace {

struct ClockReadings {
    std::vector<double> sm;
    std::vector<double> memory;
};

/// A GPU that reaches no other directly has no figure that could fail.
std::string_view peer_access_of(const Device& device) {
    std::string_view access = unavailable;
    for (const Figure& figure : device.figures) {
        if (figure.of_links && figure.judged) return "direct";
        if (figure.of_links) access = "absent or untested";
    }
    return access;
}

}  // namespace

PeerSettings::PeerSettings(const Fleet& fleet) : fleet_(fleet) {
    std::map<Kind*, std::map<TaskKey, ClockReadings>> readings;
    for (const Device& device : fleet.devices) {
        Kind& kind = kinds_[kind_of(device)];
        kind.devices.push_back(&device);
        auto& by_task = readings[&kind];
        for (const Visit& visit : device.visits) {
            for (const Strain& strain : visit.strains) {
                ClockReadings& task = by_task[{strain.backend, strain.task}];
                task.sm.push_back(strain.sm_clock_mhz);
                task.memory.push_back(strain.memory_clock_mhz);
            }
        }
    }
    for (const auto& [kind, by_task] : readings)
        for (const auto& [task, clocks] : by_task)
            kind->clocks[task] = {scale_of(clocks.sm).centre, scale_of(clocks.memory).centre};
}

std::string_view PeerSettings::setting(const Device& device, std::string_view name) const {
    if (name == peer_access) return peer_access_of(device);
    return fact(device.facts.contains(name) ? device.facts : fleet_.node_of(device).host, name);
}

const PeerSettings::Tally& PeerSettings::tally_of(const Device& device,
                                                  std::string_view name) const {
    const Kind& kind = kinds_.at(kind_of(device));
    const auto [tally, is_new] = kind.settings.try_emplace(std::string(name));
    if (is_new)
        for (const Device* peer : kind.devices)
            if (const auto value = setting(*peer, name); value != unavailable)
                ++tally->second[value];
    return tally->second;
}

std::size_t PeerSettings::sharing(const Device& device, std::string_view name) const {
    const Tally& tally = tally_of(device, name);
    const auto own = tally.find(setting(device, name));
    return own == tally.end() ? 0 : own->second;
}

std::optional<std::string_view> PeerSettings::rival(const Device& device,
                                                    std::string_view name) const {
    const std::string_view own = setting(device, name);
    if (own == unavailable) return std::nullopt;
    std::optional<std::string_view> commonest;
    std::size_t to_reach = sharing(device, name);
    for (const auto& [value, count] : tally_of(device, name)) {
        if (value == own || count < to_reach) continue;
        commonest = value;
        to_reach = count;
    }
    return commonest;
}

PeerSettings::Clocks PeerSettings::clocks(const Device& device, const Strain& strain) const {
    return kinds_.at(kind_of(device)).clocks.at({strain.backend, strain.task});
}

}  // namespace shakedown::verdict
