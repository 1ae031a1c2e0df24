# Debian installs the serial and the MPI builds side by side.
set(HDF5_PREFER_PARALLEL OFF)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
if(HDF5_VERSION MATCHES "^1\\.12\\.0") # It lacks H5Pset_file_locking.
    message(FATAL_ERROR "HDF5 1.10.7 or later is needed, and of the 1.12 series, 1.12.1 or later; "
                        "${HDF5_C_INCLUDE_DIRS} has ${HDF5_VERSION}")
endif()
set_property(TARGET HDF5::HDF5 APPEND PROPERTY # HDF5 2 gives the call another argument.
    INTERFACE_COMPILE_DEFINITIONS H5Dread_chunk_vers=1)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)

shakedown_module(store
    SOURCES assembly.cpp checksums.cpp contents.cpp dataset.cpp files.cpp folder_layout.cpp
            hdf5.cpp journal.cpp manifest.cpp posix.cpp report_read.cpp report_write.cpp
            run_folder.cpp seal.cpp stored_run.cpp table.cpp verification.cpp verified_reading.cpp
            not_a_run.cpp sign_of_life.cpp signoff.cpp version1.cpp work_so_far.cpp
    PUBLIC shakedown::model
    PRIVATE shakedown::hostlist shakedown::text shakedown::unicode HDF5::HDF5 OpenSSL::Crypto
            nlohmann_json::nlohmann_json Threads::Threads PkgConfig::libdeflate)
