shakedown_tests(exchange
    SOURCES csv_test.cpp export_test.cpp foreign_table_test.cpp import_test.cpp logs_test.cpp
            numbers_test.cpp subjects_test.cpp
    LINK shakedown::write_fleet)
