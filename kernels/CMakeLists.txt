set(folders
    device
    harness
    launch
    latency
    atomic
    memory
    transfer
    compute
    collective
    load
    fabric
    host
    peer)

# A folder's .cpp files are host code. Each NAME.cu and NAME.cl is one program of kernels, and
# NAME.h holds what the three share.
foreach(kind cpp cu cl h)
    list(TRANSFORM folders APPEND "/*.${kind}" OUTPUT_VARIABLE patterns)
    file(GLOB ${kind}_files CONFIGURE_DEPENDS ${patterns})
endforeach()

shakedown_module(kernels SOURCES catalog.cpp ${cpp_files}
    PUBLIC shakedown::model PRIVATE Threads::Threads)
shakedown_module(hardware_limits SOURCES hardware_limits.cpp PUBLIC shakedown::model)

set(SHAKEDOWN_CUDA_PROGRAMS ${cu_files} PARENT_SCOPE)
set(SHAKEDOWN_OPENCL_PROGRAMS ${cl_files} ${h_files} PARENT_SCOPE)
