find_package(CLI11 REQUIRED)

add_executable(shakedown
    baseline.cpp check.cpp collect.cpp command_line.cpp compare.cpp devices.cpp doctor.cpp
    export.cpp health_check.cpp history.cpp import.cpp job.cpp list.cpp main.cpp report.cpp run.cpp
    run_options.cpp runs.cpp show.cpp signoff.cpp status.cpp verify.cpp)
target_link_libraries(shakedown PRIVATE CLI11::CLI11
    shakedown::verdict shakedown::campaign shakedown::compare shakedown::config
    shakedown::exchange shakedown::hostlist shakedown::html shakedown::kernels shakedown::output
    shakedown::site shakedown::store shakedown::summary shakedown::text)
