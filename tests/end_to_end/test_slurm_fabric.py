"""The fabric job on real Slurm, MPI and UCX, over links that are slowed and cut.

The links are slow and the faults gross, so that a busy machine changes no verdict.
tests/benchmarks/fabric_faults.py has the fine ones.
"""

import os
import re
import signal
from pathlib import Path

import pytest
from local_cluster import JOB, ScriptedGpus, needs_slurm
from local_fabric import (
    FABRIC_JOB,
    needs_fabric,
    rates_in,
    running_fabric,
    subjects_that,
    verdict_of,
)
from programs import BIN, results, shakedown

pytestmark = [needs_slurm, needs_fabric]

MBIT = 40
BRIEF = ("--only", "fabric.bandwidth", "--set", "fabric.bandwidth.stall=3s")
SMALL_SUMS = ("--only=collective", "--set=collective.allreduce.bytes=192KiB", "--set=repeats=3")


@pytest.fixture(scope="module")
def whole_fabric():
    with running_fabric(12, MBIT) as running:
        yield running


@pytest.fixture
def fabric(whole_fabric):
    yield whole_fabric
    whole_fabric.mend()


def ports_of(nodes):
    return {f"n{node}-rail{rail}" for node in range(1, nodes + 1) for rail in (0, 1)}


def mpi_on(rail):
    return {"OMPI_MCA_btl_tcp_if_include": rail}


def groups_measured_in(job):
    return {row["members"] for row in results(job.results) if row["status"] == "ok"}


def test_a_slow_cable_and_a_slow_uplink_are_both_named(fabric, tmp_path):
    fabric.set_link("n3-rail1", 0.5)
    fabric.set_link("leaf2-rail0", 0.4)
    job = fabric.submit_rails(tmp_path, 12, "--only", "fabric").expect(1)
    verdict = verdict_of(job)
    assert subjects_that(verdict, "fail", "incomplete") == {"n3-rail1", "leaf2-rail0"}, job.log
    assert verdict["exclude"] == "n3"
    assert re.search(r"sbatch .*fabric\.slurm --ports rail0,rail1 ", job.log, re.M)
    assert 0.9 * MBIT < max(rates_in(job)) < 1.1 * MBIT


def test_a_cut_cable_costs_its_port_alone_though_mpi_was_told_to_use_it(tmp_path):
    """With two made-up GPUs on each node, whose second rank has the worker for rail1."""
    gpus = ScriptedGpus(tmp_path, {f"n{node}": 2 for node in range(1, 5)})
    gpus.program.with_name("shakedown-fabric").symlink_to(BIN / "shakedown-fabric")
    with (tmp_path / "suite.yaml").open("a") as suite:
        suite.write("  fabric.bandwidth: {stall: 3s, memory: host}\n")
    env = {**gpus.env, "OMPI_MCA_btl_tcp_if_include": "rail1"}
    with running_fabric(4, MBIT, GPUS="2") as fabric:
        fabric.set_link("n3-rail0", "down")
        job = fabric.submit(tmp_path, "--nodes=4", JOB, "--ports", "rail0,rail1", env=env)
        fabric.await_stream("n1-rail1")
        fabric.set_link("n1-rail1", "down")
        verdict = verdict_of(job.expect(1))
    cut = {"n1-rail1", "n3-rail0"}
    assert subjects_that(verdict, "fail", "incomplete") == cut, job.log
    assert subjects_that(verdict, "pass", "warn") >= ports_of(4) - cut
    assert [device["verdict"] in ("pass", "warn") for device in verdict["devices"]] == [True] * 8
    assert job.reports_by_mpi() == 4


def test_a_stopped_job_is_incomplete_until_it_is_resumed(fabric, tmp_path):
    job = fabric.submit_rails(tmp_path, 3, *BRIEF)
    fabric.await_stream("n1-rail0")
    fabric.run("scancel", "--batch", "--signal=USR1", job.id)
    assert subjects_that(verdict_of(job.expect(3)), "incomplete") >= ports_of(3), job.log

    # A node alone neither measures its links nor excuses them.
    alone = [BIN / "shakedown", "run", "--resume", "--no-mpi", "-o", job.results]
    fabric.run("srun", "--nodelist=n2", *alone, status=3)

    fabric.submit_rails(tmp_path, 3, *BRIEF, "--resume", "-o", job.results).expect(0)
    assert subjects_that(verdict_of(job), "pass", "warn") >= ports_of(3)


def test_the_links_are_measured_again_when_a_rank_dies_in_the_rounds(fabric, tmp_path):
    job = fabric.submit_rails(tmp_path, 3, *BRIEF, "--set", "timeout=10s")
    fabric.await_stream("n2-rail0")
    on_node = fabric.run("ip", "netns", "pids", "n2").stdout.split()
    (rank,) = [pid for pid in on_node if Path(f"/proc/{pid}/comm").read_text() == "shakedown\n"]
    os.kill(int(rank), signal.SIGKILL)
    assert "in another MPI step" in job.expect(0).log
    assert subjects_that(verdict_of(job), "pass", "warn") >= ports_of(3)


def test_without_ports_all_are_measured_and_the_management_port_is_not_judged(fabric, tmp_path):
    step = ["srun", "--mpi=pmix", "--nodelist=n[1-2]", BIN / "shakedown", "run", "fabric"]
    fabric.run(*step, *BRIEF, "-o", tmp_path / "run")
    rows = [row for row in results(tmp_path / "run") if row["status"] == "ok"]
    judged = {(row["port"], row["judged"]) for row in rows}
    assert judged == {("mgmt", "no"), ("rail0", "yes"), ("rail1", "yes")}


def test_a_dry_run_lists_the_ports_and_switches_of_each_node(fabric):
    fabric.set_link("n5-rail1", "down")
    step = ["srun", "--mpi=pmix", "--nodelist=n[4-5]", BIN / "shakedown", "run", "fabric"]
    said = fabric.run(*step, "--dry-run", "--ports", "rail1, rail0,").stdout
    assert "# n4: the ports are rail0, rail1, under spine.leaf1\n" in said
    assert "# n5: the ports are rail0, rail1 (down), under spine.leaf2\n" in said


def test_the_all_reduce_through_the_sites_mpi_finds_a_slow_node(fabric, tmp_path):
    fabric.set_link("n3-rail1", 0.1)
    job = fabric.submit(tmp_path, "--nodelist=n[1-4]", FABRIC_JOB, *SMALL_SUMS, env=mpi_on("rail1"))
    assert subjects_that(verdict_of(job.expect(1)), "fail", "incomplete") == {"n3"}, job.log
    assert "n[1-4]" in groups_measured_in(job)
    shakedown("verify", job.results)


def test_one_node_cannot_pass_the_fabric_suite(tmp_path):
    done = shakedown("run", "fabric", "--only", "fabric", "-o", tmp_path / "run", status=3)
    assert re.search(r"takes\s+two\s+nodes|no\s+network\s+port", done.stdout)
    assert "ok" not in {row["status"] for row in results(tmp_path / "run")}
