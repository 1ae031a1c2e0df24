shakedown_module(worker
    SOURCES core_sharing.cpp cuda_errors.cpp driver_variables.cpp nvidia.cpp pcie_uplink.cpp
            serve.cpp
    PUBLIC shakedown::kernels)

if(SHAKEDOWN_CUDA_WORKER)
    add_subdirectory(cuda)
elseif(SHAKEDOWN_WORKER_ONLY)
    message(FATAL_ERROR "SHAKEDOWN_WORKER_ONLY needs a CUDA toolkit: set CMAKE_CUDA_COMPILER")
endif()

if(NOT SHAKEDOWN_WORKER_ONLY)
    shakedown_module(amd SOURCES amd.cpp PUBLIC shakedown::model)
    add_subdirectory(fabric)
    add_subdirectory(host)
    add_subdirectory(opencl)
    add_subdirectory(telemetry)
endif()
