shakedown_tests(campaign
    SOURCES device_assignment_test.cpp fabric_coordinator_test.cpp
            pair_order_test.cpp resume_state_test.cpp rounds_test.cpp
            sensor_results_test.cpp soak_test.cpp start_barrier_test.cpp within_test.cpp
    LINK shakedown::kernels)

add_executable(gather-benchmark gather_benchmark.cpp)
target_link_libraries(gather-benchmark PRIVATE shakedown::campaign shakedown::support)

add_executable(rounds-benchmark rounds_benchmark.cpp)
target_link_libraries(rounds-benchmark PRIVATE shakedown::campaign shakedown::kernels)
