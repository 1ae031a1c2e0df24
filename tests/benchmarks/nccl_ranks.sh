#!/usr/bin/env bash
# Runs the all-reduce through the real NCCL on a machine with one NVIDIA GPU. Each rank poses as a
# node, and NCCL joins them by sockets on loopback. So this shows the calls and the answers, and no
# network's figures.
#
#   tests/benchmarks/nccl_ranks.sh RANKS FOLDER [OPTIONS OF RUN]
#
# SHAKEDOWN_BUILD names the build folder, and MPIRUN the launcher.
set -euo pipefail

program=${SHAKEDOWN_BUILD:-$(dirname "$0")/../../build}/bin/shakedown
export NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1 NCCL_RAS_ENABLE=0
# shellcheck disable=SC2016 # each rank expands it
as_node='export SLURMD_NODENAME=n$OMPI_COMM_WORLD_RANK$PMI_RANK; NCCL_HOSTID=$SLURMD_NODENAME exec "$@"'

time "${MPIRUN:-mpirun}" -np "$1" sh -c "$as_node" sh \
    "$program" run --backend cuda --only collective -o "$2" "${@:3}"
