#include "orchestrator/cluster/mpi_network.hpp"

#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <memory>

#include "model/descriptor.hpp"
#include "model/exit_status.hpp"
#include "model/text.hpp"

namespace shakedown::cluster {
namespace {

std::string interface_with(in_addr address) {
    ifaddrs* first = nullptr;
    if (getifaddrs(&first) != 0) return {};
    const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
    for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next)
        if (each->ifa_addr != nullptr && each->ifa_addr->sa_family == AF_INET &&
            reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr.s_addr == address.s_addr)
            return each->ifa_name;
    return {};
}

std::string chosen_interface(const Mpi& mpi) {
    std::string asked(trim(environment(mpi_network_variable)));
    if (lower_case(asked) == "any") return {};
    if (!asked.empty() && if_nametoindex(asked.c_str()) == 0)
        throw InputError(fmt::format("{} is `{}`; it takes `any` or an interface of every node",
                                     mpi_network_variable, asked));
    if (!asked.empty()) return asked;
    // All ranks must choose alike, and an mpirun's first node has none of a step's variables.
    // Cray's MPI is made for Slingshot alone.
    if (this_launch().is_mpirun() || std::ranges::count(mpi.slurm_plugins, "cray_shasta") > 0)
        return {};
    return management_interface();
}

/// Over TCP rank 0 has a socket for every other rank, and the usual limit is 1,024.
void allow_many_sockets() {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 65'536));
    setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

std::string interface_towards(const std::string& address) {
    const addrinfo hints{
        .ai_flags = AI_NUMERICHOST, .ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    addrinfo* target = nullptr;
    if (getaddrinfo(address.c_str(), "9", &hints, &target) != 0) return {};
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(target, freeaddrinfo);

    // Connecting a datagram socket only looks up the route.
    const Descriptor probe(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    sockaddr_in own{};
    socklen_t size = sizeof own;
    if (connect(probe.get(), target->ai_addr, target->ai_addrlen) != 0 ||
        getsockname(probe.get(), reinterpret_cast<sockaddr*>(&own), &size) != 0)
        return {};
    return interface_with(own.sin_addr);
}

std::string management_interface() {
    const std::string interface = interface_towards(environment("SLURM_LAUNCH_NODE_IPADDR"));
    return interface == "lo" ? "" : interface;
}

Facts settings_for(MpiAbi abi, const std::string& interface) {
    if (abi == MpiAbi::openmpi)
        return {{"OMPI_MCA_pml", "ob1"},
                {"OMPI_MCA_btl", "self,tcp"},
                {"OMPI_MCA_coll", "^hcoll,ucc"},
                {"OMPI_MCA_btl_tcp_if_include", interface}};
    // MPICH and its kin are built on either UCX or libfabric.
    return {{"UCX_TLS", "self,sm,tcp"},
            {"UCX_NET_DEVICES", interface},
            {"FI_PROVIDER", "tcp"},
            {"I_MPI_OFI_PROVIDER", "tcp"},
            {"FI_TCP_IFACE", interface}};
}

MpiOnManagementNetwork::MpiOnManagementNetwork(const Mpi& mpi) {
    const std::string interface = chosen_interface(mpi);
    if (interface.empty()) return;
    allow_many_sockets();
    variables_.emplace_back("OMPI_MCA_btl_tcp_if_exclude", std::nullopt);
    for (const auto& [name, value] : settings_for(mpi.abi, interface))
        variables_.emplace_back(name, value);
}

}  // namespace shakedown::cluster
