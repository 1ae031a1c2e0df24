shakedown_module(campaign
    SOURCES archive.cpp collect.cpp command_process.cpp command_records.cpp command_run.cpp
            console.cpp device_assignment.cpp device_list.cpp
            device_log.cpp device_run.cpp discovery.cpp dry_run.cpp fabric_coordinator.cpp
            fabric_run.cpp gather.cpp heartbeat.cpp host_run.cpp
            journal_salvage.cpp monitor_link.cpp node_run.cpp pair_order.cpp pair_run.cpp plan.cpp
            port_link.cpp port_log.cpp
            recorder.cpp resume_state.cpp rounds.cpp run.cpp run_info.cpp sensor_results.cpp soak.cpp
            start_barrier.cpp task_queue.cpp task_run.cpp team.cpp team_host.cpp visibility.cpp
            worker_link.cpp
            group_task.cpp mpi_allreduce.cpp mpi_journal.cpp mpi_sums.cpp nccl_rounds.cpp
            nccl_run.cpp
    PUBLIC shakedown::model shakedown::cluster shakedown::config shakedown::placement
           shakedown::fleet shakedown::store shakedown::supervisor
           shakedown::text
    PRIVATE shakedown::exchange shakedown::fabric shakedown::groups shakedown::hostlist
            shakedown::site shakedown::unicode Threads::Threads)
