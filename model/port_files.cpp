#include "model/port_files.hpp"

#include <algorithm>
#include <limits>

#include "model/sysfs.hpp"
#include "model/text.hpp"

namespace shakedown {
namespace {

/// EFA, iWARP and usNIC are in the same class, and lack InfiniBand's reliable connections.
bool is_channel_adapter(const std::filesystem::path& adapter) {
    const std::string type = first_line(adapter / "node_type");
    return type.empty() || type == "1: CA";
}

}  // namespace

std::vector<PortFiles> list_port_files(const std::filesystem::path& root) {
    std::vector<PortFiles> ports;
    for (const auto& adapter : entries_of(root / "sys/class/infiniband")) {
        if (!is_channel_adapter(adapter)) continue;
        const std::string name = adapter.filename();
        const auto folders = entries_of(adapter / "ports");
        for (const auto& folder : folders) {
            const std::string full_name = name + ':' + folder.filename().string();
            ports.push_back(
                {folders.size() == 1 ? name : full_name, full_name, true, adapter, folder});
        }
    }
    for (const auto& folder : entries_of(root / "sys/class/net"))
        ports.push_back({folder.filename(), folder.filename(), false, folder, folder});
    return ports;
}

std::optional<PortFiles> find_port_files(std::string_view name, const std::filesystem::path& root) {
    const std::vector<PortFiles> ports = list_port_files(root);
    const auto found = std::ranges::find(ports, name, &PortFiles::name);
    if (found == ports.end()) return std::nullopt;
    return *found;
}

std::optional<Traffic> traffic_of(const PortFiles& port) {
    const auto bytes = [&](const char* of_rdma, const char* of_interface) {
        if (!port.has_rdma) return count_in(port.folder / "statistics" / of_interface);
        // In words of four bytes. An old adapter's counter has 32 bits, and stops when it is full.
        auto count = count_in(port.folder / "counters" / of_rdma);
        if (count == std::numeric_limits<std::uint32_t>::max()) count.reset();
        if (count) *count *= 4;
        return count;
    };
    const auto sent = bytes("port_xmit_data", "tx_bytes");
    const auto received = bytes("port_rcv_data", "rx_bytes");
    if (!sent || !received) return std::nullopt;
    return Traffic{*sent, *received};
}

}  // namespace shakedown
