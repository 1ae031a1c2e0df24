shakedown_tests(config SOURCES commands_test.cpp suite_test.cpp yaml_test.cpp LINK shakedown::kernels)
