"""Ranks, nodes and devices under a real MPI."""

import os

import pytest
from scripted_site import ROWS, TASKS, Site, gpus, mpirun, on_nodes, wait_for, words_of


def ranks_by_device(site):
    return {each["device"]: each["rank_pid"] for each in site.log(at="open")}


def test_64_ranks_on_8_nodes(tmp_path):
    site = Site(tmp_path, gpus(8))
    done = site.run("--expect-gpus", 8, launcher=on_nodes(8, 8))
    assert sorted(os.listdir(site.out / "nodes")) == [f"n{i}.h5" for i in range(8)]
    assert site.statuses() == {"ok": 64 * ROWS}
    assert len({each["rank_pid"] for each in site.log(at="open")}) == 64
    assert "64 devices on 8 nodes" in done.stdout
    assert 0 < done.stderr.count("shakedown: ") < 15
    assert not (site.out / "journal").exists()
    site.shakedown("verify", site.out)


def test_two_ranks_that_each_see_one_gpu_measure_both(tmp_path):
    script = """id=GPU-0 ordinal=0 pci_address=0004:04:00.0
                id=GPU-1 ordinal=1 pci_address=0035:04:00.0"""
    site = Site(tmp_path, script)
    site.run(launcher=mpirun(2, "export CUDA_VISIBLE_DEVICES=$RANK"))
    assert site.statuses(device="GPU-0") == site.statuses(device="GPU-1") == {"ok": ROWS}


def test_two_ranks_that_see_the_same_gpu_measure_it_once(tmp_path):
    site = Site(tmp_path, gpus(1))
    done = site.run(launcher=mpirun(2))
    assert len(site.log(at="open")) == 1
    assert "once" in words_of(done)


def test_telemetry_follows_the_uuid_and_not_the_ordinal(tmp_path):
    site = Site(tmp_path, gpus(8), ("worker-cuda13", "monitor"))
    visible = [f"GPU-{i}" for i in (0, 1, 2, 3, 4, 6)]
    site.run(launcher=mpirun(6), env={"CUDA_VISIBLE_DEVICES": "0,1,2,3,4,6"})
    assert len(set(ranks_by_device(site).values())) == 6
    serials = {each["device"]: each["serial"] for each in site.table("devices")}
    assert serials == {device: f"serial of {device}" for device in visible}


def test_workers_run_where_the_report_says_and_inside_the_allowed_set(tmp_path):
    site = Site(tmp_path, gpus(2))
    allowed = sorted(os.sched_getaffinity(0))[-2:]
    site.run(launcher=["taskset", "-c", ",".join(map(str, allowed))])
    ran_on = {each["device"]: each["cpus"] for each in site.log(at="point")}
    assert ran_on == {each["device"]: each["cpu_binding"] for each in site.table("devices")}
    used = ",".join(ran_on.values()).replace("-", ",").split(",")
    assert set(map(int, used)) <= set(allowed)


@pytest.mark.parametrize("launcher", [(), mpirun(2)], ids=["one rank", "two ranks"])
def test_concurrent_devices_start_each_benchmark_together(tmp_path, launcher):
    site = Site(tmp_path, gpus(3) + "at=point device=GPU-1 point=2 do=sleep seconds=0.15")
    site.run(launcher=launcher)
    times = lambda **wanted: [float(each["time"]) for each in site.log(**wanted)]
    for before, after in zip(TASKS, TASKS[1:]):
        assert max(times(at="finish", task=before)) < min(times(at="task", task=after))


@pytest.mark.parametrize("launcher", [(), mpirun(2)], ids=["one rank", "two ranks"])
def test_isolated_devices_never_overlap(tmp_path, launcher):
    site = Site(tmp_path, gpus(3) + "at=task do=sleep seconds=0.02")
    site.run("--set", "mode=isolated", launcher=launcher)
    order = [each["device"] for each in site.log() if "device" in each]
    assert order == sorted(order)
    assert site.statuses(mode="isolated") == {"ok": 3 * ROWS}


def test_hung_gpu_does_not_hold_back_the_other_ranks(tmp_path):
    site = Site(tmp_path, gpus(2) + "at=task device=GPU-1 do=hold")
    with site.start("--set", "timeout=1h", launcher=mpirun(2)) as job:
        wait_for(lambda: len(site.log(at="finish", device="GPU-0")) == len(TASKS))
        site.release()
        job.finish(0)


def test_tasks_that_are_each_alone_in_their_world_are_refused(tmp_path):
    site = Site(tmp_path, gpus(1))
    step = {"SLURM_NTASKS": 4, "SLURM_STEP_NUM_TASKS": 4, "SLURM_STEP_ID": 0, "SLURM_PROCID": 0}
    assert "--mpi=pmix" in site.run(env=step, status=2).stderr
    assert not site.out.exists()
    site.run(env={"SLURM_NTASKS": 4})


def test_without_mpi_one_task_on_a_node_measures(tmp_path):
    site = Site(tmp_path, gpus(1))
    site.run("--no-mpi", launcher=mpirun(2))
    assert len(site.log(at="open")) == 1
