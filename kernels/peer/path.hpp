#pragma once

#include <filesystem>
#include <string>
#include <tuple>

#include "kernels/device/peer_access.hpp"

namespace shakedown::kernels::peer {

/// The way that a pair's bytes take. Only pairs with equal `params` are peers.
struct Path {
    Params params;
    bool is_direct = false;
    bool is_judged = false;
    std::string caveat;

    static auto fields(auto& p) { return std::tie(p.params, p.is_direct, p.is_judged, p.caveat); }
};

/// For devices that do not reach each other's memory.
Path through_host(std::string caveat = {});

/// Between the GPUs at two PCI addresses. Tests give another `root` for /sys.
Path path_between(const std::string& from, const std::string& to, const Wiring& wiring,
                  const std::filesystem::path& root = "/");

}  // namespace shakedown::kernels::peer
