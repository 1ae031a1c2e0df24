# UCX is loaded at run time, so only its headers are needed here.
find_path(SHAKEDOWN_UCX_INCLUDE ucp/api/ucp.h DOC "The folder that holds ucp/api/ucp.h")
if(EXISTS "${SHAKEDOWN_UCX_INCLUDE}/ucp/api/ucp.h")
    file(STRINGS "${SHAKEDOWN_UCX_INCLUDE}/ucp/api/ucp.h" since_1_13 REGEX UCP_OP_ATTR_FIELD_MEMH)
endif()
if(NOT since_1_13)
    message(WARNING "No headers of UCX 1.13 or later, so this build cannot test network ports. "
                    "Install libucx-dev or ucx-devel, or set SHAKEDOWN_UCX_INCLUDE.")
    return()
endif()

shakedown_module(port_worker
    SOURCES bandwidth.cpp gpu.cpp latency.cpp library.cpp messages.cpp pair_end.cpp port.cpp
            rate_samples.cpp region.cpp traffic_proof.cpp ucx.cpp
    PUBLIC shakedown::worker
    PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(shakedown_port_worker SYSTEM PUBLIC "${SHAKEDOWN_UCX_INCLUDE}")

add_executable(shakedown-fabric main.cpp)
# UCX starts threads, so on an old glibc libpthread must be there from the start.
target_link_libraries(shakedown-fabric PRIVATE shakedown::port_worker Threads::Threads)
