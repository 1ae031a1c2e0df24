#include "orchestrator/cluster/mpi_network.hpp"

#include <gtest/gtest.h>

#include "model/exit_status.hpp"
#include "model/text.hpp"

namespace shakedown::cluster {
namespace {

constexpr const char* included = "OMPI_MCA_btl_tcp_if_include";

class RanksNetwork : public testing::Test {
protected:
    const ScopedVariable sites_choice{included, "rail0"};
    const Mpi open_mpi{.abi = MpiAbi::openmpi};
};

TEST_F(RanksNetwork, IsTheNamedInterfaceWhileMpiStarts) {
    const ScopedVariable asked(mpi_network_variable, " lo ");
    {
        const MpiOnManagementNetwork held(open_mpi);
        EXPECT_EQ(environment(included), "lo");
        EXPECT_EQ(environment("OMPI_MCA_pml"), "ob1");
    }
    EXPECT_EQ(environment(included), "rail0");
}

TEST_F(RanksNetwork, IsTheSitesWhereAskedOrWhereSrunIsOnLoopback) {
    const ScopedVariable launcher("SLURM_LAUNCH_NODE_IPADDR", "127.0.0.1");
    for (const char* word : {"Any", ""}) {
        const ScopedVariable asked(mpi_network_variable, word);
        const MpiOnManagementNetwork held(open_mpi);
        EXPECT_EQ(environment(included), "rail0");
    }
}

TEST_F(RanksNetwork, MustBeAnInterfaceOfTheNode) {
    const ScopedVariable asked(mpi_network_variable, "nonesuch0");
    EXPECT_THROW(MpiOnManagementNetwork{open_mpi}, InputError);
}

TEST(InterfaceTowards, FollowsTheRoutesAndLooksUpNoName) {
    EXPECT_EQ(interface_towards("127.0.0.1"), "lo");
    EXPECT_EQ(interface_towards("localhost"), "");
}

}  // namespace
}  // namespace shakedown::cluster
