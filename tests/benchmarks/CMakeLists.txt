# Programs that print figures. None is a test: their times depend on the machine.
add_executable(store-benchmark store_benchmark.cpp)
target_link_libraries(store-benchmark PRIVATE shakedown::store shakedown::support)

add_executable(fabric-benchmark fabric_benchmark.cpp)
target_link_libraries(fabric-benchmark PRIVATE shakedown::generated_fabric shakedown::verdict)

if(SHAKEDOWN_CUDA_WORKER)
    add_executable(eightfold-worker eightfold_worker.cpp)
    target_link_libraries(eightfold-worker PRIVATE shakedown::cuda)
endif()
