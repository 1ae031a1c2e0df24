# The installed tree and its packages. Nothing in the tree knows its prefix, so it can be moved:
# `shakedown` finds the other programs beside itself, and kernels and suites are built in.

foreach(program shakedown shakedown-fabric shakedown-host shakedown-monitor shakedown-worker-opencl
                ${SHAKEDOWN_CUDA_WORKER})
    if(TARGET ${program})
        # Keeps the way to a site's own HDF5, which the loader would not find by itself.
        set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
        install(TARGETS ${program} DESTINATION bin)
    endif()
endforeach()

if(SHAKEDOWN_WORKER_ONLY)
    return()
endif()

install(DIRECTORY jobs slurm DESTINATION share/shakedown USE_SOURCE_PERMISSIONS)
# A job script that was copied elsewhere finds its helper from the program, in a build folder too.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/shakedown")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/slurm" "${PROJECT_BINARY_DIR}/share/shakedown/slurm" SYMBOLIC)

install(DIRECTORY docs DESTINATION share/doc/shakedown)
install(FILES README.md DESTINATION share/doc/shakedown)
install(FILES packaging/completion.bash
    DESTINATION share/bash-completion/completions RENAME shakedown)
install(FILES packaging/modulefile
    DESTINATION share/modulefiles/shakedown RENAME "${PROJECT_VERSION}")

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME shakedown)
set(CPACK_PACKAGE_FILE_NAME "shakedown-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The Shakedown project" CACHE STRING "Who maintains the packages")
set(CPACK_PACKAGE_DESCRIPTION
"Measures launch cost, memory latency, atomics and bandwidth on every GPU of a
Slurm cluster, through CUDA and OpenCL, and says which nodes to accept.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# Libraries are found by dpkg-shlibdeps. MPI, UCX and NVIDIA's are loaded at run time, so it finds
# none of them, and the package installs on a login node too.
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openmpi-bin | mpich, libucx0")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "slurm-client, pocl-opencl-icd")
include(CPack)
