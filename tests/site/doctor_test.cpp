#include "orchestrator/site/doctor.hpp"

#include <gmock/gmock.h>

namespace shakedown::site {
namespace {

using Level = Diagnosis::Level;

/// A made-up GPU node that lacks nothing.
Survey sound_site() {
    return {.slurm = read_slurm("slurm 24.11.5", "\tnone\n\tpmix\n", ""),
            .partitions = {"gpu 200 gpu:h100:8(S:0-1)\ngpu 2 gpu:k20:2\ncpu 9 (null)\n"},
            .mpi = {cluster::Mpi{.version = "Open MPI v5.0.7", .slurm_plugins = {"pmix"}}},
            .workers = {{"cuda13", true, 8}},
            .gpus_on_bus = 8,
            .nvidia_driver = "580.65",
            .libraries = {"libcuda.so.1", "libnvidia-ml.so.1"},
            .cublas = {{.path = "/cuda/libcublasLt.so.13", .major = 13, .patch = 2}},
            .nccl = "2.28.3, /usr/lib/libnccl.so.2",
            .network = {"UCX 1.18.0, /usr/lib/libucp.so.0"},
            .job_script = "/opt/jobs/full_suite.slurm"};
}

std::string findings(const Survey& survey, Level level) {
    std::string text;
    for (const Diagnosis& each : diagnose(survey))
        if (each.level == level) text += each.topic + ": " + each.finding + '\n';
    return text;
}

TEST(Doctor, ASoundSiteLacksNothing) {
    EXPECT_EQ(findings(sound_site(), Level::blocker) + findings(sound_site(), Level::note), "");
    EXPECT_THAT(findings(sound_site(), Level::ok),
                testing::HasSubstr("gpu (1,604 GPUs in 202 nodes)"));
    EXPECT_THAT(findings(sound_site(), Level::ok),
                testing::HasSubstr("cuBLAS: 13.0.2, /cuda/libcublasLt.so.13\n"));
}

TEST(Doctor, ListsLikePortsTogether) {
    const Facts up{{"link_layer", "infiniband"}, {"state", "up"}, {"rate_gbit_s", "400"}};
    const Facts down{{"link_layer", "roce"}, {"state", "down"}, {"link_state", "DOWN, Disabled"}};
    Survey survey = sound_site();
    survey.ports = {{"mlx5_0", up}, {"mlx5_1", down}, {"mlx5_2", up}};
    EXPECT_THAT(findings(survey, Level::ok),
                testing::HasSubstr("ports: mlx5_0 and mlx5_2 (infiniband, 400 Gbit/s); mlx5_1 "
                                   "(roce, not up: DOWN, Disabled)\nnetwork: UCX 1.18.0"));
}

TEST(Doctor, EachLackHasItsFixAndOnlySomeStopTheJob) {
    struct Lack {
        void (*cause)(Survey&);
        Level level;
        std::string fix;
    };
    const std::vector<Lack> lacks{
        {[](Survey& s) { s.slurm = read_slurm("slurm 18.08", "", ""); }, Level::blocker, "20.11"},
        {[](Survey& s) { s.slurm.silence = "no answer"; }, Level::blocker, "SLURM_CONF"},
        {[](Survey& s) { s.slurm.srun_ports = 2; }, Level::blocker, "SrunPortRange"},
        {[](Survey& s) { s.workers.clear(); }, Level::blocker, "SHAKEDOWN_WORKER_PATH"},
        {[](Survey& s) { s.workers = {{"opencl", false, 0, "no libx"}}; }, Level::blocker, "libx"},
        {[](Survey& s) { s.job_script.clear(); }, Level::blocker, "install"},
        {[](Survey& s) { s.folder_problem = "read-only"; }, Level::blocker, "submit from"},
        {[](Survey& s) { s.cublas.clear(); }, Level::note, "LD_LIBRARY_PATH"},
        {[](Survey& s) { s.nvidia_driver = "570.1"; }, Level::note, "needs a newer driver"},
        {[](Survey& s) { s.nccl.clear(); }, Level::note, "libnccl.so.2"},
        {[](Survey& s) { s.network = {"", "no libucp"}; }, Level::note, "no libucp. Without it"},
        {[](Survey& s) { s.network.problem = "cannot use mlx5_0"; }, Level::note, "mlx5_0"},
        {[](Survey& s) { s.mpi = {.problem = "none"}; }, Level::note, "SHAKEDOWN_MPI"},
        {[](Survey& s) { s.slurm.mpi_plugins = {"none"}; }, Level::note, "--mpi=pmix"},
        {[](Survey& s) { s.variables["SLURM_MPI_TYPE"] = "none"; }, Level::note, "needs pmix"},
        {[](Survey& s) { s.partitions = {"cpu 9 (null)"}; }, Level::note, "--expect-gpus"},
        {[](Survey& s) { s.libraries.pop_back(); }, Level::note, "libnvidia-ml"},
        {[](Survey& s) { s.workers.push_back({"cuda11", true, 0, "error 802"}); }, Level::note,
         "802"},
    };
    for (const Lack& lack : lacks) {
        Survey survey = sound_site();
        lack.cause(survey);
        EXPECT_THAT(findings(survey, lack.level), testing::HasSubstr(lack.fix));
        EXPECT_EQ(findings(survey, Level::blocker).empty(), lack.level == Level::note) << lack.fix;
    }
}

}  // namespace
}  // namespace shakedown::site
