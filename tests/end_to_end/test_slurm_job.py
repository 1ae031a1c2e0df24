"""jobs/*.slurm on a real Slurm cluster."""

import json
import os
import shutil
import signal

import pytest
from local_cluster import JOB, Job, ScriptedGpus, needs_slurm, running_cluster
from programs import SOURCE, run, shakedown
from scripted_site import result_rows, table, wait_for

pytestmark = needs_slurm

UNEQUAL = {"gpu01": 2, "gpu02": 2, "gpu10": 1}
ALL_THREE = "--nodelist=gpu[01-02,10]"
LATER_TASK = "task=latency.shared"


@pytest.fixture(scope="module")
def cluster():
    nodes = "gpu01:k20:2 gpu02:k20:2 gpu10:v100:1 cpu1:none:0 slow1:k20:1 weak1:k20:1"
    with running_cluster(nodes, 17817) as running:
        yield running


@pytest.fixture(scope="module", autouse=True)
def overlong(cluster, tmp_path_factory):
    """A job that would outlast Slurm's shortest limit. It waits while the other tests run."""
    folder = tmp_path_factory.mktemp("overlong")
    gpus = ScriptedGpus(folder, {"slow1": 1}, f"at=point do=hang {LATER_TASK}")
    return cluster.submit(folder, "-wslow1", "--time=1", JOB, "--set=timeout=1h", env=gpus.env)


def results(run):
    return [row for report in (run / "nodes").iterdir() for row in table(report, "results")]


def statuses(run):
    found = {}
    for row in results(run):
        found.setdefault(row["device"], set()).add(row["status"])
    return found


def all_ok(gpus):
    return {device: {"ok"} for device in gpus.ids}


def verdict(job):
    return json.loads((job.results / "verdict.json").read_text())


def test_the_job_runs_on_cpus_and_leaves_a_report_for_each_node(cluster, tmp_path):
    job = cluster.submit(
        tmp_path, ALL_THREE, JOB, "--device-type", "cpu", env={"SHAKEDOWN_SUITE": "quick"}
    ).expect(0)
    assert sorted(os.listdir(job.results / "nodes")) == ["gpu01.h5", "gpu02.h5", "gpu10.h5"]
    assert verdict(job)["verdict"] == "pass"
    assert (job.results / "verdict.txt").read_text() in job.log
    assert "</html>" in (job.results / "report.html").read_text()
    assert job.reports_by_mpi() == 3
    shakedown("verify", job.results)


@pytest.mark.parametrize("request_", [[], ["--gpus-per-node=1", "--ntasks-per-node=1", "-c4"]])
def test_a_copy_of_the_job_reaches_every_gpu_of_unequal_nodes(cluster, tmp_path, request_):
    folder = tmp_path / "it's here"
    folder.mkdir()
    gpus = ScriptedGpus(tmp_path, UNEQUAL)
    (tmp_path / "share/shakedown").mkdir(parents=True)
    (tmp_path / "share/shakedown/slurm").symlink_to(SOURCE / "slurm")
    env = {**gpus.env, "SHAKEDOWN_BIN": "", "PATH": f"{gpus.program.parent}:{os.environ['PATH']}"}
    copy = shutil.copy(JOB, folder)
    job = cluster.submit(folder, ALL_THREE, *request_, copy, "-o", "my run", env=env).expect(0)
    assert statuses(folder / "my run") == all_ok(gpus)
    assert len({moment["rank_pid"] for moment in gpus.log(at="open")}) == 5
    assert "step of its own" not in job.log


def test_a_wrong_answer_fails_the_job_which_says_how_little_it_covers(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, {"gpu10": 1}, f"at=point do=wrong_answer {LATER_TASK}")
    job = cluster.submit(tmp_path, "-wgpu10", JOB, env=gpus.env).expect(1)
    text = (job.results / "verdict.txt").read_text()
    assert "covers 1 of the 6 nodes of partition gpu" in text
    assert "sbatch --partition=gpu --nodes=6" in text
    assert not (job.results / "retest").exists()


def test_a_gpu_that_slurm_gave_and_nobody_sees_is_missing(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, {"gpu01": 2, "gpu02": 1})
    job = cluster.submit(tmp_path, "-wgpu[01-02]", JOB, env=gpus.env).expect(3)
    assert verdict(job)["exclude"] == "gpu02"


def test_a_node_without_gpus_does_not_keep_the_others_from_theirs(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, {"gpu01": 2})
    job = cluster.submit(tmp_path, "-wcpu1,gpu01", JOB, env=gpus.env).expect(3)
    assert statuses(job.results) == all_ok(gpus)
    assert verdict(job)["exclude"] == "cpu1"


def test_a_job_without_gpus_says_so_and_does_not_pass(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, {})
    job = cluster.submit(tmp_path, "-wcpu1", JOB, env=gpus.env).expect(3)
    assert "Slurm gave this job no GPUs" in job.log


def test_a_suspect_alone_is_measured_again_and_cleared(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, UNEQUAL, "at=point do=slow device=GPU-gpu02-1 point=0 once=yes")
    job = cluster.submit(tmp_path, ALL_THREE, JOB, env=gpus.env).expect(0)
    assert os.listdir(job.results / "retest/nodes") == ["gpu02.h5"]


def test_gpus_that_share_an_uplink_are_measured_one_at_a_time_before_they_fail(cluster, tmp_path):
    slow_once = [f"at=point do=slow device=GPU-gpu02-{n} point=0 once=yes" for n in (0, 1)]
    gpus = ScriptedGpus(tmp_path, UNEQUAL, *slow_once * 2)
    script = (tmp_path / "script").read_text()
    gpus.rescript(script.replace("node=gpu02", "node=gpu02 pcie_uplink=0000:17:01.0"))
    (tmp_path / "suite.yaml").write_text("benchmarks:\n  transfer.bandwidth:\n")
    job = cluster.submit(tmp_path, ALL_THREE, JOB, env=gpus.env).expect(0)
    assert {row["mode"] for row in result_rows(job.results / "retest/retest")} == {"isolated"}


def test_a_suspect_that_cannot_see_the_run_folder_is_measured_again(cluster, tmp_path):
    if run("unshare", "--mount", "true", status=None).returncode != 0:
        pytest.skip("this user may not have mounts of their own")
    gpus = ScriptedGpus(tmp_path, UNEQUAL, "at=point do=slow device=GPU-gpu02-1 point=0 once=yes")
    wrapper = tmp_path / "wrapper"
    wrapper.write_text(
        "#!/bin/sh\n"
        f'set -- "{gpus.program}" "$@"\n'
        '[ -z "$SLURM_STEP_ID" ] || [ "$SLURMD_NODENAME" = gpu01 ] && exec "$@"\n'
        """exec unshare --mount sh -c 'mount -t tmpfs tmpfs results && exec "$@"' sh "$@"\n"""
    )
    wrapper.chmod(0o755)
    env = {**gpus.env, "SHAKEDOWN_BIN": wrapper}
    job = cluster.submit(tmp_path, ALL_THREE, JOB, env=env).expect(0)
    assert sorted(os.listdir(job.results / "retest/nodes")) == ["gpu01.h5", "gpu02.h5"]


@pytest.mark.parametrize("words, rules", [(["--set", "timout=1s"], ""), ([], "tolerence: 5%")])
def test_bad_input_ends_the_job_before_anything_is_written(cluster, tmp_path, words, rules):
    (tmp_path / "rules.yaml").write_text(rules or "tolerance: {device: 5%}")
    env = {"SHAKEDOWN_RULES": "rules.yaml"}
    job = cluster.submit(tmp_path, "-wgpu10", JOB, *words, env=env).expect(2)
    assert "nearest valid key" in job.log
    assert not job.results.exists()


@pytest.mark.parametrize(
    "option, advice", [("--nodes=3", "before the script"), ("--rules=r.yaml", "SHAKEDOWN_RULES")]
)
def test_an_option_in_the_wrong_place_is_shown_the_right_one(cluster, option, advice):
    done = cluster.run(SOURCE / "slurm/run-job", "full", option, env={"SLURM_JOB_ID": 0}, status=2)
    assert advice in done.stderr


def test_the_soak_job_repeats_its_benchmarks(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, {"gpu10": 1})
    env = {**gpus.env, "SHAKEDOWN_SUITE": ""}
    soak = SOURCE / "jobs/soak.slurm"
    job = cluster.submit(tmp_path, "-wgpu10", soak, "--set", "duration=1s", env=env).expect(0)
    assert "load.sustained" in {row["metric"] for row in results(job.results)}


def test_without_a_working_mpi_each_node_gets_its_own_step(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, UNEQUAL)
    env = {**gpus.env, "SLURM_MPI_TYPE": "none"}
    job = cluster.submit(tmp_path, ALL_THREE, JOB, env=env).expect(0)
    assert "--mpi=pmix" in job.log
    (note,) = [note for note in verdict(job)["notes"] if "step of its own" in note]
    assert "gpu[01-02,10]" in note and "died at its start" in note
    shakedown("verify", job.results)
    assert statuses(job.results) == all_ok(gpus)


def test_an_mpi_step_that_hangs_at_its_start_is_given_up(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, UNEQUAL)
    wrapper = tmp_path / "wrapper"
    wrapper.write_text(
        "#!/bin/sh\n"
        '[ "$SLURMD_NODENAME$SLURM_STEP_NUM_TASKS" = gpu025 ] && exec sleep 1000\n'
        f'exec "{gpus.program}" "$@"\n'
    )
    wrapper.chmod(0o755)
    env = {**gpus.env, "SHAKEDOWN_BIN": wrapper, "SHAKEDOWN_START_TIMEOUT": 2}
    job = cluster.submit(tmp_path, ALL_THREE, JOB, env=env).expect(0)
    assert "the MPI step has not started" in " ".join(verdict(job)["notes"])
    assert statuses(job.results) == all_ok(gpus)


def test_an_mpi_step_that_dies_is_finished_node_by_node(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, UNEQUAL, f"at=task do=hold {LATER_TASK}")
    job = cluster.submit(tmp_path, ALL_THREE, JOB, env=gpus.env)
    wait_for(lambda: len(gpus.log(at="task", task="latency.shared")) == 5)
    for moment in gpus.log(at="task", task="latency.shared"):
        os.kill(int(moment["rank_pid"]), signal.SIGKILL)
    gpus.release()
    assert statuses(job.expect(0).results) == all_ok(gpus)
    assert len(gpus.log(at="task", task="launch.roundtrip")) == 5, "it was measured twice"


def test_a_dead_node_does_not_block_the_others(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, {"gpu01": 2, "weak1": 1}, f"at=task do=hold {LATER_TASK}")
    job = cluster.submit(tmp_path, "-wgpu01,weak1", JOB, env=gpus.env)
    wait_for(lambda: len(gpus.log(at="task", task="latency.shared")) == 3)
    os.kill(int((cluster.conf.parent / "weak1/slurmd.pid").read_text()), signal.SIGKILL)
    os.kill(int(gpus.log(at="task", node="weak1")[0]["rank_pid"]), signal.SIGKILL)
    # The controller would do this itself after SlurmdTimeout.
    cluster.run("scontrol", "update", "NodeName=weak1", "State=DOWN", "Reason=test")
    gpus.release()

    found = statuses(job.expect(3).results)
    assert found["GPU-gpu01-0"] == found["GPU-gpu01-1"] == {"ok"}
    assert found["GPU-weak1-0"] == {"ok", "not_run"}
    assert verdict(job)["exclude"] == "weak1"


def test_a_stopped_job_keeps_its_results_and_can_be_resumed(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, {"gpu10": 1}, f"at=task do=hold {LATER_TASK}")
    job = cluster.submit(tmp_path, "-wgpu10", JOB, env=gpus.env)
    wait_for(lambda: gpus.log(at="task", task="latency.shared"))
    assert "; the time limit stops it in " in shakedown("status", job.results).stdout
    assert "still running" in shakedown("check", job.results, status=3).stdout
    cluster.run("scancel", "--batch", "--signal=USR1", job.id)
    assert statuses(job.expect(3).results) == {"GPU-gpu10-0": {"ok", "not_run"}}
    assert "still running" not in job.log

    gpus.release()
    cluster.submit(tmp_path, "-wgpu10", JOB, "--resume", "-o", job.results, env=gpus.env).expect(0)
    assert statuses(job.results) == all_ok(gpus)


def test_the_job_reaches_a_verdict_ahead_of_its_time_limit(overlong):
    overlong.expect(3)
    assert "the time limit is near" in (overlong.results / "verdict.txt").read_text()
    assert verdict(overlong)["verdict"] == "incomplete"
    assert statuses(overlong.results) == {"GPU-slow1-0": {"ok", "not_run"}}


def test_the_job_runs_a_sites_commands_and_its_retest_line_names_them(cluster, tmp_path):
    gpus = ScriptedGpus(tmp_path, UNEQUAL)
    count = [{"metric": "count", "pattern": r"^(\d+)$", "better": "neither"}]
    visible = "echo $CUDA_VISIBLE_DEVICES | tr , ' ' | wc -w"
    mended = "[ -e mended -o $SHAKEDOWN_DEVICE != GPU-gpu02-1 ]"
    here = "[ $(mpirun -np 1 printenv SLURMD_NODENAME) = $SHAKEDOWN_NODE ]"
    everywhere = ["srun", "printenv", "SLURM_NNODES"]
    commands = [
        {"name": "gpus", "run": ["sh", "-c", visible], "figures": count},
        {"name": "mpi", "run": ["sh", "-c", here]},
        {"name": "fan", "scope": "device", "run": ["sh", "-c", mended]},
        {"name": "all", "scope": "cluster", "run": everywhere, "figures": count},
    ]
    suite = {"benchmarks": ["latency.shared"], "commands": commands}
    (tmp_path / "suite.yaml").write_text(json.dumps(suite))
    job = cluster.submit(tmp_path, ALL_THREE, JOB, env=gpus.env).expect(1)
    assert job.reports_by_mpi() == 3
    rows = [row for row in results(job.results) if row["metric"].endswith(".count")]
    assert {row["members"] or row["node"]: (row["value"], row["n"]) for row in rows} == {
        **{node: (number, 1) for node, number in UNEQUAL.items()},
        "gpu[01-02,10]": (3, 3),
    }
    assert verdict(job)["exclude"] == "gpu02"

    (tmp_path / "mended").touch()
    for folder in ("jobs", "slurm"):
        (tmp_path / folder).symlink_to(JOB.parents[1] / folder)
    text = (job.results / "verdict.txt").read_text()
    (line,) = [line for line in text.splitlines() if "SHAKEDOWN_SUITE=" in line]
    env = {**gpus.env, "SHAKEDOWN_SUITE": ""}
    said = cluster.run("sh", "-c", line, cwd=tmp_path, env=env).stdout
    retest = Job(cluster, said.split()[-1], tmp_path).expect(0)
    tasks = {row["task"] for row in results(retest.results)}
    assert tasks == {"latency.shared", "site.gpus", "site.mpi", "site.fan"}
    shakedown("check", job.results, retest.results)
