#!/usr/bin/env bash
# Measures the links of the nodes that the job holds, and names the cable or uplink at fault. It
# needs no GPU. In all else it is like full_suite.slurm.
#
#   sbatch --nodes=200 fabric.slurm --ports mlx5_0,mlx5_1
#
#SBATCH --job-name=shakedown-fabric
#SBATCH --time=30:00
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --no-kill
#SBATCH --no-requeue

# sbatch runs a copy of this file, so the job's logic is looked for near the program, installed or
# in a checkout, and then near the file that was submitted.
homes=()
program=${SHAKEDOWN_BIN:-shakedown}
if program=$(type -P "$program" || type -P "$program/shakedown"); then
    bin=$(dirname "$(realpath "$program")")
    homes+=("$bin/../share/shakedown" "$bin/../..")
fi
submitted=$(timeout 30 scontrol show job "${SLURM_JOB_ID:?submit this file with sbatch}" |
    sed -n 's|^ *Command=\(.*\)/jobs/.*|\1|p')
for home in "${homes[@]}" ${submitted:+"$submitted"} "${SLURM_SUBMIT_DIR:-.}"; do
    [[ -f $home/slurm/run-job ]] && exec bash "$home/slurm/run-job" fabric "$@"
done
echo "shakedown: found no installation or checkout; set SHAKEDOWN_BIN or PATH to its program" >&2
exit 2
