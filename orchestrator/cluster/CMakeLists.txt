shakedown_module(cluster
    SOURCES cluster.cpp launcher.cpp mpi_library.cpp mpi_network.cpp mpi_world.cpp
    PUBLIC shakedown::model
    PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# The headers of the MPI that the site has loaded come before the distribution's.
find_program(SHAKEDOWN_MPICC mpicc)
mark_as_advanced(SHAKEDOWN_MPICC)
cmake_path(GET SHAKEDOWN_MPICC PARENT_PATH site_programs)
set(system "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")

# mpi_module(ABI MARK FOLDER...) makes shakedown-mpi-ABI from the first mpi.h that defines MARK.
function(mpi_module abi mark)
    string(TOUPPER "SHAKEDOWN_${abi}_INCLUDE" folder)
    foreach(candidate "${site_programs}/../include" "$ENV{MPI_INCLUDE}" "$ENV{MPICH_DIR}/include"
            ${ARGN})
        if(NOT ${folder} AND EXISTS "${candidate}/mpi.h")
            file(STRINGS "${candidate}/mpi.h" marks REGEX "^# *define +${mark} ")
            if(marks)
                set(${folder} "${candidate}" CACHE PATH "The folder of ${abi}'s mpi.h")
            endif()
        endif()
    endforeach()
    if(NOT ${folder})
        message(STATUS "No module for ${abi}: its mpi.h was not found; ${folder} names the folder")
        return()
    endif()

    set(module shakedown-mpi-${abi})
    add_library(${module} MODULE mpi_module.cpp)
    target_include_directories(${module} PRIVATE "${PROJECT_SOURCE_DIR}")
    target_include_directories(${module} SYSTEM PRIVATE "${${folder}}")
    target_compile_definitions(${module} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    target_compile_options(${module} PRIVATE -fno-exceptions)
    target_link_options(${module} PRIVATE LINKER:--as-needed)
    set_target_properties(${module} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden
        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/shakedown")
    add_dependencies(shakedown_cluster ${module})
    install(TARGETS ${module} DESTINATION lib/shakedown)
endfunction()

mpi_module(openmpi OPEN_MPI "${system}/openmpi/include" /usr/include/openmpi-x86_64)
mpi_module(mpich MPICH_NUMVERSION "/usr/include/${CMAKE_LIBRARY_ARCHITECTURE}/mpich"
    "${system}/mpich/include" /usr/include/mpich-x86_64)
