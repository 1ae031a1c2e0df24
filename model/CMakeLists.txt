find_package(ZLIB REQUIRED)

shakedown_module(model
    SOURCES cublas.cpp environment.cpp fabric_round.cpp facts.cpp frame.cpp metric.cpp params.cpp parent_link.cpp
            port_files.cpp result.cpp statistics.cpp sysfs.cpp text.cpp units.cpp
            version.cpp xid_catalog.cpp
            collective.cpp nccl.cpp
    PUBLIC fmt::fmt
    PRIVATE ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_compile_definitions(shakedown_model PRIVATE SHAKEDOWN_VERSION="${PROJECT_VERSION}")
