shakedown_tests(groups SOURCES search_test.cpp)
