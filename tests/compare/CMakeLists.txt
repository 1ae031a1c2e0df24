shakedown_tests(compare
    SOURCES comparison_test.cpp fairness_test.cpp history_test.cpp
    LINK shakedown::support shakedown::wording)
