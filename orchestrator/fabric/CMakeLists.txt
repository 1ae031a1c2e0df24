shakedown_module(fabric
    SOURCES diagnosis.cpp layout.cpp planner.cpp retests.cpp survey.cpp uplinks.cpp
    PUBLIC shakedown::model
    PRIVATE shakedown::hostlist)
