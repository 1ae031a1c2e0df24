"""slurm/health-check, by hand and as the hooks of a real Slurm cluster."""

import pytest
from local_cluster import ScriptedGpus, needs_slurm, running_cluster
from programs import SOURCE
from scripted_site import wait_for

pytestmark = needs_slurm

CHECK = SOURCE / "slurm/health-check"


@pytest.fixture(scope="module")
def prolog(tmp_path_factory):
    path = tmp_path_factory.mktemp("hooks") / "prolog"
    path.write_text("#!/bin/sh\n")
    path.chmod(0o755)
    return path


@pytest.fixture(scope="module")
def cluster(prolog):
    nodes = "gpu01:k20:2 gpu02:k20:2 cpu1:none:0"
    with running_cluster(nodes, 17837, f"Prolog={prolog}") as running:
        yield running


def check(cluster, gpus, status, node="gpu01", **env):
    env = {**gpus.env, "SLURMD_NODENAME": node, "SHAKEDOWN_HEALTH_TIMEOUT": 300, **env}
    done = cluster.run(CHECK, env=env, status=status)
    assert done.stdout.count("\n") == 1 and done.stderr == ""
    return done.stdout


def opened(gpus):
    return {moment["device"] for moment in gpus.log(at="open")}


@pytest.mark.parametrize(
    "count, cue, status, word",
    [
        (2, "", 0, "PASS"),
        (2, "at=point do=wrong_answer device=GPU-gpu01-1", 1, "FAIL"),
        (1, "", 3, "INCOMPLETE"),
    ],
)
def test_an_idle_node_gets_its_verdict_in_one_line(cluster, tmp_path, count, cue, status, word):
    gpus = ScriptedGpus(tmp_path, {"gpu01": count}, cue)
    assert word in check(cluster, gpus, status)
    assert opened(gpus) == gpus.ids


@pytest.mark.parametrize("busy", [{"GPU-gpu01-0"}, {"GPU-gpu01-0", "GPU-gpu01-1"}])
def test_a_busy_gpu_is_not_opened_and_fails_nothing(cluster, tmp_path, busy):
    cues = [f"at=inspect do=busy device={device}" for device in busy]
    gpus = ScriptedGpus(tmp_path, {"gpu01": 2}, *cues)
    check(cluster, gpus, 0)
    assert opened(gpus) == gpus.ids - busy


def test_a_wrong_answer_in_the_second_measuring_is_named(cluster, tmp_path):
    point = "at=point device=GPU-gpu01-1 point=0"
    cues = f"{point} do=slow once=yes", f"{point} do=wrong_answer task=launch.roundtrip"
    gpus = ScriptedGpus(tmp_path, {"gpu01": 4}, *cues)
    as_prolog = {"SLURM_SCRIPT_CONTEXT": "prolog_slurmd", "SLURM_JOB_GPUS": "0,1,2,3"}
    assert "incorrect results" in check(cluster, gpus, 1, **as_prolog)
    assert len(gpus.log(at="task", task="launch.roundtrip", device="GPU-gpu01-1")) == 2


def test_a_prolog_misses_a_gpu_of_its_job(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, {"gpu01": 7})
    as_prolog = {"SLURM_SCRIPT_CONTEXT": "prolog_slurmd", "SLURM_JOB_GPUS": "0,1,2,3,4,5,6,7"}
    assert "INCOMPLETE" in check(cluster, gpus, 3, **as_prolog)


def test_slices_do_not_hide_that_whole_gpus_are_gone(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, {})
    sinfo = gpus.program.with_name("sinfo")  # a stand-in
    sinfo.write_text("#!/bin/sh\necho 'idle gpu:big:6(S:0-1),gpu:1g.10gb:28(S:0-1) 0/4/0/4'\n")
    sinfo.chmod(0o755)
    assert "6" in check(cluster, gpus, 3, PATH=sinfo.parent)


def test_help_checks_nothing(cluster):
    assert "health-check [options of shakedown run]" in cluster.run(CHECK, "--help").stdout


def test_a_hung_gpu_costs_a_bounded_time(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, {"gpu01": 2}, "at=open do=hang")
    assert "within 3 s" in check(cluster, gpus, 3, SHAKEDOWN_HEALTH_TIMEOUT=3)


def test_a_node_that_is_not_known_to_be_free_is_left_alone(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, {"gpu01": 2}, "at=open do=wrong_answer")
    assert "no GPUs" in check(cluster, gpus, 0, node="cpu1")
    assert "did not say" in check(cluster, gpus, 0, node="stranger")
    assert "set SLURMD_NODENAME" in check(cluster, gpus, 2, node="", HOSTNAME="stranger.example")

    job = cluster.submit(tmp_path, "-wgpu01", "--gres=gpu:1", "--wrap=sleep 1000")
    wait_for(lambda: job.field("JobState") == "RUNNING")
    assert "may run a job" in check(cluster, gpus, 0)
    cluster.run("scancel", job.id)
    assert gpus.log() == []


def test_a_prolog_checks_only_its_own_jobs_gpus_and_a_failure_drains(cluster, prolog, tmp_path):
    gpus = ScriptedGpus(tmp_path, {"gpu02": 2}, "at=open do=wrong_answer device=GPU-gpu02-1")
    for name in ("sinfo", "scontrol", "squeue"):
        (tmp_path / name).write_text(f"#!/bin/sh\n: >{tmp_path}/asked\n")
        (tmp_path / name).chmod(0o755)
    env = {**cluster.env, **gpus.env, "PATH": tmp_path, "SHAKEDOWN_HEALTH_TIMEOUT": 300}
    settings = " ".join(f"{name}='{value}'" for name, value in env.items())
    prolog.write_text(f"#!/bin/sh\n{settings} exec '{CHECK}' >>{tmp_path}/lines\n")

    cluster.submit(tmp_path, "-wgpu02", "--gres=gpu:1", "--wrap=true").expect(0)
    assert opened(gpus) == {"GPU-gpu02-0"}
    cluster.submit(tmp_path, "-wgpu02", "--gres=gpu:2", "--wrap=true")
    wait_for(lambda: "drained" in cluster.run("sinfo", "-hNn", "gpu02", "-o%T").stdout)
    assert [line.split()[1][:4] for line in (tmp_path / "lines").open()] == ["PASS", "FAIL"]
    assert not (tmp_path / "asked").exists()

    # NHC would put a drained node back if it were skipped.
    assert "FAIL" in check(cluster, gpus, 1, node="gpu02")
