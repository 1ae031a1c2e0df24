#include "kernels/peer/path.hpp"

#include <gmock/gmock.h>

#include "tests/support/temp_folder.hpp"

namespace shakedown::kernels::peer {
namespace {

using Kind = Wiring::Kind;

class PeerPath : public testing::Test {
protected:
    PeerPath() {
        root_.write("sys/devices/system/node/node0/distance", "10 21\n");
        root_.write("sys/devices/system/node/node1/distance", "21 10\n");
        create_directories(root_ / "sys/bus/pci/devices");
    }

    void plug(const std::string& bridges, const std::string& address, const char* numa) const {
        root_.write("sys/devices/" + bridges + address + "/numa_node", numa);
        std::filesystem::create_symlink("../../../devices/" + bridges + address,
                                        root_ / "sys/bus/pci/devices" / address);
    }

    Path over_pcie(const std::string& from, const std::string& to) const {
        return path_between(from, to, {Kind::pcie}, root_.path());
    }

private:
    support::TempFolder root_;
};

TEST_F(PeerPath, PciePairsArePeersWhereTheirBytesTurnRoundAlike) {
    plug("pci0000:17/0000:17:01.0/0000:18:00.0/0000:19:08.0/", "0000:1a:00.0", "0\n");
    plug("pci0000:17/0000:17:01.0/0000:18:00.0/0000:19:10.0/", "0000:1b:00.0", "0\n");
    plug("pci0000:17/0000:17:03.0/", "0000:20:00.0", "0\n");
    plug("pci0000:3a/0000:3a:00.0/", "0000:3b:00.0", "0\n");
    plug("pci0000:85/0000:85:00.0/", "0000:86:00.0", "1\n");
    const auto to = [&](const char* address) {
        const Path path = over_pcie("0000:1a:00.0", address);
        EXPECT_TRUE(path.is_direct && path.is_judged && path.caveat.empty());
        return join_params(path.params);
    };
    EXPECT_EQ(to("0000:1b:00.0"), "path=pcie via=switch");
    EXPECT_EQ(to("0000:20:00.0"), "path=pcie via=root");
    EXPECT_EQ(to("0000:3b:00.0"), "distance=10 path=pcie via=cpu");
    EXPECT_EQ(to("0000:86:00.0"), "distance=21 path=pcie via=cpu");
}

TEST_F(PeerPath, TheFlatBusOfAVirtualMachineMakesNoPeers) {
    plug("pci0000:00/", "0000:00:06.0", "-1\n");
    plug("pci0000:00/", "0000:00:07.0", "-1\n");
    EXPECT_THAT(over_pcie("0000:00:06.0", "0000:00:07.0").caveat, testing::HasSubstr("wired"));
}

TEST_F(PeerPath, OneNvlinkIsNoPeerOfTwoAndAHiddenGpuIsToldOf) {
    EXPECT_EQ(join_params(path_between("a", "b", {Kind::nvlink}).params), "path=nvlink");
    EXPECT_EQ(join_params(path_between("a", "b", {Kind::nvlink, 1}).params), "path=nvlink tier=1");
    for (const Kind kind : {Kind::none, Kind::hidden}) {
        const Path path = path_between("a", "b", {kind});
        EXPECT_FALSE(path.is_direct || path.is_judged);
        EXPECT_EQ(path.caveat.find("--gpu-bind=none") != std::string::npos, kind == Kind::hidden);
    }
}

}  // namespace
}  // namespace shakedown::kernels::peer
