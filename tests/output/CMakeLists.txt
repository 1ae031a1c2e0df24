shakedown_tests(summary SOURCES summary_test.cpp LINK shakedown::support)
shakedown_tests(output
    SOURCES clusters_test.cpp comparison_formats_test.cpp headline_test.cpp verdict_formats_test.cpp
    LINK shakedown::write_fleet)

add_subdirectory(html)
