shakedown_tests(fabric SOURCES planner_test.cpp LINK shakedown::generated_fabric)
