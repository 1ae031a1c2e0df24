shakedown_module(support
    SOURCES generated_fleet.cpp generated_gpu.cpp gpu_profile.cpp nominal_results.cpp
            temp_folder.cpp
    PUBLIC shakedown::model
    PRIVATE shakedown::kernels)

shakedown_module(generated_fabric SOURCES generated_fabric.cpp PUBLIC shakedown::fabric)

# Apart from the rest, so that a test which writes no reports needs no HDF5.
shakedown_module(write_fleet SOURCES write_fleet.cpp
    PUBLIC shakedown::support PRIVATE shakedown::store)

add_executable(generate-fleet generate_fleet_main.cpp)
target_link_libraries(generate-fleet PRIVATE shakedown::write_fleet)

add_executable(generate-fabric generate_fabric_main.cpp)
target_link_libraries(generate-fabric PRIVATE shakedown::generated_fabric shakedown::store)

shakedown_tests(support SOURCES generated_fleet_test.cpp)
