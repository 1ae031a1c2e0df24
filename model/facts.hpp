#pragma once

#include <map>
#include <string>
#include <string_view>

namespace shakedown {

/// An inventory, as text by name. Numbers are plain decimals in the unit that the name gives.
using Facts = std::map<std::string, std::string, std::less<>>;

/// Stands for a fact that the device, the driver or the user's rights could not give.
inline constexpr std::string_view unavailable = "unavailable";

/// The fact, or `unavailable`.
std::string_view fact(const Facts& facts, std::string_view name);

/// The fact as a number, or `no_value`.
double numeric_fact(const Facts& facts, std::string_view name);

/// Adds what `from` knows. Where both know a fact, `from` wins.
void merge_facts(Facts& into, const Facts& from);

namespace device_fact {
inline constexpr const char* serial = "serial";
inline constexpr const char* pci_address = "pci_address";  // 0000:3b:00.0
inline constexpr const char* board_name = "board_name";    // AMD Instinct MI210
inline constexpr const char* vbios = "vbios";
inline constexpr const char* driver = "driver";  // the kernel driver: 580.178.04
inline constexpr const char* compute_capability = "compute_capability";
inline constexpr const char* sm_count = "sm_count";
inline constexpr const char* memory_bytes = "memory_bytes";
inline constexpr const char* memory_bus_bits = "memory_bus_bits";
inline constexpr const char* l2_bytes = "l2_bytes";
inline constexpr const char* ecc_mode = "ecc_mode";          // enabled, disabled
inline constexpr const char* mig_mode = "mig_mode";          // enabled, disabled
inline constexpr const char* mig_profile = "mig_profile";    // 1g.10gb, on a slice only
inline constexpr const char* compute_mode = "compute_mode";  // default, exclusive, prohibited
inline constexpr const char* mps = "mps";  // enabled, where CUDA works through an MPS server
inline constexpr const char* display = "display";  // yes if the GPU drives one, no
inline constexpr const char* power_limit_w = "power_limit_w";
inline constexpr const char* default_power_limit_w = "default_power_limit_w";
inline constexpr const char* default_sm_clock_mhz = "default_sm_clock_mhz";  // for applications
inline constexpr const char* max_sm_clock_mhz = "max_sm_clock_mhz";
inline constexpr const char* max_memory_clock_mhz = "max_memory_clock_mhz";
inline constexpr const char* pcie_generation = "pcie_generation";  // the best seen under load
inline constexpr const char* pcie_width = "pcie_width";            // the best seen under load
inline constexpr const char* pcie_uplink = "pcie_uplink";  // the PCI address of its root port
inline constexpr const char* max_pcie_generation = "max_pcie_generation";
inline constexpr const char* max_pcie_width = "max_pcie_width";
inline constexpr const char* nvlinks = "nvlinks";              // a word for each link: up up down
inline constexpr const char* nvswitch = "nvswitch";            // yes if a link leads to one, no
inline constexpr const char* nvlink_fabric = "nvlink_fabric";  // see FabricState
inline constexpr const char* host_link = "host_link";          // pcie, c2c, nvlink
inline constexpr const char* recovery_action = "recovery_action";    // see RecoveryAction
inline constexpr const char* persistence_mode = "persistence_mode";  // enabled, disabled
inline constexpr const char* numa_node = "numa_node";
inline constexpr const char* cpu_binding = "cpu_binding";  // of the worker: 0-3,8
inline constexpr const char* workers = "workers";          // cuda13 opencl
inline constexpr const char* cuda_toolkit = "cuda_toolkit";
inline constexpr const char* cuda_driver = "cuda_driver";  // the newest CUDA that the driver serves
inline constexpr const char* opencl_platform = "opencl_platform";
inline constexpr const char* opencl_driver = "opencl_driver";
inline constexpr const char* driver_variables = "driver_variables";  // HSA_ENABLE_SDMA=0
}  // namespace device_fact

namespace host_fact {
inline constexpr const char* hostname = "hostname";
inline constexpr const char* cpu = "cpu";  // the model's name
inline constexpr const char* cpu_count = "cpu_count";
inline constexpr const char* virtual_machine = "virtual_machine";  // yes, no
inline constexpr const char* governor = "governor";
inline constexpr const char* kernel = "kernel";
inline constexpr const char* os = "os";
inline constexpr const char* memory_bytes = "memory_bytes";
inline constexpr const char* mpi = "mpi";
inline constexpr const char* slurm_job = "slurm_job";
inline constexpr const char* slurm_partition = "slurm_partition";
inline constexpr const char* slurm_cluster = "slurm_cluster";
inline constexpr const char* switches = "switches";  // above it, from the top: spine.leaf1
}  // namespace host_fact

}  // namespace shakedown
