# HPL on each node, to find a slow one among its peers, and then once on all of them, for the
# contract. Copy this file, and put in your own programs and sizes.
#
#     SHAKEDOWN_SUITE=hpl.yaml sbatch --nodes=16 --time=4:00:00 jobs/full_suite.slurm
#
# The figures are site.hpl-node.rate and site.hpl.rate, in Gflop/s.
benchmarks: []
commands:
  - name: hpl-node
    scope: node
    # A build for one process, which reads HPL.dat in the folder from which the job was submitted.
    run: [./xhpl]
    timeout: 30min
    parser: hpl
  - name: hpl
    scope: cluster
    # As in NVIDIA's HPC benchmarks. P x Q in the file must be the number of tasks.
    run: [srun, --mpi=pmix, --ntasks-per-node=8, --gpus-per-node=8, ./hpl.sh, --dat, HPL-all.dat]
    timeout: 3h
    parser: hpl
