#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/facts.hpp"

/// What Linux says about this node. `root` holds proc/, sys/ and etc/; tests give a made-up tree.
/// A file that is missing or unreadable is never an error.
namespace shakedown::site {

/// Every `host_fact` but `mpi`; `unavailable` where it cannot be had.
Facts read_facts(const std::filesystem::path& root = "/");

/// Nothing where the address (0000:3b:00.0) is unknown, or the firmware gave it no node.
std::optional<unsigned> numa_node_of(std::string_view pci_address,
                                     const std::filesystem::path& root = "/");

/// As Linux lists them: 0-23,48-71. Empty where the address is unknown.
std::string cpus_near(std::string_view pci_address, const std::filesystem::path& root = "/");

/// The sorted addresses of the NVIDIA and AMD GPUs on the PCI bus, whether or not a driver works.
/// It lists the whole node's, also those that a job or a container may not use.
std::vector<std::string> gpus_on_pci_bus(const std::filesystem::path& root = "/");

}  // namespace shakedown::site
