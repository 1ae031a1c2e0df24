shakedown_module(supervisor
    SOURCES child.cpp command.cpp keeper.cpp last_words.cpp process.cpp programs.cpp stop.cpp
    PUBLIC shakedown::model
    PRIVATE Threads::Threads)
