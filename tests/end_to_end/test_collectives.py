"""collective.allreduce: NCCL's rounds on the scripted stand-in, and MPI's on each real MPI."""

import json

import pytest
from programs import TEST_BIN, need_program
from scripted_site import ROWS, Site, on_nodes, words_of

ALLREDUCE = "collective.allreduce"
LAUNCHERS = {
    "Open MPI": ["mpirun.openmpi", "--oversubscribe", "--bind-to", "none", "-np"],
    "MPICH": ["mpirun.mpich", "-launcher", "fork", "-np"],
}


def cluster(root, nodes, gpus=2, cues="", settings="{}"):
    devices = "".join(
        f"id=GPU-{node}-{gpu} node=n{node}\n" for node in range(nodes) for gpu in range(gpus)
    )
    site = Site(root, devices + cues)
    with open(root / "suite.yaml", "a") as suite:
        suite.write(f"  {ALLREDUCE}: {settings}\n")
    return site


def troubles(site, status):
    verdict = json.loads(site.shakedown("check", site.out, "--format=json", status=status).stdout)
    subjects = verdict["subjects"] + verdict["devices"]
    return {
        (each.get("members") or each["node"], each["verdict"])
        for each in subjects
        if each["verdict"] != "pass"
    }


def groups(site, **wanted):
    return {row["members"]: row for row in site.rows(metric=ALLREDUCE, **wanted) if row["members"]}


def test_nodes_and_the_job_are_measured_by_one_worker_for_each_gpu_and_once(tmp_path):
    site = cluster(tmp_path, 2)
    site.run(launcher=on_nodes(2, 2))
    rows = site.rows(metric=ALLREDUCE)
    assert sorted((row["members"], row["status"]) for row in rows) == [
        ("", "ok"),
        ("", "ok"),
        ("n[0-1]", "ok"),
    ]
    assert {"gpus=2" in row["params"] for row in rows if not row["members"]} == {True}
    joined = site.log(at="point", task=ALLREDUCE, members=4)
    assert {each["first"] for each in joined} == {"GPU-0-0"}
    assert len({each["pid"] for each in site.log(at="point", task=ALLREDUCE)}) == 4
    assert "through MPI" in words_of(site.shakedown("check", site.out))

    site.rescript((tmp_path / "script").read_text())
    site.run("--resume", launcher=on_nodes(2, 2))
    assert not site.log(at="task")


def test_a_slow_node_is_found_and_fails_alone(tmp_path):
    site = cluster(tmp_path, 4, gpus=1, cues=f"at=point task={ALLREDUCE} node=n2 do=slow")
    site.run(launcher=on_nodes(4))
    assert troubles(site, 1) == {("n2", "fail")}


def test_a_node_that_breaks_its_groups_costs_only_those(tmp_path):
    crash = f"at=round task={ALLREDUCE} node=n1 do=crash"
    site = cluster(tmp_path, 4, gpus=1, cues=crash)
    site.run(launcher=on_nodes(4), status=3)
    assert site.statuses(device="GPU-1-0") == {"ok": ROWS}
    assert groups(site)["n[0,2-3]"]["status"] == "ok"
    assert troubles(site, 3) == {("n1", "incomplete")}


def test_a_hang_in_one_node_leaves_it_out_of_the_groups(tmp_path):
    site = cluster(tmp_path, 3, cues=f"at=round task={ALLREDUCE} device=GPU-0-1 do=hang")
    site.run("--set", "timeout=4s", launcher=on_nodes(3), status=3)
    assert {name: row["status"] for name, row in groups(site).items()} == {"n[1-2]": "ok"}
    assert site.statuses(metric=ALLREDUCE, members="") == {"timeout": 1, "ok": 2}
    assert troubles(site, 3) == {("n0", "incomplete")}


@pytest.mark.parametrize("gpus", [1, 2])
@pytest.mark.parametrize("where, status", [("", 0), ("node=n2", 3)])
def test_an_absent_nccl_is_a_note_unless_most_nodes_have_it(tmp_path, gpus, where, status):
    site = cluster(tmp_path, 3, gpus, f"at=point task={ALLREDUCE} {where} do=unsupported")
    site.run(launcher=on_nodes(3), status=status)
    assert troubles(site, status) <= {("n2", "incomplete")}
    assert set(groups(site)) == ({"n[0-1]"} if where else set())


def mpi_step(site, nodes, mpi="Open MPI", fault=None, **options):
    need_program(LAUNCHERS[mpi][0])
    each = "RANK=$OMPI_COMM_WORLD_RANK$PMI_RANK; export SLURMD_NODENAME=n$RANK"
    if fault:
        (site.root / fault).touch()
        preload = f"LD_PRELOAD={TEST_BIN}/wayward-mpi.so WAYWARD_MPI={site.root}"
        each += f"; [ $RANK != 1 ] || export {preload}"
    launcher = [*LAUNCHERS[mpi], nodes, "sh", "-c", f'{each}; exec "$@"', "sh"]
    return site.run("--resume", "--mpi-allreduce", launcher=launcher, **options)


def measured_cluster(root, nodes, timeout="60s"):
    site = cluster(root, nodes, 1, settings="{library: mpi, bytes: [1000, 256KiB]}")
    with open(root / "suite.yaml", "a") as suite:
        suite.write(f"timeout: {timeout}\nsample_time: 0\nrepeats: 1\n")
    site.run(launcher=on_nodes(nodes))
    return site


@pytest.mark.parametrize("mpi", LAUNCHERS)
def test_each_mpi_adds_its_figures_to_the_sealed_reports(tmp_path, mpi):
    site = measured_cluster(tmp_path, 2)
    owed = site.run("--resume", "--mpi-allreduce", "--prepare")
    assert owed.stdout.split() == ["n[0-1]"]
    site.shakedown("collect", site.out, status=3)

    mpi_step(site, 2, mpi)
    rows = site.rows(metric=ALLREDUCE)
    assert [(row["params"], row["members"], row["status"]) for row in rows] == [
        (f"bytes={size} library=mpi", "n[0-1]", "ok") for size in (1000, 262144)
    ]
    site.shakedown("verify", site.out)
    assert troubles(site, 0) == set()
    assert site.run("--resume", "--mpi-allreduce", "--prepare").stdout == ""


def test_a_wrong_sum_on_one_rank_fails_the_run(tmp_path):
    site = measured_cluster(tmp_path, 2)
    mpi_step(site, 2, fault="miscount", status=1)
    assert groups(site)["n[0-1]"]["reason"].startswith("n1: wrong sums: 1 of 65536; element 7")
    assert troubles(site, 1) == {("n[0-1]", "fail")}


def test_an_mpi_that_hangs_costs_only_its_own_figure(tmp_path):
    site = measured_cluster(tmp_path, 2, timeout="3s")
    assert "MPI gave no answer" in mpi_step(site, 2, fault="stall", status=3).stderr
    assert site.statuses(backend="cuda") == {"ok": 2 * ROWS}
    site.shakedown("verify", site.out)
    assert troubles(site, 3) == {("n[0-1]", "incomplete")}


def test_the_mpi_step_says_what_it_needs(tmp_path):
    site = cluster(tmp_path, 1)
    assert "adds to a run" in site.run("--mpi-allreduce", status=2).stderr
    site.run()
    assert "two nodes or more" in site.run("--mpi-allreduce", status=2).stderr
