find_package(nlohmann_json REQUIRED)

shakedown_tests(fabric SOURCES blame_test.cpp output_test.cpp planner_test.cpp port_health_test.cpp
    LINK shakedown::generated_fabric shakedown::output nlohmann_json::nlohmann_json)
