shakedown_tests(kernels
    SOURCES catalog_test.cpp chain_test.cpp compute_test.cpp host_test.cpp levels_test.cpp
            path_test.cpp sampling_test.cpp staging_test.cpp timing_test.cpp
    LINK shakedown::support)
