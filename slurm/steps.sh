# shellcheck shell=bash
# Starts the job's steps and watches over them. It needs allocation.sh.

declare -A steps=() # by the id of its srun: the step's node, or nothing for the MPI step
step_nodes=()       # where the next steps are to run
stopping=           # why no more is measured
stop_at=            # seconds since 1970, or nothing

# A step would inherit the job's own request for tasks and GPUs, and so miss the GPUs that
# --exclusive added to it.
forget_request() {
    unset "${!SLURM_GPUS@}" "${!SLURM_NTASKS@}" "${!SLURM_TRES_@}" "${!SLURM_STEP@}" SLURM_NPROCS \
        SLURM_GRES SLURM_CPUS_PER_TASK SLURM_CPUS_PER_GPU SRUN_CPUS_PER_TASK SLURM_DISTRIBUTION \
        SLURM_HOSTFILE SLURM_EXACT SLURM_NO_KILL
    export SLURM_EXPORT_ENV=ALL
    export SLURM_OVERLAP=1 # a step that is stuck on one node must not hold the others' GPUs
    export SLURM_CPU_BIND=${SLURM_CPU_BIND:-none} # the program pins each worker near its GPU
}

# start_step NODE SRUN_ARGUMENT...
start_step() {
    srun --kill-on-bad-exit=0 --wait=0 --input=none "${@:2}" &
    steps[$!]=$1
}

# gpu_request COUNT prints srun's options for that many GPUs in each task. Unlike --gpus and --gres,
# --gpus-per-task reaches all GPUs of unequal nodes. Slurm 22.05 holds the request against nodes
# that are not in the step too, unless they are excluded.
gpu_request() {
    local node smaller=
    (($1 > 0)) || { echo --gres=none && return; }
    for node in "${job_nodes[@]:?}"; do ((${gpus_on[$node]:?} >= $1)) || smaller+=,$node; done
    echo "--gpus-per-task=$1" ${smaller:+"--exclude=${smaller#,}"}
}

# start_mpi_step COMMAND... starts a rank for each GPU of step_nodes; with none, for each node.
start_mpi_step() {
    local ranks=() nodes=0 options=() node gpu
    if (($(gpus_of "${step_nodes[@]:?}") == 0)); then
        ranks=("${step_nodes[@]}")
        nodes=${#ranks[@]}
        read -ra options < <(gpu_request 0)
    else
        # Slurm refuses a node with no GPU in such a step, so that gets a step of its own later.
        for node in "${step_nodes[@]}"; do
            for ((gpu = 0; gpu < ${gpus_on[$node]:?}; gpu++)); do ranks+=("$node"); done
            ((gpu == 0)) || nodes=$((nodes + 1))
        done
        read -ra options < <(gpu_request 1)
    fi
    if [[ -z ${SLURM_MPI_TYPE:-} && $(srun --mpi=list 2>&1) == *pmix* ]]; then
        options+=(--mpi=pmix)
    fi

    # In a file, because the names of 10,000 ranks do not fit an argument.
    printf '%s\n' "${ranks[@]}" >"${scratch:?}/ranks"
    start_step "" --nodes="$nodes" --ntasks="${#ranks[@]}" --distribution=arbitrary \
        --nodelist="$scratch/ranks" "${options[@]}" "$@"
}

# start_node_steps COMMAND... starts one task, with all the node's GPUs, on each of step_nodes.
start_node_steps() {
    local node gpus requests=() options
    for node in "${step_nodes[@]}"; do
        gpus=${gpus_on[$node]}
        read -ra options <<<"${requests[gpus]:=$(gpu_request "$gpus")}"
        start_step "$node" --nodes=1 --ntasks=1 --nodelist="$node" --mpi=none "${options[@]}" "$@" \
            >/dev/null # collect sums up all nodes at once
    done
}

# Succeeds while any step runs.
steps_remain() {
    local step
    for step in "${!steps[@]}"; do kill -0 "$step" 2>/dev/null || unset "steps[$step]"; done
    ((${#steps[@]} > 0))
}

# signal_steps SIGNAL SECONDS gives them that long to end.
signal_steps() {
    local deadline=$((SECONDS + $2))
    steps_remain && kill -s "$1" "${!steps[@]}" 2>/dev/null
    while steps_remain && ((SECONDS < deadline)); do sleep 0.2; done
}

must_stop() {
    if [[ -z $stopping && -n $stop_at ]] && (($(date +%s) >= stop_at)); then
        stop_at=$(stop_time || echo "$stop_at") # the limit may have been raised
        (($(date +%s) < stop_at)) || stopping="the time limit is near"
    fi
    [[ -n $stopping ]]
}

list_writings() {
    find "$1/journal" "$1/nodes" -type f -printf '%i/%f\n' 2>/dev/null | sort
}

# cancel_silent_steps RUN SECONDS. A rank's first act is to make its journal, so a step that has
# written nothing has not started.
cancel_silent_steps() {
    local written step node
    written=$(comm -13 "$scratch/written" <(list_writings "$1"))
    for step in "${!steps[@]}"; do
        node=${steps[$step]}
        # Any file speaks for the MPI step; for a node's step, one that bears the node's name.
        [[ $written != *"/${node:+$node.}"* ]] || continue
        say "the ${node:-MPI} step has not started within $2 s; cancelling it"
        kill -s TERM "$step" 2>/dev/null
        unset "steps[$step]"
    done
}

# run_steps RUN SECONDS STARTER COMMAND... gives the steps that long to start, and returns when they
# have ended or have been given up.
run_steps() {
    local run=$1 patience=$2 started_by=$((SECONDS + $2))
    list_writings "$run" >"$scratch/written"
    "${@:3}"
    while steps_remain && ! must_stop; do
        if [[ -n $started_by ]] && ((SECONDS >= started_by)); then
            cancel_silent_steps "$run" "$patience"
            started_by=
        fi
        sleep 0.2
    done
    steps_remain || return 0

    say "stopping, because $stopping"
    signal_steps USR1 $((10 + ${#step_nodes[@]} / 10)) # srun passes it on, and the ranks wind up
    signal_steps TERM 3 # srun kills its tasks; their journals are still there
    steps=()
}
