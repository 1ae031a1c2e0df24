#!/usr/bin/env bash
# Times the 56 pairs of an 8-GPU node on a machine with one NVIDIA GPU, which stands for all eight.
# Each has a worker of its own, and the bytes go by the calls that they would between GPUs. So this
# shows the answers and the time, and no link's figures.
#
#   tests/benchmarks/peer_pairs.sh [OPTIONS OF RUN]
#
# SHAKEDOWN_BUILD names the build folder. The target is 20 s.
set -euo pipefail

build=${SHAKEDOWN_BUILD:-$(dirname "$0")/../../build}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Alone in its folder, the program finds no worker that would list the GPU as itself.
cp "$build/bin/shakedown" "$scratch"
cp "$(find "$build" -type f -name eightfold-worker)" "$scratch/shakedown-worker-cuda"
time "$scratch/shakedown" run --backend cuda --only peer -o "$scratch/run" "$@"
