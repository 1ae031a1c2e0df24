# These run the benchmarks on real devices: OpenCL's first, which is PoCL where there is no GPU,
# and CUDA's. They are slow under the sanitizers, so they are not among the unit tests.
add_executable(device_tests
    allreduce_test.cpp benchmarks_test.cpp faults_test.cpp on_device.cpp peer_test.cpp)
target_link_libraries(device_tests PRIVATE shakedown::opencl GTest::gmock GTest::gtest_main)
target_compile_options(device_tests PRIVATE -O0)
if(SHAKEDOWN_CUDA_WORKER)
    target_link_libraries(device_tests PRIVATE shakedown::cuda)
    target_compile_definitions(device_tests PRIVATE SHAKEDOWN_HAS_CUDA)
endif()
gtest_discover_tests(device_tests TEST_PREFIX device. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES LABELS device TIMEOUT 600)

shakedown_tests(worker SOURCES amd_test.cpp cuda_errors_test.cpp nvidia_test.cpp
    pcie_uplink_test.cpp
    LINK shakedown::amd shakedown::support)

find_package(OpenCL REQUIRED)
add_library(amd_stand_in MODULE amd_stand_in.cpp)
target_include_directories(amd_stand_in SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(amd_stand_in PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(amd_stand_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

add_library(cuda_stand_in MODULE cuda_stand_in.cpp)
set_target_properties(cuda_stand_in PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/libcuda")

add_library(faulty_copy MODULE faulty_copy.cpp)
target_include_directories(faulty_copy SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(faulty_copy PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(faulty_copy PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

# Real workers on the real UCX, over loopback. UCX hooks the allocator, as the sanitizers do.
if(TARGET shakedown-fabric)
    add_executable(port_tests port_worker_test.cpp rate_samples_test.cpp traffic_proof_test.cpp)
    target_link_libraries(port_tests PRIVATE shakedown::port_worker shakedown::supervisor
        shakedown::support GTest::gmock GTest::gtest_main)
    target_compile_options(port_tests PRIVATE -O0)
    target_compile_definitions(port_tests PRIVATE PORT_WORKER="$<TARGET_FILE:shakedown-fabric>")
    add_dependencies(port_tests shakedown-fabric)
    gtest_discover_tests(port_tests TEST_PREFIX port. DISCOVERY_MODE PRE_TEST
        PROPERTIES LABELS port TIMEOUT 300)
endif()
