find_package(yaml-cpp REQUIRED)
# The target got its namespace in yaml-cpp 0.8.
if(NOT TARGET yaml-cpp::yaml-cpp)
    add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

shakedown_module(config
    SOURCES commands.cpp node.cpp overrides.cpp plain_text.cpp settings.cpp suite.cpp yaml.cpp
    PUBLIC shakedown::model
    PRIVATE shakedown::unicode yaml-cpp::yaml-cpp)
shakedown_embed(shakedown_config built_in_suites
    ../../jobs/quick.yaml ../../jobs/full.yaml ../../jobs/soak.yaml ../../jobs/fabric.yaml)
