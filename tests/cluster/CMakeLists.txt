shakedown_tests(cluster SOURCES cluster_test.cpp launcher_test.cpp mpi_network_test.cpp
    LINK shakedown::support)

# A stand-in for what an MPI may do as it starts, which the end-to-end tests preload.
add_library(wayward-mpi MODULE wayward_mpi.cpp)
target_link_libraries(wayward-mpi PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(wayward-mpi PROPERTIES PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
