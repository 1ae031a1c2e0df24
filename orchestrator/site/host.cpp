#include "orchestrator/site/host.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "model/names.hpp"
#include "model/sysfs.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace shakedown::site {
namespace {

namespace fs = std::filesystem;

constexpr const char* pci_devices = "sys/bus/pci/devices";
constexpr const char* cpu_devices = "sys/devices/system/cpu";

/// The value on the first line that reads `key<separator>value`. It reads no further, because the
/// kernel makes /proc/cpuinfo one CPU at a time.
std::string value_in(const fs::path& file, std::string_view key, char separator = ':') {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
        const std::string_view text = line;
        const std::size_t end = text.find(separator);
        if (end != std::string_view::npos && trim(text.substr(0, end)) == key)
            return std::string(trim(text.substr(end + 1)));
    }
    return {};
}

std::string cpu_model(const fs::path& root) {
    const fs::path file = root / "proc/cpuinfo";
    for (const char* key : {"model name", "cpu"})  // x86, POWER
        if (std::string name = value_in(file, key); !name.empty()) return name;
    const std::string part = value_in(file, "CPU part");  // Arm gives numbers only
    if (part.empty()) return {};
    return fmt::format("Arm implementer {} part {}", value_in(file, "CPU implementer"), part);
}

/// Counts a list such as 0-3,8.
std::string cpu_count(const fs::path& root) {
    const std::string online = first_line(root / cpu_devices / "online");
    double count = 0;
    for (const std::string_view range : split(online, ',')) {
        const auto ends = split(range, '-');
        const auto first = to_number(ends.front());
        const auto last = to_number(ends.back());
        if (!first || !last) return {};
        count += *last - *first + 1;
    }
    return fmt::format("{:.0f}", count);
}

/// All that are in use, since one core left on `powersave` is enough to slow a worker's launches.
std::string governors(const fs::path& root) {
    std::set<std::string> names;
    for (const fs::path& policy : entries_of(root / cpu_devices / "cpufreq"))
        names.insert(first_line(policy / "scaling_governor"));
    names.erase("");
    std::string text;
    for (const std::string& name : names) text += text.empty() ? name : " " + name;
    return text;
}

/// x86 has a flag for it. Elsewhere the firmware's maker tells.
std::string is_virtual(const fs::path& root) {
    if (const std::string flags = value_in(root / "proc/cpuinfo", "flags"); !flags.empty())
        return std::ranges::count(split(flags, ' '), "hypervisor") > 0 ? "yes" : "no";
    const std::string maker = first_line(root / "sys/class/dmi/id/sys_vendor");
    constexpr auto clouds = words("QEMU", "Amazon EC2", "Google", "Microsoft Corporation");
    return std::ranges::count(clouds, maker) > 0 ? "yes" : "";
}

std::string memory_bytes(const fs::path& root) {
    const std::string total = value_in(root / "proc/meminfo", "MemTotal");
    const auto kibibytes = to_number(split(total, ' ').front());
    return kibibytes ? fmt::format("{:.0f}", *kibibytes * 1024) : "";
}

std::string os_name(const fs::path& root) {
    std::string name = value_in(root / "etc/os-release", "PRETTY_NAME", '=');
    if (name.empty()) name = value_in(root / "usr/lib/os-release", "PRETTY_NAME", '=');
    const bool quoted = name.size() >= 2 && (name.front() == '"' || name.front() == '\'');
    return quoted ? name.substr(1, name.size() - 2) : name;
}

bool is_gpu(const fs::path& device) {
    const std::string vendor = first_line(device / "vendor");
    const std::string kind = first_line(device / "class");
    const bool display = kind.starts_with("0x03");  // an NVSwitch is a bridge, 0x0680
    if (vendor == "0x10de") return display;
    if (vendor != "0x1002") return false;
    // ATI's ES1000 and Rage XL are the console chips of older servers.
    const std::string chip = first_line(device / "device");
    if (chip == "0x515e" || chip == "0x4752") return false;
    return display || kind.starts_with("0x1200");  // the MI300 is a processing accelerator
}

}  // namespace

Facts read_facts(const fs::path& root) {
    Facts facts{
        {host_fact::hostname, first_line(root / "proc/sys/kernel/hostname")},
        {host_fact::cpu, cpu_model(root)},
        {host_fact::cpu_count, cpu_count(root)},
        {host_fact::virtual_machine, is_virtual(root)},
        {host_fact::governor, governors(root)},
        {host_fact::kernel, first_line(root / "proc/sys/kernel/osrelease")},
        {host_fact::os, os_name(root)},
        {host_fact::memory_bytes, memory_bytes(root)},
        {host_fact::slurm_job, environment("SLURM_JOB_ID")},
        {host_fact::slurm_partition, environment("SLURM_JOB_PARTITION")},
        {host_fact::slurm_cluster, environment("SLURM_CLUSTER_NAME")},
    };
    for (auto& [name, value] : facts)
        if (value.empty()) value = unavailable;
    return facts;
}

std::optional<unsigned> numa_node_of(std::string_view pci_address, const fs::path& root) {
    const auto node =
        to_number(first_line(root / pci_devices / lower_case(pci_address) / "numa_node"));
    if (!node || *node < 0) return std::nullopt;
    return static_cast<unsigned>(*node);
}

std::string cpus_near(std::string_view pci_address, const fs::path& root) {
    return first_line(root / pci_devices / lower_case(pci_address) / "local_cpulist");
}

std::vector<std::string> gpus_on_pci_bus(const fs::path& root) {
    std::vector<std::string> addresses;
    for (const fs::path& device : entries_of(root / pci_devices))
        if (is_gpu(device)) addresses.push_back(device.filename());
    return addresses;
}

}  // namespace shakedown::site
