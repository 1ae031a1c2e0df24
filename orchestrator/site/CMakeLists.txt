shakedown_module(site
    SOURCES allocation.cpp doctor.cpp gres.cpp health_check.cpp hooks.cpp host.cpp job.cpp
            job_steps.cpp ports.cpp program.cpp slurm.cpp step_runner.cpp steps.cpp survey.cpp
            topology.cpp
    PUBLIC shakedown::model shakedown::cluster shakedown::supervisor
    PRIVATE shakedown::hostlist shakedown::store shakedown::text
            ${CMAKE_DL_LIBS})
