# The driver API loads launch.cu as a module, so that file is also built as a fat binary.
cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH toolkit_bin)
find_program(SHAKEDOWN_BIN2C bin2c HINTS "${toolkit_bin}" REQUIRED)
set(launch_source "${PROJECT_SOURCE_DIR}/kernels/launch/launch.cu")
add_custom_command(OUTPUT launch_fatbin.h
    COMMAND "${CMAKE_CUDA_COMPILER}" ${SHAKEDOWN_NVCC_FLAGS} -std=c++17 --fatbin
            "-I${PROJECT_SOURCE_DIR}" "${launch_source}" -o launch.fatbin
    COMMAND "${SHAKEDOWN_BIN2C}" --const --static --type longlong --name launch_fatbin launch.fatbin
            > launch_fatbin.h
    DEPENDS "${launch_source}" "${PROJECT_SOURCE_DIR}/kernels/launch/launch.h"
    VERBATIM)

foreach(source IN LISTS SHAKEDOWN_CUDA_PROGRAMS)
    cmake_path(GET source STEM name)
    string(APPEND declarations "CudaKernels ${name}_kernels();\n")
    string(APPEND branches "    if (name == \"${name}\") return kernels::${name}_kernels();\n")
endforeach()
configure_file(programs.cpp.in programs.cpp @ONLY)

# Each .cu file is a module of its own, with its own 64 KiB of constant memory.
set_source_files_properties(${SHAKEDOWN_CUDA_PROGRAMS} "${CMAKE_CURRENT_BINARY_DIR}/programs.cpp"
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Turing, Ada and Hopper have tensor types that their generation's common code does not reach.
function(add_tensor_code common special least_toolkit)
    if(CMAKE_CUDA_ARCHITECTURES MATCHES "(^|;)${common}(-real)?(;|$)"
       AND NOT CMAKE_CUDA_ARCHITECTURES MATCHES "(^|;)${special}"
       AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL least_toolkit)
        set_property(SOURCE "${PROJECT_SOURCE_DIR}/kernels/compute/exercise.cu" APPEND
            PROPERTY COMPILE_OPTIONS "-gencode=arch=compute_${special},code=sm_${special}")
    endif()
endfunction()
add_tensor_code(70 75 11)
add_tensor_code(80 89 12.4)
add_tensor_code(90 90a 12)

shakedown_module(cuda
    SOURCES api.cpp backend.cpp communicator.cpp device.cpp driver.cpp launches.cpp memory.cpp
            peer_access.cpp products.cpp programs.cpp launch_fatbin.h ${SHAKEDOWN_CUDA_PROGRAMS}
    PUBLIC shakedown::worker
    PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(shakedown_cuda SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})

add_executable(${SHAKEDOWN_CUDA_WORKER} main.cpp)
target_link_libraries(${SHAKEDOWN_CUDA_WORKER} PRIVATE shakedown::cuda)
