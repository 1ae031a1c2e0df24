#pragma once

#include <string_view>

#include "model/names.hpp"
#include "model/params.hpp"

namespace shakedown {

/// Where the bytes of a transfer between ports lie, at both ends.
enum class PortMemory { host, device };
constexpr auto names_of(PortMemory) {
    return words("host", "device");
}

/// Its key, in a task's settings and in a result's parameters.
inline constexpr const char* port_memory_key = "memory";

inline bool is_from_gpu_memory(std::string_view params) {
    return split_params(params)[port_memory_key] == name_of(PortMemory::device);
}

}  // namespace shakedown
