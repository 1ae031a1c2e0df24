shakedown_tests(fleet
    SOURCES completeness_test.cpp progress_test.cpp retest_test.cpp
    LINK shakedown::wording)
