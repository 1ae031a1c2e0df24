find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.1)

shakedown_module(host_worker
    SOURCES backend.cpp
    PUBLIC shakedown::worker
    PRIVATE PkgConfig::hwloc)

add_executable(shakedown-host main.cpp)
target_link_libraries(shakedown-host PRIVATE shakedown::host_worker)
