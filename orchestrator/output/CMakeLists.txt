find_package(nlohmann_json REQUIRED)
find_package(pugixml 1.11 REQUIRED)

# What was measured, before any verdict: `show`, `list`, and the end of `run`.
shakedown_module(summary
    SOURCES terminal/benchmark_list.cpp terminal/details.cpp terminal/headlines.cpp
            terminal/inventory.cpp terminal/run_summary.cpp terminal/missing.cpp
            terminal/hardware_shares.cpp terminal/matrices.cpp terminal/show.cpp link_matrix.cpp terminal/status.cpp
    PUBLIC shakedown::fleet shakedown::text
    PRIVATE shakedown::config shakedown::hostlist shakedown::wording)

shakedown_module(output
    SOURCES comparison_json.cpp comparison_words.cpp csv.cpp json.cpp junit.cpp line.cpp
            next_steps.cpp retest_commands.cpp retest_partners.cpp run_list.cpp suite_changes.cpp
            terminal/comparison.cpp terminal/differences.cpp terminal/figure_tables.cpp
            terminal/history.cpp terminal/verdict.cpp verdict_csv.cpp verdict_prometheus.cpp
    PUBLIC shakedown::compare shakedown::summary shakedown::wording
    PRIVATE shakedown::config shakedown::exchange shakedown::hostlist nlohmann_json::nlohmann_json
            pugixml::pugixml)

add_subdirectory(html)
