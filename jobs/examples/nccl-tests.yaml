# nccl-tests' all-reduce among each node's eight GPUs, and then among all. Copy this file, and put
# in the path of your build, made with MPI=1, and your number of GPUs.
#
#     SHAKEDOWN_SUITE=nccl-tests.yaml sbatch --nodes=16 jobs/full_suite.slurm
#
# site.nccl-node.busbw and site.nccl-tests.busbw are curves in GB/s, judged at their largest size.
benchmarks: []
commands:
  - name: nccl-node
    scope: node
    run: [./all_reduce_perf, -b, "8", -e, 8G, -f, "2", -g, "8"]
    timeout: 10min
    parser: nccl-tests
  - name: nccl-tests
    scope: cluster
    run: [srun, --mpi=pmix, --ntasks-per-node=8, --gpus-per-node=8,
          ./all_reduce_perf, -b, "8", -e, 8G, -f, "2", -g, "1"]
    timeout: 20min
    parser: nccl-tests
