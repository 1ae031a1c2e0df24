shakedown_tests(verdict
    SOURCES baseline_test.cpp causes_test.cpp groups_test.cpp hardware_test.cpp health_test.cpp
            health_cases_test.cpp hosts_test.cpp peers_test.cpp rules_test.cpp simulation_test.cpp
            compute_test.cpp subjects_test.cpp
            clauses_test.cpp delivery_test.cpp replacements_test.cpp waivers_test.cpp
            collectives_test.cpp
    LINK shakedown::groups shakedown::hostlist shakedown::kernels shakedown::support shakedown::wording)

add_executable(verdict-benchmark verdict_benchmark.cpp)
target_link_libraries(verdict-benchmark PRIVATE shakedown::wording)
