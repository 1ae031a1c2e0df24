shakedown_module(verdict
    SOURCES assess.cpp baseline.cpp baseline_file.cpp blame.cpp causes.cpp completeness.cpp
            contract.cpp figure_check.cpp full_power.cpp hardware.cpp hash_vote.cpp health.cpp
            health_links.cpp health_memory.cpp host_causes.cpp
            judge.cpp links.cpp metric_names.cpp
            peer_settings.cpp peers.cpp performance.cpp rules.cpp rules_file.cpp scale.cpp
            two_groups.cpp witnesses.cpp yaml_values.cpp yardstick.cpp
            missing_gpus.cpp shared_faults.cpp
            cables.cpp charges.cpp dead_cables.cpp fabric.cpp fabric_record.cpp port_bar.cpp
            port_health.cpp slow_cables.cpp uplinks.cpp
            clauses.cpp delivery.cpp delivery_file.cpp own_nodes.cpp replacements.cpp
            rules_filled.cpp waivers.cpp waivers_file.cpp
            collectives.cpp named_faults.cpp
    PUBLIC shakedown::fleet shakedown::hardware_limits
    PRIVATE shakedown::config shakedown::exchange shakedown::fabric shakedown::groups shakedown::hostlist
            shakedown::unicode)
shakedown_embed(shakedown_verdict built_in_rules "${PROJECT_SOURCE_DIR}/jobs/acceptance.yaml")
