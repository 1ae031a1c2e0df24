#!/usr/bin/env bash
# Times `shakedown check` on an imported, generated table of all the pairs of ports.
#
#   tests/benchmarks/check_pairs.sh [NODES]      default: 1001, which gives a million pairs
#
# Use a Release build; SHAKEDOWN_BUILD names its folder. The target is 10 s on two cores.
set -euo pipefail

shakedown=${SHAKEDOWN_BUILD:-$(dirname "$0")/../../build}/bin/shakedown
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

awk -v nodes="${1:-1001}" 'BEGIN {
    print "node,peer_node,value"
    for (from = 1; from <= nodes; ++from)
        for (to = 1; to <= nodes; ++to)
            if (from != to) print "n" from ",n" to "," (from == 3 || to == 3 ? 5 : 49.5 + rand())
}' >"$scratch/pairs.csv"

usage='%e s, %U s of CPU, %M KiB at the peak'
/usr/bin/time --format "import: $usage" "$shakedown" import "$scratch/pairs.csv" -o "$scratch/run" \
    --set port=rail0 --set metric=fabric.bandwidth --set unit=GB/s --set better=higher
/usr/bin/time --quiet --format "check: $usage" "$shakedown" check "$scratch/run" --format line \
    >"$scratch/verdict" || true
# Any other verdict means that something else was timed.
grep '^FAIL: .* ports pass; 1 fails; n3 rail0' "$scratch/verdict"
