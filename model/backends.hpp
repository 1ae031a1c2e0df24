#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

/// What is known of a back end before any worker starts. What depends on the device is among the
/// capabilities that a worker gives its benchmarks.
struct BackendInfo {
    std::string_view name;
    bool has_cpu_devices = false;
    bool precompiles = false;  // its worker has code for the GPUs of one toolkit, and no others
};

/// In order of preference.
inline constexpr std::array backend_infos{
    BackendInfo{.name = "cuda", .precompiles = true},
    BackendInfo{.name = "opencl", .has_cpu_devices = true},
};

/// Of the results about a host's own memory, which no suite can choose.
inline constexpr const char* host_backend = "host";

/// `backend_can(name, &BackendInfo::precompiles)`. An unknown back end can do nothing.
inline bool backend_can(std::string_view backend, bool BackendInfo::* ability) {
    const auto* info = std::ranges::find(backend_infos, backend, &BackendInfo::name);
    return info != backend_infos.end() && info->*ability;
}

/// All of them, or those that have an ability.
inline std::vector<std::string> backend_names(bool BackendInfo::* ability = nullptr) {
    std::vector<std::string> names;
    for (const BackendInfo& info : backend_infos)
        if (ability == nullptr || info.*ability) names.emplace_back(info.name);
    return names;
}

}  // namespace shakedown
