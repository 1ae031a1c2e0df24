shakedown_module(groups SOURCES diagnosis.cpp search.cpp PUBLIC shakedown::model)
