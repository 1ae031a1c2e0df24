#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "orchestrator/verdict/vocabulary.hpp"

namespace shakedown::verdict {

/// A setting that no report holds: it follows from the paths that a GPU's links took.
inline constexpr const char* peer_access = "peer_access";

/// What is usual among devices of one kind, apart from their figures. It refers into the fleet.
class PeerSettings {
public:
    explicit PeerSettings(const Fleet& fleet);

    /// The device's fact, or else its host's.
    std::string_view setting(const Device& device, std::string_view name) const;

    /// The commonest other value of a setting, if as many peers have that as have the device's own.
    std::optional<std::string_view> rival(const Device& device, std::string_view name) const;

    /// How many devices of its kind have its value of a setting, itself included.
    std::size_t sharing(const Device& device, std::string_view name) const;

    /// How many devices of its kind have each value of a setting.
    using Tally = std::map<std::string_view, std::size_t>;
    const Tally& tally_of(const Device& device, std::string_view name) const;

    struct Clocks {
        double sm_mhz = no_value;
        double memory_mhz = no_value;
    };
    /// The medians over its kind during the same task.
    Clocks clocks(const Device& device, const Strain& strain) const;

private:
    using TaskKey = std::pair<std::string_view, std::string_view>;
    struct Kind {
        std::vector<const Device*> devices;
        mutable std::map<std::string, Tally, std::less<>>
            settings;  // each as it is first asked for
        std::map<TaskKey, Clocks> clocks;
    };

    const Fleet& fleet_;
    std::map<std::string, Kind> kinds_;
};

}  // namespace shakedown::verdict
