shakedown_module(text
    SOURCES format.cpp message.cpp origin.cpp outline.cpp plot.cpp printer.cpp table.cpp
            words.cpp
    PUBLIC shakedown::model
    PRIVATE shakedown::unicode)

# The verdict in words. It stands apart because every module may use the one above.
shakedown_module(wording
    SOURCES findings.cpp headline.cpp history.cpp link_faults.cpp notes.cpp repairs.cpp
            wording.cpp
    PUBLIC shakedown::compare shakedown::text shakedown::verdict
    PRIVATE shakedown::hostlist)
