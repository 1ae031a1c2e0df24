find_package(nlohmann_json REQUIRED)

shakedown_module(exchange
    SOURCES csv_cell.cpp csv_reader.cpp device_identity.cpp encoding.cpp export.cpp
            export_columns.cpp formats.cpp import.cpp import_header.cpp import_log.cpp
            import_row.cpp numbers.cpp placeholders.cpp prometheus.cpp save_import.cpp
            spellings.cpp tool_log.cpp
            logs/dcgmi.cpp logs/gpu_burn.cpp logs/hpl.cpp logs/nccl_tests.cpp logs/nvbandwidth.cpp
            logs/readers.cpp
    PUBLIC shakedown::model shakedown::store
    PRIVATE shakedown::fleet shakedown::hostlist shakedown::text shakedown::unicode
            nlohmann_json::nlohmann_json)
