#include "orchestrator/site/host.hpp"

#include <gmock/gmock.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>

#include "tests/support/temp_folder.hpp"

namespace shakedown::site {
namespace {

/// A made-up /proc, /sys and /etc.
class HostTree : public testing::Test {
protected:
    HostTree() {
        for (const char* name : {"SLURM_JOB_ID", "SLURM_JOB_PARTITION", "SLURM_CLUSTER_NAME"})
            unsetenv(name);
    }

    void add_pci(const std::string& address, const std::string& vendor, const std::string& chip,
                 const std::string& kind, const std::string& numa_node = "0") {
        const std::string folder = "sys/bus/pci/devices/" + address;
        root.write(folder + "/vendor", vendor + "\n");
        root.write(folder + "/device", chip + "\n");
        root.write(folder + "/class", kind + "\n");
        root.write(folder + "/numa_node", numa_node + "\n");
    }

    support::TempFolder root;
};

TEST_F(HostTree, GivesTheFactsOfAnX86Node) {
    root.write("proc/cpuinfo",
               "processor\t: 0\ncpu family\t: 6\nmodel\t\t: 143\n"
               "model name\t: Intel(R) Xeon(R) Platinum 8480+\nflags\t\t: fpu vmx\n");
    root.write("proc/meminfo", "MemTotal:       2113412748 kB\nMemFree: 1 kB\n");
    root.write("proc/sys/kernel/hostname", "gpu01\n");
    root.write("proc/sys/kernel/osrelease", "6.1.0-18-amd64\n");
    root.write("etc/os-release", "NAME=\"Debian\"\nPRETTY_NAME=\"Debian GNU/Linux 12\"\n");
    root.write("sys/devices/system/cpu/online", "0-55,60,112-167\n");
    root.write("sys/devices/system/cpu/cpufreq/policy0/scaling_governor", "powersave\n");
    root.write("sys/devices/system/cpu/cpufreq/policy1/scaling_governor", "performance\n");
    root.write("sys/devices/system/cpu/cpufreq/policy2/scaling_governor", "performance\n");
    root.write("sys/devices/system/cpu/cpufreq/boost", "1\n");
    setenv("SLURM_JOB_ID", "4711", 1);
    setenv("SLURM_JOB_PARTITION", "gpu", 1);
    EXPECT_EQ(read_facts(root.path()), (Facts{{"hostname", "gpu01"},
                                              {"cpu", "Intel(R) Xeon(R) Platinum 8480+"},
                                              {"cpu_count", "113"},
                                              {"governor", "performance powersave"},
                                              {"kernel", "6.1.0-18-amd64"},
                                              {"os", "Debian GNU/Linux 12"},
                                              {"memory_bytes", "2164134653952"},
                                              {"slurm_job", "4711"},
                                              {"slurm_partition", "gpu"},
                                              {"slurm_cluster", "unavailable"},
                                              {"virtual_machine", "no"}}));
    root.write("proc/cpuinfo", "flags\t\t: fpu hypervisor lahf_lm\n");
    EXPECT_EQ(read_facts(root.path()).at("virtual_machine"), "yes");
}

TEST_F(HostTree, NamesPowerAndArmProcessors) {
    root.write("proc/cpuinfo", "processor\t: 0\ncpu\t\t: POWER9, altivec supported\n");
    EXPECT_EQ(read_facts(root.path()).at("cpu"), "POWER9, altivec supported");
    root.write("proc/cpuinfo", "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f\n");
    EXPECT_EQ(read_facts(root.path()).at("cpu"), "Arm implementer 0x41 part 0xd4f");
}

TEST_F(HostTree, ThatIsEmptyGivesNoFigures) {
    const Facts facts = read_facts(root.path());
    EXPECT_EQ(facts.size(), 11);
    for (const auto& [name, value] : facts) EXPECT_EQ(value, unavailable) << name;
    EXPECT_TRUE(gpus_on_pci_bus(root.path()).empty());
}

TEST_F(HostTree, GivesTheNumaNodeWhereThereIsOne) {
    add_pci("0004:04:00.0", "0x10de", "0x1db5", "0x030200", "252");
    add_pci("0000:3b:00.0", "0x10de", "0x1db5", "0x030200", "0");
    add_pci("0035:04:00.0", "0x10de", "0x1db5", "0x030200", "-1");
    EXPECT_EQ(numa_node_of("0004:04:00.0", root.path()), 252);
    EXPECT_EQ(numa_node_of("0000:3B:00.0", root.path()), 0);
    EXPECT_FALSE(numa_node_of("0035:04:00.0", root.path()));
    EXPECT_FALSE(numa_node_of(unavailable, root.path()));
}

TEST_F(HostTree, CountsOnlyComputeGpus) {
    add_pci("0035:04:00.0", "0x10de", "0x2330", "0x030200");  // H100
    add_pci("0004:04:00.0", "0x10de", "0x2684", "0x030000");  // GeForce
    add_pci("0004:04:00.1", "0x10de", "0x22ba", "0x040300");  // its audio function
    add_pci("0000:07:00.0", "0x10de", "0x22a3", "0x068000");  // NVSwitch
    add_pci("0000:02:00.0", "0x1a03", "0x2000", "0x030000");  // a BMC
    add_pci("0000:03:00.0", "0x1002", "0x515e", "0x030000");  // ES1000
    add_pci("0000:c1:00.0", "0x1002", "0x740c", "0x038000");  // MI250X
    add_pci("0000:d1:00.0", "0x1002", "0x74a1", "0x120000");  // MI300X
    EXPECT_THAT(gpus_on_pci_bus(root.path()), testing::ElementsAre("0000:c1:00.0", "0000:d1:00.0",
                                                                   "0004:04:00.0", "0035:04:00.0"));
}

TEST(ThisHost, AgreesWithTheSystemCalls) {
    utsname names{};
    ASSERT_EQ(uname(&names), 0);
    const Facts facts = read_facts();
    EXPECT_EQ(facts.at("kernel"), names.release);
    EXPECT_EQ(facts.at("hostname"), names.nodename);
}

}  // namespace
}  // namespace shakedown::site
