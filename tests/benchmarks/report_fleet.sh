#!/usr/bin/env bash
# Measures the time, memory and file size of `shakedown report` for a generated run of the real
# size: once with a few faults, and once under a limit that every GPU fails.
#
#   tests/benchmarks/report_fleet.sh [NODES]      default: 1250, with 8 GPUs each
#
# Use a Release build; SHAKEDOWN_BUILD names its folder. The run takes about 2 MB a node under
# $TMPDIR. The targets for 1,250 nodes are 23 s, 512 MiB and a page of 10 MB.
set -euo pipefail

nodes=${1:-1250}
build=${SHAKEDOWN_BUILD:-$(dirname "$0")/../../build}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

measure() {
    local seconds kibibytes
    /usr/bin/time --output "$folder/usage" --format '%e %M' \
        "$build/bin/shakedown" report "$folder/run" -o "$folder/page.html" "$@"
    read -r seconds kibibytes <"$folder/usage"
    printf '%s: %s s, %d MiB of memory, %d bytes, %d evidence sheets\n' \
        "$(grep -o -m 1 '[0-9,]* of [0-9,]* GPUs pass' "$folder/page.html")" \
        "$seconds" $((kibibytes / 1024)) "$(wc -c <"$folder/page.html")" \
        "$(grep -o '<article' "$folder/page.html" | wc -l)"
}

"$build/tests/bin/generate-fleet" "$folder/run" --nodes "$nodes:h100x8" \
    --fault 'hot gpu=1' --fault 'narrow_link gpu=2' --fault 'slow gpu=3' >&2
measure
echo 'limits: [{metric: memory.bandwidth, min: 9000}]' >"$folder/rules.yaml"
measure --rules "$folder/rules.yaml"
