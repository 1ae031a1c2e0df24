#include "orchestrator/site/ports.hpp"

#include <gmock/gmock.h>

#include "model/port_files.hpp"
#include "tests/support/temp_folder.hpp"

namespace shakedown::site {
namespace {

using testing::ElementsAre;

/// A made-up /sys. As in a real one, class/ and bus/ hold only links into devices/.
class PortTree : public testing::Test {
protected:
    using Path = std::filesystem::path;
    using Files = std::map<std::string, std::string>;

    void put(const Path& folder, const Files& files) const {
        for (const auto& [name, text] : files) root.write(folder / name, text + "\n");
    }

    void link(const Path& name, const Path& target) const {
        create_directories((root / name).parent_path());
        create_directory_symlink(target.lexically_relative(name.parent_path()), root / name);
    }

    Path add_pci(const std::string& path, const std::string& numa_node = "0") const {
        const Path folder = "sys/devices/" + path;
        put(folder, {{"numa_node", numa_node},
                     {"current_link_speed", "16.0 GT/s PCIe"},
                     {"current_link_width", "8"},
                     {"max_link_speed", "32.0 GT/s PCIe"},
                     {"max_link_width", "16"}});
        link("sys/bus/pci/devices" / folder.filename(), folder);
        return folder;
    }

    /// Gives its first port, which is up.
    Path add_adapter(const std::string& name, const Path& device, const Files& files = {}) const {
        const Path folder = device / "infiniband" / name;
        put(folder, {{"node_type", "1: CA"}, {"hca_type", "MT4129"}, {"fw_ver", "28.41.1000"}});
        put(folder, files);
        link(folder / "device", device);
        link("sys/class/infiniband/" + name, folder);
        put(folder / "ports/1", active_port);
        return folder / "ports/1";
    }

    Path add_interface(const std::string& name, const Path& device = "sys/devices/virtual") const {
        const Path folder = device / "net" / name;
        put(folder, {{"type", "1"},
                     {"operstate", "up"},
                     {"speed", "25000"},
                     {"dev_port", "0"},
                     {"carrier_down_count", "3"},
                     {"statistics/rx_crc_errors", "0"},
                     {"statistics/tx_bytes", "1000"},
                     {"statistics/rx_bytes", "2000"}});
        if (device.filename() != "virtual") link(folder / "device", device);
        link("sys/class/net/" + name, folder);
        return folder;
    }

    std::vector<PortRecord> ports(const std::vector<std::string>& named = {},
                                  bool or_ethernet = true) const {
        return choose_ports(named, or_ethernet, root.path(), addressed);
    }

    std::vector<std::string> names(const std::vector<std::string>& named = {},
                                   bool or_ethernet = true) const {
        std::vector<std::string> each;
        for (const PortRecord& port : ports(named, or_ethernet)) each.push_back(port.name);
        return each;
    }

    static std::map<std::string, std::uint64_t> rises(const PortRecord& port) {
        std::map<std::string, std::uint64_t> each;
        for (const Counter& counter : port.counters) each[counter.name] = counter.rise();
        return each;
    }

    std::optional<Traffic> traffic(const std::string& name) const {
        return traffic_of(find_port_files(name, root.path()).value());
    }

    const Files active_port{{"link_layer", "InfiniBand"},
                            {"state", "4: ACTIVE"},
                            {"phys_state", "5: LinkUp"},
                            {"rate", "400 Gb/sec (4X NDR)"},
                            {"counters/link_downed", "2"},
                            {"counters/symbol_error", "10"},
                            {"counters/port_xmit_data", "900000000000000"},
                            {"counters/port_rcv_data", "7"}};
    support::TempFolder root;
    std::set<std::string> addressed;
    const Path slot = add_pci("pci0000:15/0000:15:01.0/0000:18:00.0", "1");
};

TEST_F(PortTree, DescribesAnInfinibandPort) {
    add_adapter("mlx5_0", slot);
    put(add_interface("ibp24s0", slot), {{"type", "32"}});
    EXPECT_EQ(ports().at(0).facts, (Facts{{"link_layer", "infiniband"},
                                          {"state", "up"},
                                          {"link_state", "ACTIVE, LinkUp"},
                                          {"rate_gbit_s", "400"},
                                          {"adapter", "MT4129"},
                                          {"firmware", "28.41.1000"},
                                          {"interface", "ibp24s0"},
                                          {"pci_address", "0000:18:00.0"},
                                          {"numa_node", "1"},
                                          {"pcie_generation", "4"},
                                          {"pcie_width", "8"},
                                          {"max_pcie_generation", "5"},
                                          {"max_pcie_width", "16"}}));
    EXPECT_EQ(traffic("mlx5_0")->sent, 3'600'000'000'000'000);
}

TEST_F(PortTree, APortWithoutASubnetManagerIsDownAndHasNoRate) {
    put(add_adapter("mlx5_0", slot), {{"state", "2: INIT"}, {"rate", "10 Gb/sec (4X SDR)"}});
    const PortRecord port = ports().at(0);
    EXPECT_FALSE(is_up(port));
    EXPECT_EQ(port.facts.at("link_state"), "INIT, LinkUp");
    EXPECT_EQ(port.facts.at("rate_gbit_s"), unavailable);
}

TEST_F(PortTree, ASecondReadingGivesTheRisesAndTheWorseLink) {
    const Path folder = add_adapter("mlx5_0", slot);
    PortRecord port = ports().at(0);
    put(folder, {{"counters/link_downed", "3"}, {"rate", "200 Gb/sec (2X NDR)"}});
    read_again(port, root.path());
    EXPECT_THAT(rises(port),
                ElementsAre(testing::Pair("link_downed", 1), testing::Pair("symbol_error", 0)));
    EXPECT_EQ(port.facts.at("rate_gbit_s"), "200");

    put(folder, active_port);
    read_again(port, root.path());
    EXPECT_EQ(port.facts.at("rate_gbit_s"), "200");

    remove(root / "sys/class/infiniband/mlx5_0");
    read_again(port, root.path());
    EXPECT_FALSE(is_up(port));
    EXPECT_EQ(port.facts.at("link_state"), "absent");
}

TEST_F(PortTree, RoceTakesItsLostLinksFromEthernet) {
    put(add_adapter("mlx5_0", slot), {{"link_layer", "Ethernet"}, {"gid_attrs/ndevs/0", "ens1"}});
    const Path interface = add_interface("ens1", slot);
    PortRecord port = ports().at(0);
    put(interface, {{"carrier_down_count", "5"}});
    read_again(port, root.path());
    EXPECT_EQ(port.facts.at("link_layer"), "roce");
    EXPECT_TRUE(has_rdma(port));
    EXPECT_EQ(rises(port).at("link_downed"), 2);
}

TEST_F(PortTree, WhatAVirtualFunctionOrAnOldAdapterCannotTellIsLeftOut) {
    put(slot, {{"current_link_speed", "Unknown"}, {"current_link_width", "255"}});
    put(add_adapter("mlx4_0", slot),
        {{"counters/link_downed", "N/A (no PMA)"}, {"counters/port_xmit_data", "4294967295"}});
    const PortRecord port = ports().at(0);
    EXPECT_EQ(port.facts.at("pcie_generation"), unavailable);
    EXPECT_EQ(port.facts.at("pcie_width"), unavailable);
    EXPECT_FALSE(rises(port).contains("link_downed"));
    EXPECT_FALSE(traffic("mlx4_0"));
}

TEST_F(PortTree, EveryRdmaPortIsChosenUnlessSomeAreNamed) {
    add_adapter("mlx5_10", slot);
    add_adapter("mlx5_2", slot);
    put(add_adapter("mlx4_0", slot).parent_path() / "2", active_port);
    add_interface("eth0", slot);
    addressed = {"eth0"};
    EXPECT_THAT(names(), ElementsAre("mlx4_0:1", "mlx4_0:2", "mlx5_2", "mlx5_10"));
    EXPECT_THAT(names({"mlx5_2:1", "mlx4_0:2", "eth0", "mlx5_2"}),
                ElementsAre("eth0", "mlx4_0:2", "mlx5_2"));
    EXPECT_THAT(names({"mlx4_0"}), ElementsAre("mlx4_0:1", "mlx4_0:2"));
    EXPECT_EQ(ports({"mlx5_9"}).at(0).facts, (Facts{{"state", "down"}, {"link_state", "absent"}}));
}

TEST_F(PortTree, APortWithoutACableOfItsOwnIsChosenOnlyByName) {
    add_adapter("mlx5_0", slot);
    const Path function = add_pci("pci0000:15/0000:15:01.0/0000:18:00.2");
    link(function / "physfn", slot);
    add_adapter("mlx5_1", function);
    add_adapter("mlx5_2", add_pci("pci0000:80/0000:81:00.0"), {{"board_id", "MT_0000001121"}});
    add_adapter("smi0", slot);
    EXPECT_THAT(names(), ElementsAre("mlx5_0"));
    EXPECT_THAT(names({"mlx5_1"}), ElementsAre("mlx5_1"));
}

TEST_F(PortTree, EthernetStandsInWhereItHasAnAddressAndAnAdapter) {
    add_adapter("rdmap16s27", slot, {{"node_type", "7: unspecified"}});  // EFA
    add_interface("eth0", slot);
    add_interface("spare", slot);
    link(add_interface("bond0") / "lower_eth1", add_interface("eth1", slot));
    link(add_interface("docker0") / "lower_veth1", add_interface("veth1"));
    put(add_interface("lo"), {{"type", "772"}});
    addressed = {"eth0", "bond0", "docker0", "lo"};
    EXPECT_THAT(names(), ElementsAre("bond0", "eth0"));
    EXPECT_THAT(names({}, false), testing::IsEmpty());
    EXPECT_EQ(ports().at(1).facts.at("rate_gbit_s"), "25");
    EXPECT_FALSE(has_rdma(ports().at(1)));
    EXPECT_EQ(traffic("eth0")->received, 2000);

    addressed = {"veth1", "lo"};
    EXPECT_THAT(names(), ElementsAre("veth1"));
}

TEST_F(PortTree, TheNearestGpuSharesASwitchOrElseANumaNode) {
    const std::string under_switch = "pci0000:37/0000:37:01.0/0000:38:00.0/";
    add_pci("pci0000:97/0000:97:01.0/0000:98:00.0", "1");
    add_pci("pci0000:37/0000:37:02.0/0000:40:00.0");
    add_pci(under_switch + "0000:39:00.0/0000:3a:00.0");
    add_pci(under_switch + "0000:39:01.0/0000:3b:00.0");
    add_adapter("mlx5_0", add_pci(under_switch + "0000:39:02.0/0000:3c:00.0"));
    add_adapter("mlx5_1", add_pci(under_switch + "0000:39:03.0/0000:3d:00.0"));
    add_adapter("mlx5_2", slot);
    std::vector<DeviceRecord> gpus;
    for (const std::string bus : {"40", "3A", "3B", "98"})
        gpus.push_back({.id = bus, .facts = {{"pci_address", "0000:" + bus + ":00.0"}}});
    EXPECT_THAT(nearest_gpus(ports(), gpus, root.path()), ElementsAre("3A", "3B", "98"));
    EXPECT_THAT(nearest_gpus(ports(), {}, root.path()), ElementsAre("", "", ""));
}

}  // namespace
}  // namespace shakedown::site
