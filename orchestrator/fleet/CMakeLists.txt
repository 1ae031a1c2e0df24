shakedown_module(fleet
    SOURCES coverage.cpp fleet.cpp fleet_builder.cpp links.cpp load.cpp missing.cpp
            node_identity.cpp node_summary.cpp peer_gaps.cpp retest.cpp run_order.cpp
            progress.cpp removal.cpp selection.cpp suite_settings.cpp
            group_gaps.cpp
    PUBLIC shakedown::model shakedown::store
    PRIVATE shakedown::hostlist shakedown::text)
