"""Tasks of two workers: on two PoCL devices, and on the scripted stand-in for the rarer faults."""

import itertools
import os
import re
import signal

import pytest
from programs import BIN, BUILD, run, shakedown
from scripted_site import POINTS, ROWS, Site, gpus, mpirun, result_rows, table, wait_for

PEER = "peer.bandwidth"
FORTH, BACK = ("n0:cpu0", "n0:cpu1"), ("n0:cpu1", "n0:cpu0")
ONE_GPU_EACH = mpirun(2, "export CUDA_VISIBLE_DEVICES=$RANK")


def on_pocl(out, *arguments, fault="", status=0):
    """Two ranks, of which the second has the fault. Gives the rows by sender and receiver."""
    preload = BUILD / "tests" / "libfaulty_copy.so"
    launcher = mpirun(2, f"[ $RANK = 0 ] || export LD_PRELOAD={preload} FAULTY_COPY={fault}")
    env = {"POCL_DEVICES": "pthread pthread", "SLURMD_NODENAME": "n0"}
    run(*launcher, BIN / "shakedown", "run", "-o", out, *arguments, env=env, status=status)
    return {(row["device"], row["peer"]): row for row in result_rows(out)}


def pocl_pairs(out, **options):
    small = ["--set", f"{PEER}.bytes=1MiB", "--set", "sample_time=0"]
    return on_pocl(out, "--only", PEER, "--device-type", "cpu", *small, **options)


def test_measured_pair_survives_a_killed_worker_and_a_resume(tmp_path):
    out = tmp_path / "out"
    first = pocl_pairs(out, fault="kill", status=3)
    assert {pair: row["status"] for pair, row in first.items()} == {FORTH: "crashed", BACK: "ok"}
    assert "killed by SIGKILL" in first[FORTH]["reason"] and "n0:cpu1" in first[FORTH]["reason"]
    shakedown("check", out, status=3)

    second = on_pocl(out, "--resume")
    assert set(second) == {FORTH, BACK}
    for row in second.values():
        assert (row["status"], row["unit"], row["peer_node"]) == ("ok", "GB/s", "n0")
        assert 0 < row["value"] < 1000
    assert second[BACK]["value"] == first[BACK]["value"]
    shakedown("verify", out)
    shakedown("check", out)


@pytest.mark.parametrize("fault, words", [("corrupt", "1; byte 0x400 holds"), ("drop", "words")])
def test_spoilt_copy_is_a_wrong_answer_that_no_resume_clears(tmp_path, fault, words):
    out = tmp_path / "out"
    rows = pocl_pairs(out, fault=fault, status=1)
    assert (rows[FORTH]["status"], rows[BACK]["status"]) == ("wrong_answer", "ok")
    assert words in rows[FORTH]["reason"]
    assert on_pocl(out, "--resume", status=1)[FORTH]["status"] == "wrong_answer"
    assert {each["state"] for each in table(out / "nodes" / "n0.h5", "devices")} == {"ready"}
    shakedown("check", out, status=1)


def test_both_figures_of_each_pair_are_recorded_with_their_path(tmp_path):
    out = tmp_path / "out"
    on_pocl(out, "--only", "peer", "--device-type", "cpu", "--set", f"{PEER}.bytes=1MiB")
    rows = {(r["metric"], r["device"], r["peer"]): r for r in result_rows(out)}
    assert set(rows) == {(m, *pair) for m in (PEER, "peer.latency") for pair in (FORTH, BACK)}
    assert {(row["status"], row["params"]) for row in rows.values()} == {("ok", "path=host")}

    shown = shakedown("show", out, "--only", "peer.latency").stdout
    cells = re.search(r"#0 +- +(\S+)\n +#1 +(\S+) +-", shown.replace(",", "")).groups()
    measured = [rows[("peer.latency", *pair)]["value"] for pair in (FORTH, BACK)]
    assert [float(cell) for cell in cells] == pytest.approx(measured, rel=0.01)
    assert shown.count("from \\ to") == 1
    assert shakedown("show", out).stdout.count("from \\ to") == 2


def site_with_pairs(root, script, programs=("worker-opencl",)):
    site = Site(root, script, programs)
    with open(root / "suite.yaml", "a") as suite:
        suite.write(f"  {PEER}:\n")
    return site


def test_each_rank_hosts_its_own_member_after_all_devices_are_done(tmp_path):
    site = site_with_pairs(tmp_path, gpus(2) + "at=finish device=GPU-1 do=sleep seconds=0.1")
    site.run(launcher=ONE_GPU_EACH)
    assert site.statuses() == {"ok": 2 * ROWS + 2 * POINTS}
    tasks = [each["task"] == PEER for each in site.log() if "task" in each]
    assert tasks == sorted(tasks)
    assert len({(each["device"], each["rank_pid"]) for each in site.log(at="open")}) == 2

    rounds = {}
    for each in site.log(at="round"):
        assert each["sees"] == f"{each['device']},{each['peer']}"
        rounds.setdefault((each["device"], each["member"]), []).append(each["iterations"])
    assert len(rounds) == 4 and len(set(map(tuple, rounds.values()))) == 1
    assert {row["value"] for row in site.rows(metric=PEER)} == {0.002}  # the slower member's


def test_task_ends_whole_with_a_member_and_a_resume_repeats_it_whole(tmp_path):
    waits = "at=round member=0 device=GPU-0 point=1 do=hang\n"
    dies = "at=round member=1 device=GPU-1 point=1 do=crash"
    site = site_with_pairs(tmp_path, gpus(2) + waits + dies)
    site.run("--set", "timeout=1h", launcher=ONE_GPU_EACH, status=3)
    assert site.statuses(metric=PEER, device="GPU-0") == {"ok": 1, "crashed": 1}
    assert site.statuses(metric=PEER, device="GPU-1") == {"ok": POINTS}

    site.rescript(gpus(2))
    site.run("--resume", "--set", "timeout=1h", launcher=ONE_GPU_EACH)
    assert site.statuses(metric=PEER) == {"ok": 2 * POINTS}
    again = [(each["task"], each["device"]) for each in site.log(at="point", member=0)]
    assert again == [(PEER, "GPU-0")] * POINTS


def test_stop_among_the_pairs_keeps_the_devices_and_leaves_work_for_a_resume(tmp_path):
    site = site_with_pairs(tmp_path, gpus(2) + "at=round do=hold")
    with site.start("--set", "timeout=1h") as job:
        wait_for(lambda: site.log(at="round"))
        job.send_signal(signal.SIGTERM)
        job.finish(3)
    assert site.statuses() == {"ok": 2 * ROWS, "not_run": 2}
    assert {row["why_not_run"] for row in site.rows(metric=PEER)} == {"interrupted"}
    assert site.shakedown("collect", site.out, "--unmeasured", status=3).stdout.strip() == "n0"


def test_job_that_dies_among_the_pairs_has_stored_the_devices_results(tmp_path):
    site = site_with_pairs(tmp_path, gpus(2) + "at=round do=hold")
    with site.start("--set", "timeout=1h", launcher=ONE_GPU_EACH) as job:
        held = wait_for(lambda: site.log(at="round", member=0))
        os.kill(int(held[0]["rank_pid"]), signal.SIGKILL)
        job.finish()
    site.shakedown("collect", site.out, status=3)
    assert site.statuses() == {"ok": 2 * ROWS, "not_run": 2}

    site.rescript(gpus(2))
    site.run("--resume", "--set", "timeout=1h", launcher=ONE_GPU_EACH)
    assert site.statuses() == {"ok": 2 * ROWS + 2 * POINTS}
    assert {each["task"] for each in site.log(at="task")} == {PEER}


def test_idle_only_keeps_away_from_the_pairs_of_a_busy_gpu(tmp_path):
    script = gpus(3) + "at=inspect device=GPU-2 do=busy"
    site = site_with_pairs(tmp_path, script, ("worker-opencl", "monitor"))
    site.run("--idle-only")
    assert site.statuses(metric=PEER) == {"ok": 2 * POINTS, "unsupported": 4}
    assert not site.log(at="open", device="GPU-2")


def test_hung_member_times_out(tmp_path):
    site = site_with_pairs(tmp_path, gpus(2) + "at=round member=1 device=GPU-1 do=hang")
    site.run("--only", PEER, "--set", "timeout=3s", status=3)
    assert site.statuses(device="GPU-0") == {"timeout": 1}


def test_sick_device_costs_only_its_own_pairs_and_its_partners_are_not_blamed(tmp_path):
    site = site_with_pairs(tmp_path, gpus(3) + "at=open device=GPU-2 do=wrong_answer")
    site.run("--only", PEER, status=1)
    assert site.states() == {"GPU-0": "ready", "GPU-1": "ready", "GPU-2": "wrong_answer"}
    for pair in itertools.permutations(site.states(), 2):
        found = {(r["status"], r["why_not_run"]) for r in site.rows(device=pair[0], peer=pair[1])}
        assert found == {("not_run", "device_unusable") if "GPU-2" in pair else ("ok", "none")}


@pytest.mark.parametrize("worker, backend", [("cuda13", "cuda"), ("opencl", "opencl")])
def test_one_worker_of_the_back_end_that_is_there_serves_all_its_pairs(tmp_path, worker, backend):
    site = site_with_pairs(tmp_path, gpus(3), (f"worker-{worker}",))
    site.run("--only", PEER)
    assert site.statuses(backend=backend) == site.statuses() == {"ok": 6 * POINTS}
    assert len(site.log(at="open")) == 3
    assert {len(each["sees"].split(",")) for each in site.log(at="round")} == {3}


def test_device_that_has_proved_sick_is_shown_to_no_other_worker(tmp_path):
    site = site_with_pairs(tmp_path, gpus(4) + "at=open device=GPU-3 do=wrong_answer")
    site.run(status=1)
    assert site.statuses(metric=PEER) == {"ok": 6 * POINTS, "not_run": 6}
    assert not [each for each in site.log(at="round") if "GPU-3" in each["sees"]]


def test_pair_that_the_site_keeps_apart_is_named_and_fails_nothing(tmp_path):
    script = gpus(2) + "at=point task=peer.bandwidth member=0 device=GPU-0 do=unsupported"
    site = site_with_pairs(tmp_path, script)
    site.run(launcher=ONE_GPU_EACH)
    assert site.statuses(metric=PEER) == {"ok": POINTS, "unsupported": POINTS}
    assert {row["reason"] for row in site.rows(peer="GPU-1")} == {"GPU-0: scripted unsupported"}


def test_lone_device_has_no_pairs_and_does_not_pass_on_nothing(tmp_path):
    site = site_with_pairs(tmp_path, gpus(1))
    site.run()
    assert any("takes two" in each["message"] for each in site.table("events"))
    site.out.rename(tmp_path / "first")
    site.run("--only", PEER, status=3)
