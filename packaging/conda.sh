# shellcheck shell=bash
# Tools and libraries from conda-forge, for ./quickstart and build-portable. Source it at the top of
# the checkout. Each environment is a folder in build/conda.

conda=$(type -P micromamba || type -P "${MAMBA_EXE:-mamba}" || type -P "${CONDA_EXE:-conda}" || true)
environments=$PWD/build/conda
conda_compiler=bin/x86_64-conda-linux-gnu

# conda_environment NAME PACKAGE..., or NAME --file FILE, makes it unless it was last made from these.
conda_environment() {
    local folder=$environments/$1 recipe=${*:2}
    if [[ $2 == --file ]]; then recipe=$(<"$3"); fi
    if [[ -e $folder/recipe && $(<"$folder/recipe") == "$recipe" ]]; then return; fi
    echo "Installing from conda-forge into $folder" >&2
    rm -rf "$folder"
    "$conda" create --yes --quiet --override-channels --channel conda-forge --prefix "$folder" \
        "${@:2}" >&2
    echo "$recipe" >"$folder/recipe"
}

# Puts conda-forge's compiler and CMake first, and sets conda_cmake_options for its libraries.
use_conda() {
    local main=$environments/main
    conda_environment main --file packaging/environment.txt
    # Only their headers are used. Among the other libraries, they would be loaded for the site's.
    conda_environment openmpi --no-deps openmpi=4.1
    conda_environment mpich --no-deps mpich=3.4
    conda_environment ucx --no-deps ucx=1.14
    PATH=$main/bin:$PATH
    # shellcheck disable=SC2034 # for the caller
    conda_cmake_options=(
        "-DCMAKE_C_COMPILER=$main/$conda_compiler-gcc"
        "-DCMAKE_CXX_COMPILER=$main/$conda_compiler-g++"
        "-DCMAKE_PREFIX_PATH=$main"
        "-DSHAKEDOWN_UCX_INCLUDE=$environments/ucx/include"
        "-DSHAKEDOWN_OPENMPI_INCLUDE=$environments/openmpi/include"
        "-DSHAKEDOWN_MPICH_INCLUDE=$environments/mpich/include")
}
