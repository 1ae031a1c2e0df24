# The benchmarks of `full`, and then DCGM's long diagnostic on each node. Its host engine must be
# running there. A test that DCGM fails, such as site.dcgmi.memory, fails that GPU.
#
#     SHAKEDOWN_SUITE=dcgm.yaml sbatch --nodes=16 --time=2:00:00 jobs/full_suite.slurm
commands:
  - name: dcgmi
    scope: node
    run: [dcgmi, diag, --run, "3", --json]
    timeout: 1h
    parser: dcgmi
