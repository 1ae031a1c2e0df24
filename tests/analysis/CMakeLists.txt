shakedown_tests(analysis SOURCES baseline_test.cpp completeness_test.cpp health_test.cpp
    peers_test.cpp retest_test.cpp rules_test.cpp simulation_test.cpp)

add_executable(verdict-benchmark verdict_benchmark.cpp)
target_link_libraries(verdict-benchmark PRIVATE shakedown::analysis)
