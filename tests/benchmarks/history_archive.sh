#!/usr/bin/env bash
# Times `shakedown history` on an archive of generated runs with 8 GPUs in each node, and on a
# quarter of it, to show that it is linear.
#
#   tests/benchmarks/history_archive.sh [RUNS [NODES]]      default: 100 64
#
# Use a Release build; SHAKEDOWN_BUILD names its folder. The runs go under $TMPDIR, and take 12 GB.
# DETAIL=summaries leaves out the samples, which `history` only checksums, and DETAIL=lean also all
# but the headline and judged rows. `history` runs on the cores 0,1, or on those of CORES.
# The targets for 100 runs of 64 nodes, on two cores, are 25 s and 256 MiB.
set -euo pipefail

build=${SHAKEDOWN_BUILD:-$(dirname "$0")/../../build}
runs=${1:-100}
nodes=${2:-64}
cores=${CORES:-0,1}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# One GPU is slow from the second run on.
quarter=$(((runs + 3) / 4))
mkdir -p "$scratch/archive/early"
for ((run = 0; run < runs; run++)); do
    folder=$scratch/archive/$run
    ((run >= quarter)) || folder=$scratch/archive/early/$run
    printf '%s\0' "$folder" --run "$run" --fault "slow amount=$((run > 0 ? 20 : 0))%" \
        --nodes "$nodes:h100x8" --detail "${DETAIL:-full}"
done | xargs -0 -n 9 -P "$(nproc)" "$build/tests/bin/generate-fleet"

measure() {
    local folder=$1 count=$2 format=$3
    /usr/bin/time --output "$scratch/usage" --format '%e %U %S %M' \
        taskset --cpu-list "$cores" "$build/bin/shakedown" history "$folder" --format "$format" \
        >"$scratch/history"
    # The slow GPU must show: otherwise something else was timed.
    grep -qE 'drifted: a figure|"drifted":true' "$scratch/history"
    awk -v runs="$count" -v nodes="$nodes" -v format="$format" '{
        printf "%6d %7d %7s %8.2f %8.2f %9.0f\n", runs, nodes * 8, format, $1, $2 + $3, $4 / 1024
    }' "$scratch/usage"
}

printf '%6s %7s %7s %8s %8s %9s\n' runs GPUs format 'wall s' 'CPU s' 'peak MiB'
measure "$scratch/archive/early" "$quarter" text
measure "$scratch/archive" "$runs" text
measure "$scratch/archive" "$runs" json
