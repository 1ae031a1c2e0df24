#include "kernels/peer/path.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "model/text.hpp"
#include "model/units.hpp"

namespace shakedown::kernels::peer {
namespace {

namespace fs = std::filesystem;

/// The host bridge, the root port and any switches' ports: pci0000:17, 0000:17:01.0 and so on.
std::vector<fs::path> bridges_above(const fs::path& device) {
    std::error_code absent;
    const fs::path above = read_symlink(device, absent).parent_path();
    const auto first = std::find_if(above.begin(), above.end(), [](const fs::path& part) {
        return part.string().starts_with("pci");
    });
    return {first, above.end()};
}

/// By the firmware's table: 10 within a NUMA node, and some 20 or 30 between sockets.
std::string numa_distance(const fs::path& from, const fs::path& to, const fs::path& root) {
    const std::string row = first_line(root / "sys/devices/system/node" /
                                       ("node" + first_line(from / "numa_node")) / "distance");
    const auto distances = split(row, ' ');
    const double column = to_number(first_line(to / "numa_node")).value_or(-1);
    if (column < 0 || column >= static_cast<double>(distances.size())) return {};
    return std::string(distances[static_cast<std::size_t>(column)]);
}

/// Healthy pairs differ by a third with where their bytes turn round.
Path over_pcie(const std::string& from, const std::string& to, const fs::path& root) {
    const fs::path bus = root / "sys/bus/pci/devices";
    const std::vector<fs::path> own = bridges_above(bus / from);
    const auto shared = std::ranges::mismatch(own, bridges_above(bus / to)).in1 - own.begin();
    const std::string distance = numa_distance(bus / from, bus / to, root);

    Path path{.params = {{"path", "pcie"}}, .is_direct = true, .is_judged = true};
    if (shared >= 2) {
        path.params["via"] = "switch";
    } else if (distance.empty()) {
        path.caveat = "this machine does not show how its PCIe slots are wired";
    } else if (shared == 1) {
        path.params["via"] = "root";
    } else {
        path.params.insert({{"via", "cpu"}, {"distance", distance}});
    }
    return path;
}

}  // namespace

Path through_host(std::string caveat) {
    return {.params = {{"path", "host"}}, .caveat = std::move(caveat)};
}

Path path_between(const std::string& from, const std::string& to, const Wiring& wiring,
                  const fs::path& root) {
    switch (wiring.kind) {
        case Wiring::Kind::hidden:
            return through_host(
                "each rank is kept from the others' GPUs, so the bytes went through the "
                "host and no direct link was tested; give srun --gpu-bind=none");
        case Wiring::Kind::none: return through_host();
        case Wiring::Kind::pcie: return over_pcie(from, to, root);
        case Wiring::Kind::same_device: return {.params = {{"path", "self"}}, .is_direct = true};
        case Wiring::Kind::nvlink: break;
    }
    Path path{.params = {{"path", "nvlink"}}, .is_direct = true, .is_judged = true};
    if (wiring.tier != 0) path.params["tier"] = fmt::to_string(wiring.tier);
    return path;
}

}  // namespace shakedown::kernels::peer
