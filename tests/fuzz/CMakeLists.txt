# One libFuzzer target for each parser of our own, with made-up seeds in seeds/NAME.
option(SHAKEDOWN_FUZZERS "Build the libFuzzer targets; see the preset `fuzzers`" OFF)

add_custom_target(fuzzers)

function(shakedown_fuzzer name)
    add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}.cpp)
    target_link_libraries(fuzz-${name} PRIVATE ${ARGN})
    if(NOT SHAKEDOWN_FUZZERS)
        return() # The target is there for clang-tidy and editors only.
    endif()
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz-${name})

    set(found "${CMAKE_CURRENT_BINARY_DIR}/${name}")
    file(MAKE_DIRECTORY "${found}")
    add_test(NAME fuzz.${name}
        COMMAND fuzz-${name} -seed=1 -runs=20000 -max_total_time=15 -max_len=2048 -timeout=60
                "${found}" "${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name}")
    set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz)
endfunction()

shakedown_fuzzer(wire shakedown::model)
shakedown_fuzzer(quantities shakedown::model)
shakedown_fuzzer(hostlist shakedown::hostlist)
shakedown_fuzzer(scontrol shakedown::placement shakedown::site)
shakedown_fuzzer(suite shakedown::config)
shakedown_fuzzer(journal shakedown::store)
shakedown_fuzzer(import shakedown::exchange shakedown::unicode)
shakedown_fuzzer(logs shakedown::exchange)
