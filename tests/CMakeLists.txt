find_package(GTest REQUIRED)
include(GoogleTest)

# Test programs and stand-ins stay out of bin/, where shakedown looks for workers.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")

add_custom_target(unit_tests)

# shakedown_tests(MODULE SOURCES ... [LINK ...]) makes MODULE_tests, labelled `unit`.
function(shakedown_tests module)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
    add_executable(${module}_tests ${arg_SOURCES})
    target_link_libraries(${module}_tests
        PRIVATE shakedown::${module} ${arg_LINK} GTest::gmock GTest::gtest_main)
    target_compile_options(${module}_tests PRIVATE -O0) # A third of the time to compile.
    gtest_discover_tests(${module}_tests TEST_PREFIX "${module}." DISCOVERY_MODE PRE_TEST
        DISCOVERY_TIMEOUT 60 WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tests"
        PROPERTIES LABELS unit TIMEOUT 300)
    add_dependencies(unit_tests ${module}_tests)
endfunction()

add_subdirectory(support)
add_subdirectory(model)
add_subdirectory(kernels)
add_subdirectory(worker)
add_subdirectory(telemetry)
add_subdirectory(unicode)
add_subdirectory(hostlist)
add_subdirectory(config)
add_subdirectory(placement)
add_subdirectory(supervisor)
add_subdirectory(cluster)
add_subdirectory(groups)
add_subdirectory(store)
add_subdirectory(site)
add_subdirectory(fabric)
add_subdirectory(exchange)
add_subdirectory(campaign)
add_subdirectory(fleet)
add_subdirectory(verdict)
add_subdirectory(compare)
add_subdirectory(text)
add_subdirectory(output)
add_subdirectory(end_to_end)
add_subdirectory(benchmarks)
add_subdirectory(fuzz)
