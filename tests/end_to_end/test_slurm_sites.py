"""The job and `doctor` on a real Slurm that is set up as sites have it."""

import json
import os
import shlex

import pytest
from local_cluster import JOB, ScriptedGpus, free_ports, needs_slurm, running_cluster
from programs import TEST_BIN, need_program, shakedown
from scripted_site import ROWS, mpi_of, result_rows, words_of

pytestmark = needs_slurm

GPUS = {"gpu01": 2, "gpu02": 2, "gpu03": 2, "gpu10": 1}
MPIS = {"openmpi": "Open MPI", "mpich": "MPICH"}


@pytest.fixture(scope="module")
def cluster():
    """PMI-2 by default, little memory for those who ask for none, and ports for two sruns."""
    # An idle cluster holds none of these, so they follow its controller's, which it does hold.
    controller = free_ports(17857, len(GPUS) + 1)
    port = free_ports(18917 + controller - 17857, 10)
    conf = f"MpiDefault=pmi2\nDefMemPerCPU=10\nSrunPortRange={port}-{port + 9}"
    conf += "\nSelectTypeParameters=CR_Core_Memory"
    nodes = " ".join(f"{node}:k20:{count}" for node, count in GPUS.items())
    with running_cluster(nodes, controller, conf) as running:
        yield running


def submit(cluster, gpus, **env):
    return cluster.submit(gpus.root, "-N4", JOB, env={**gpus.env, **env})


def measured_all(job):
    statuses = [row["status"] for row in result_rows(job.results)]
    return statuses == ["ok"] * ROWS * sum(GPUS.values())


def before_each_task(gpus, text):
    """A program whose tasks first run the shell text."""
    wrapper = gpus.root / "wrapper"
    wrapper.write_text(
        f'#!/bin/sh\nif [ -n "$SLURM_STEP_NODELIST" ] && [ "$1" = run ]; then {text}; fi\n'
        f'exec "{gpus.program}" "$@"\n'
    )
    wrapper.chmod(0o755)
    return wrapper


@pytest.mark.parametrize("mpi", MPIS)
def test_each_mpi_measures_through_a_plugin_that_it_speaks(cluster, tmp_path, mpi):
    need_program(f"mpirun.{mpi}")
    gpus = ScriptedGpus(tmp_path, GPUS)
    job = submit(cluster, gpus, SHAKEDOWN_MPI=mpi).expect(0)
    assert job.reports_by_mpi() == 4 and measured_all(job)
    assert mpi_of(job.results / "nodes/gpu10.h5").startswith(MPIS[mpi])
    assert len({moment["rank_pid"] for moment in gpus.log(at="open")}) == 7


def test_a_crash_in_mpis_start_is_tried_again_at_once(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, GPUS)
    (tmp_path / "crash").touch()
    wrapper = before_each_task(gpus, f"export LD_PRELOAD={TEST_BIN}/wayward-mpi.so")
    env = {"SHAKEDOWN_BIN": wrapper, "WAYWARD_MPI": tmp_path, "SHAKEDOWN_START_TIMEOUT": 100000}
    job = submit(cluster, gpus, **env).expect(0)
    assert "trying again" in job.log
    assert job.reports_by_mpi() == 4 and measured_all(job)


def test_an_mpi_that_hangs_in_its_shutdown_does_not_cost_the_verdict(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, GPUS)
    (tmp_path / "hang").touch()
    text = f"export LD_PRELOAD={TEST_BIN}/wayward-mpi.so SHAKEDOWN_START_TIMEOUT=15"
    job = submit(cluster, gpus, SHAKEDOWN_BIN=before_each_task(gpus, text), WAYWARD_MPI=tmp_path)
    assert measured_all(job.expect(0)) and "hangs in its shutdown" in job.log


def test_a_job_from_inside_a_step_has_whole_nodes_and_nothing_of_that_step(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, GPUS)
    outer = {
        "SLURM_STEP_ID": 0,
        "SLURM_STEP_NODELIST": "login1",
        "SLURM_STEP_NUM_TASKS": 2,
        "SLURM_MPI_TYPE": "none",
        "SLURM_CPU_BIND": "quiet,mask_cpu:0x100000",
        "SLURM_MEM_PER_CPU": 5,
        "SLURM_MEM_PER_GPU": 5,
        "SLURM_GPU_BIND": "map_gpu:0",
        "PMIX_RANK": 1,
    }
    record = 'env | grep -E "^SLURM_(MEM_PER_.PU|GPU_BIND|CPU_BIND)=" >>variables'
    wrapper = before_each_task(gpus, f"{record}; scontrol show job -d $SLURM_JOB_ID >>job")
    job = submit(cluster, gpus, SHAKEDOWN_BIN=wrapper, **outer).expect(0)
    assert job.reports_by_mpi() == 4 and measured_all(job)
    reached = (tmp_path / "variables").read_text()
    assert not any(word in reached for word in ("0x100000", "=5", "map_gpu"))
    assert "Mem=4000" in (tmp_path / "job").read_text()


def test_without_mpi_the_fallback_keeps_to_the_sites_ports_and_says_why(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, GPUS)
    job = submit(cluster, gpus, SHAKEDOWN_MPI="/nowhere/libmpi.so").expect(0)
    assert measured_all(job) and "srun: error" not in job.log
    notes = json.loads((job.results / "verdict.json").read_text())["notes"]
    assert any("step of its own" in note and "/nowhere/libmpi.so" in note for note in notes)


def test_hydra_inside_a_job_tells_the_nodes_apart(cluster, tmp_path):
    need_program("mpirun.mpich")
    gpus = ScriptedGpus(tmp_path, GPUS)
    command = ["mpirun.mpich", "-launcher", "slurm", "-ppn", "1", "-np", "3", str(gpus.program)]
    command += ["run", "suite.yaml", "-o", "out"]
    wrap = f"--wrap={shlex.join(command)}"
    cluster.submit(tmp_path, "-wgpu[01-03]", "--gres=gpu:2", wrap, env=gpus.env).expect(0)
    assert sorted(os.listdir(gpus.out / "nodes")) == ["gpu01.h5", "gpu02.h5", "gpu03.h5"]


def test_doctor_says_in_one_screen_that_the_job_can_run(cluster, tmp_path):
    done = shakedown("doctor", env={**cluster.env, "SHAKEDOWN_MPI": "openmpi"}, cwd=tmp_path)
    assert len(done.stdout.splitlines()) <= 24
    for words in ("gpu (7 GPUs in 4 nodes)", "srun --mpi=pmix", "2 steps at once", "UCX 1.",
                  str(JOB)):
        assert words in words_of(done)
    assert not os.listdir(tmp_path)


def test_without_slurm_doctor_and_the_job_name_the_fix(cluster, tmp_path):
    env = {**cluster.env, "PATH": tmp_path, "SLURM_JOB_ID": 1}
    for command, status in ("doctor", 3), ("job", 2):
        done = shakedown(command, env=env, cwd=tmp_path, status=status)
        assert "load Slurm's module" in words_of(done)
    assert not os.listdir(tmp_path)
