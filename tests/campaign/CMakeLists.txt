shakedown_tests(campaign
    SOURCES backlog_test.cpp pace_test.cpp seating_test.cpp soak_test.cpp)

add_executable(gather-benchmark gather_benchmark.cpp)
target_link_libraries(gather-benchmark PRIVATE shakedown::campaign shakedown::support)
