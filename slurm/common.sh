# shellcheck shell=bash
# What the job and the health check share.

say() {
    echo "shakedown: $*" >&2
}

# find_program HOME prints the path of `shakedown`. HOME is the folder that holds slurm/: either a
# checkout or PREFIX/share/shakedown.
find_program() {
    local candidates candidate found
    if [[ -n ${SHAKEDOWN_BIN:-} ]]; then
        candidates=("$SHAKEDOWN_BIN" "$SHAKEDOWN_BIN/shakedown")
    else
        candidates=(shakedown "${SLURM_SUBMIT_DIR:-$1}/build/bin/shakedown" "$1/build/bin/shakedown")
        [[ $1 != */share/shakedown ]] || candidates+=("$1/../../bin/shakedown")
    fi
    for candidate in "${candidates[@]}"; do
        found=$(type -P "$candidate") && realpath --no-symlinks "$found" && return
    done
    return 1
}

# count_gpus GRES adds up the GPUs in `gpu:k20:2(IDX:0,2),gpu:1g.5gb:1(IDX:3),nic:1`. Older Slurm
# gives only the detail, as in `gpu(IDX:0-2)`. It must agree with placement/allocation.cpp.
count_gpus() {
    local rest=$1 gpus=0 resource detail range
    local first_resource='^,?([^,(]+)(\(([^)]*)\))?(.*)'
    while [[ $rest =~ $first_resource ]]; do
        resource=${BASH_REMATCH[1]} detail=${BASH_REMATCH[3]} rest=${BASH_REMATCH[4]}
        [[ ${resource%%:*} == gpu ]] || continue
        if [[ $detail =~ ^IDX:([0-9,-]+)$ ]]; then
            for range in ${BASH_REMATCH[1]//,/ }; do
                gpus=$((gpus + ${range#*-} - ${range%-*} + 1))
            done
        elif [[ $detail =~ ^CNT:([0-9]+)$ || $resource =~ :([0-9]+)$ ]]; then
            gpus=$((gpus + BASH_REMATCH[1]))
        fi
    done
    echo "$gpus"
}

# judge RUN FORMAT is `shakedown check`, with the site's baseline and rules.
judge() {
    "${shakedown:?}" check "$1" --format "$2" "${criteria[@]}"
}

criteria=()
[[ -z ${SHAKEDOWN_BASELINE:-} ]] || criteria+=(--baseline "$SHAKEDOWN_BASELINE")
[[ -z ${SHAKEDOWN_RULES:-} ]] || criteria+=(--rules "$SHAKEDOWN_RULES")
