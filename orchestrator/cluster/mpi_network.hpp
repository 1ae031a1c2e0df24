#pragma once

#include <list>
#include <string>

#include "model/environment.hpp"
#include "orchestrator/cluster/mpi_library.hpp"

/// The ranks' MPI carries only orders and results. It keeps off the fabric, since a cable that is
/// cut under it would hang or abort the ranks that are to name that cable.
namespace shakedown::cluster {

/// `any` leaves the choice to MPI and the site's settings; any other word names an interface.
inline constexpr const char* mpi_network_variable = "SHAKEDOWN_MPI_NETWORK";

/// The interface by which this host reaches an IP address; empty if none does. Nothing is sent.
std::string interface_towards(const std::string& address);

/// That by which Slurm's tasks reach their srun; empty outside a step, and on loopback.
std::string management_interface();

/// What holds an MPI to TCP on one interface.
Facts settings_for(MpiAbi abi, const std::string& interface);

/// While it lives, an MPI that starts keeps to the management network, where that is known.
class MpiOnManagementNetwork {
public:
    /// Throws InputError if the variable names no interface of this node.
    explicit MpiOnManagementNetwork(const Mpi& mpi);

private:
    std::list<ScopedVariable> variables_;
};

}  // namespace shakedown::cluster
