# Programs that print figures. None is a test: their times depend on the machine.
add_executable(store-benchmark store_benchmark.cpp)
target_link_libraries(store-benchmark PRIVATE shakedown::store shakedown::support)

add_executable(fabric-benchmark fabric_benchmark.cpp)
target_link_libraries(fabric-benchmark PRIVATE shakedown::generated_fabric shakedown::verdict)
