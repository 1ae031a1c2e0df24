shakedown_tests(site
    SOURCES allocation_test.cpp doctor_test.cpp hooks_test.cpp host_test.cpp ports_test.cpp
            steps_test.cpp topology_test.cpp
    LINK shakedown::hostlist shakedown::support)
