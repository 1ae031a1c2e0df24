#include "orchestrator/site/steps.hpp"

#include <gmock/gmock.h>

#include <set>

#include "orchestrator/hostlist/hostlist.hpp"

namespace shakedown::site {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;

const JobNodes unequal{{"gpu02", 2}, {"cpu1", 0}, {"gpu01", 2}, {"gpu10", 1}};

constexpr std::string_view plugins_of_24_11 = R"(MPI plugin types are...
	none
	cray_shasta
	pmi2
	pmix
specific pmix plugin versions available: pmix_v5
)";

Slurm slurm_with(const std::string& config, std::string_view plugins = plugins_of_24_11) {
    return read_slurm("slurm-wlm 24.11.5\n", plugins, config);
}

JobNodes many_nodes(int count) {
    JobNodes nodes;
    for (int i = 0; i < count; ++i)
        nodes.push_back({"n" + std::to_string(i), i % 10 == 0 ? 4U : 8U});
    return nodes;
}

TEST(Slurm, ReadsWhatEachVersionPrints) {
    const Slurm old =
        read_slurm("slurm 20.11.9", "srun: MPI types are...\nsrun: none\nsrun: pmix_v3\n",
                   "MpiDefault              = pmi2\nSlurmdTimeout           = 600 sec\n"
                   "SrunPortRange           = 60001-63000\n");
    EXPECT_EQ(old.version_text(), "20.11");
    EXPECT_THAT(old.mpi_plugins, ElementsAre("none", "pmix_v3"));
    EXPECT_EQ(old.default_mpi, "pmi2");
    EXPECT_EQ(old.srun_ports, 3000U);
    EXPECT_EQ(old.problem, "");

    const Slurm recent = slurm_with("SrunPortRange           = 0-0\n");
    EXPECT_THAT(recent.mpi_plugins, ElementsAre("none", "cray_shasta", "pmi2", "pmix"));
    EXPECT_EQ(recent.srun_ports, std::nullopt);

    EXPECT_EQ(wait_for_held_gpus(old), 600);
    EXPECT_EQ(wait_for_held_gpus(read_slurm("slurm 21.08.8-2", "", "")), 300);
    EXPECT_EQ(wait_for_held_gpus(read_slurm("slurm 22.05.0", "", "")), 0);
}

TEST(Slurm, OneThatIsTooOldIsRefusedWithTheWayOut) {
    EXPECT_THAT(read_slurm("slurm 20.02.7", "", "").problem,
                AllOf(HasSubstr("20.11"), HasSubstr("20.02.7"), HasSubstr("mpirun")));
}

TEST(Steps, TheMpiStepHasARankForEachGpuAndNoCountOfNodes) {
    EXPECT_THAT(ranks_on(unequal), ElementsAre("gpu02", "gpu02", "gpu01", "gpu01", "gpu10"));
    const Step step = mpi_step(unequal, unequal, "pmix", "/tmp/ranks", {22, 5});
    EXPECT_THAT(step.nodes, ElementsAre("gpu02", "gpu01", "gpu10"));
    EXPECT_THAT(step.srun, IsSupersetOf({"--ntasks=5", "--mpi=pmix", "--gpus-per-task=1", "--mem=0",
                                         "--distribution=arbitrary", "--nodelist=/tmp/ranks",
                                         "--exclude=cpu1", "--overlap", "--cpu-bind=none"}));
    EXPECT_THAT(step.srun, Not(Contains(StartsWith("--nodes"))));
}

TEST(Steps, ARankCanReachItsNeighboursGpus) {
    const auto srun = [](SlurmVersion version) {
        return mpi_step(unequal, unequal, "pmix", "/r", version).srun;
    };
    EXPECT_THAT(srun({20, 11}), Not(Contains(StartsWith("--gpu-bind"))));  // it would refuse that
    EXPECT_THAT(srun({21, 8}), Contains("--gpu-bind=none"));
    EXPECT_THAT(srun({23, 11}), Contains("--gres-flags=allow-task-sharing"));
}

TEST(Steps, WithoutGpusEachNodeHasOneRank) {
    const JobNodes cpus{{"b"}, {"a"}};
    EXPECT_THAT(ranks_on(cpus), ElementsAre("b", "a"));
    EXPECT_THAT(mpi_step(cpus, cpus, "pmi2", "/r", {22, 5}).srun,
                IsSupersetOf({"--ntasks=2", "--gres=none"}));
}

TEST(Steps, ANodesOwnStepHasAllItsGpus) {
    const auto steps = node_steps(unequal, {{"gpu01", 2}, {"cpu1", 0}}, 500);
    ASSERT_EQ(steps.size(), 2U);
    EXPECT_THAT(steps[0].srun, IsSupersetOf({"--nodelist=cpu1", "--gres=none", "--mpi=none"}));
    EXPECT_THAT(steps[1].srun, IsSupersetOf({"--nodelist=gpu01", "--nodes=1", "--ntasks=1",
                                             "--gpus-per-task=2", "--exclude=cpu1,gpu10"}));
}

TEST(Steps, TwoThousandNodesFitTheSitesPortsAtOnce) {
    const JobNodes nodes = many_nodes(2000);
    const std::size_t most = most_steps(slurm_with("SrunPortRange = 60001-61000"));
    EXPECT_LE(most * ports_of_srun, 1000U);
    const auto steps = node_steps(nodes, nodes, most);
    EXPECT_LE(steps.size(), most);
    EXPECT_GT(steps.size(), most / 2);

    std::multiset<std::string> covered;
    for (const Step& step : steps) {
        covered.insert(step.nodes.begin(), step.nodes.end());
        EXPECT_THAT(step.srun, Contains("--nodelist=" + hostlist::compress(step.nodes)));
        for (const std::string& node : step.nodes)
            EXPECT_THAT(step.srun,
                        Contains(node.ends_with('0') ? "--gpus-per-task=4" : "--gpus-per-task=8"));
    }
    for (const JobNode& node : nodes) EXPECT_EQ(covered.count(node.name), 1U);
}

TEST(Steps, NoStepGrowsPastItsFourPorts) {
    const JobNodes nodes = many_nodes(200);
    for (const Step& step : node_steps(nodes, nodes, 1)) EXPECT_LE(step.nodes.size(), 48U);
}

TEST(Plugins, TheSitesChoiceStandsWhereTheMpiSpeaksIt) {
    const auto choose = [](const std::string& sites, const std::vector<std::string>& spoken) {
        return mpi_plugins(slurm_with("MpiDefault = " + sites), spoken, {});
    };
    EXPECT_THAT(choose("pmi2", {"pmix", "pmi2"}), ElementsAre("pmi2", "pmix"));
    EXPECT_THAT(choose("pmi2", {"pmix"}), ElementsAre("pmix"));
    EXPECT_THAT(choose("cray_shasta", {"pmix"}), ElementsAre("pmix"));
    EXPECT_THAT(choose("cray_shasta", {"cray_shasta", "pmi2"}),
                ElementsAre("cray_shasta", "pmi2", "pmix"));
    EXPECT_THAT(choose("pmix_v3", {"pmix"}), ElementsAre("pmix_v3"));
    EXPECT_THAT(choose("pmix", {"pmi2"}), ElementsAre("pmi2", "pmix"));
    EXPECT_THAT(choose("(null)", {"pmi2"}), ElementsAre("pmi2", "pmix"));
    EXPECT_THAT(mpi_plugins(slurm_with("", "\tnone\n\tpmi2\n"), {"pmix"}, {}), IsEmpty());
}

TEST(Plugins, SlurmMpiTypeOverrulesUnlessAnOuterStepLeftIt) {
    Facts variables{{"SLURM_MPI_TYPE", "none"}, {"SLURM_STEP_ID", "-5"}};  // 26.05's batch step
    EXPECT_THAT(mpi_plugins(slurm_with(""), {"pmix"}, variables), ElementsAre("none"));
    variables["SLURM_STEP_NODELIST"] = "login1";
    EXPECT_THAT(mpi_plugins(slurm_with(""), {"pmix"}, variables), ElementsAre("pmix"));
}

TEST(Steps, NothingOfAnOuterStepReachesThem) {
    for (const char* name :
         {"SLURM_CPU_BIND", "SLURM_CPU_BIND_LIST", "SLURM_MEM_PER_CPU", "SLURM_MEM_PER_NODE",
          "SLURM_MEM_BIND", "SLURM_GPU_BIND", "SLURM_GPUS_PER_NODE", "SLURM_NTASKS_PER_NODE",
          "SLURM_TRES_PER_TASK", "SLURM_STEP_NODELIST", "PMIX_RANK", "PMI_FD", "PALS_RANKID"})
        EXPECT_TRUE(misleads_steps(name)) << name;
    for (const char* name : {"SLURM_CONF", "SLURM_JOB_ID", "SLURM_JOB_NODELIST", "SLURM_NETWORK",
                             "SLURMD_NODENAME", "PMIX_MCA_gds", "OMPI_MCA_btl", "PMI_NO_FORK"})
        EXPECT_FALSE(misleads_steps(name)) << name;
}

TEST(Steps, ALostTaskIsFoundInSrunsWords) {
    EXPECT_EQ(
        first_lost_task("shakedown: task: x\nsrun: error: gpu02: task 3: Segmentation fault\n"),
        "gpu02: task 3: Segmentation fault");
    EXPECT_EQ(first_lost_task("[12:00] srun: error: n[1-2]: tasks 0-1: Exited with exit code 2\n"),
              "n[1-2]: tasks 0-1: Exited with exit code 2");
    EXPECT_THAT(first_lost_task("srun: error: Task launch for StepId=2.0 failed on node gpu02: x\n"
                                "srun: error: gpu01: task 0: Killed\n"),
                HasSubstr("failed on node gpu02"));
    EXPECT_EQ(first_lost_task("srun: error: gpu02: task 3: Segm"), "") << "the line is not whole";
    EXPECT_EQ(first_lost_task("srun: Job 7 step creation temporarily disabled, retrying\n"), "");
}

TEST(Steps, MeasuringStopsAheadOfTheLimit) {
    EXPECT_EQ(stop_time(0, 1800, 200), 1690);
    EXPECT_EQ(stop_time(0, 60, 1), 40);
}

TEST(Steps, CoverageSaysHowToReachTheRest) {
    EXPECT_EQ(describe_coverage(6, "gpu", "6/0/0/6\n"),
              "This job covers 6 of the 6 nodes of partition gpu.\n");
    EXPECT_THAT(describe_coverage(1, "gpu", "1/3/2/6"),
                AllOf(HasSubstr("Down or drained: 2"), HasSubstr("--partition=gpu --nodes=4")));
    EXPECT_THAT(describe_coverage(1, "gpu", ""), HasSubstr("an unknown number"));
}

}  // namespace
}  // namespace shakedown::site
