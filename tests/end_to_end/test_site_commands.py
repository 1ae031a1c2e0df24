"""A suite's own commands, and other tools' logs. Shell scripts stand in for the sites' programs."""

import json
import os
import signal

import h5py
import pytest
from programs import SOURCE, results, shakedown
from scripted_site import Site, gpus, is_running, mpirun, on_nodes, wait_for, words_of

LOGS = SOURCE / "tests/exchange/logs"
RATE = [{"metric": "rate", "pattern": r"rate (\S+)", "unit": "MB/s", "better": "higher"}]
# It leaves a daemon in a session of its own, which heeds no SIGTERM.
DAEMON = """setsid sh -c 'trap "" TERM; echo $$ > new; mv new daemon; exec sleep 600' &
until [ -e daemon ]; do sleep 0.01; done"""


def script(name, text, **keys):
    return {"name": name, "run": ["sh", "-c", text], **keys}


def site_with(root, *commands, benchmarks=(), devices=gpus(2), **keys):
    site = Site(root, devices)
    suite = {"benchmarks": list(benchmarks), "commands": commands, **keys}
    (root / "suite.yaml").write_text(json.dumps(suite))
    return site


def verdict(site, *runs, status):
    return json.loads(site.shakedown("check", *runs, "--format=json", status=status).stdout)


def not_passed(found):
    subjects = found["devices"] + found["subjects"]
    return {each["device"] or each["node"]: each for each in subjects if each["verdict"] != "pass"}


def daemon_of(site):
    return int((site.root / "daemon").read_text())


def test_each_scope_gives_figures_of_its_subject_and_its_output_is_kept(tmp_path):
    site = site_with(
        tmp_path,
        script("all", "cat nodes | wc -l | sed 's/^/rate /'", scope="cluster", figures=RATE),
        script("gpu", "echo rate 1${CUDA_VISIBLE_DEVICES#GPU-}", scope="device", figures=RATE),
        script("host", "echo rate 5$OMPI_COMM_WORLD_RANK | tee -a nodes", figures=RATE),
        {"name": "echo", "run": ["printf", r"%s\n\033[2J\377", "$HOME; `id` > x"]},
        benchmarks=["latency.shared"],
    )
    site.run(launcher=mpirun(2))
    figures = {
        (row["metric"], row["subject"], row["device"], row["members"]): row["value"]
        for row in site.rows(unit="MB/s")
    }
    assert figures == {
        ("site.gpu.rate", "device", "GPU-0", ""): 10,
        ("site.gpu.rate", "device", "GPU-1", ""): 11,
        ("site.host.rate", "node", "", ""): 5,
        ("site.all.rate", "group", "", "n0"): 1,
    }
    (echo,) = [row for row in site.table("outputs") if row["task"] == "site.echo"]
    with h5py.File(site.out / "nodes/n0.h5") as report:
        kept = bytes(report["output_bytes"][echo["first_byte"]:][:echo["byte_count"]])
    assert kept == b"$HOME; `id` > x\n\x1b[2J\xff"
    shown = site.shakedown("show", "out", "--command-output", "--only=site.echo").stdout
    assert "$HOME; `id` > x\n" in shown and "\x1b" not in shown and "rate" not in shown
    site.shakedown("verify", "out")
    assert not list(site.out.glob("journal/*"))

    (tmp_path / "rules.yaml").write_text("limits: [{metric: site.all.rate, min: 2, unit: MB/s}]")
    (group,) = not_passed(verdict(site, "out", "--rules=rules.yaml", status=1)).values()
    assert group["kind"] == "group"


def test_a_slow_node_fails_beside_its_peers_and_no_gpu_passes_unmeasured(tmp_path):
    text = 'if [ "$SHAKEDOWN_NODE" = n2 ]; then echo rate 50; else echo rate 100; fi'
    site = site_with(tmp_path, script("stream", text, figures=RATE))
    site.run(launcher=on_nodes(5))
    found = verdict(site, "out", status=1)
    assert list(not_passed(found)) == ["n2"] and not found["devices"]
    assert "site.stream.rate" in site.shakedown("compare", "out", "--by=node").stdout
    site.shakedown("report", "out", "-o", "page.html")
    assert "stream: rate" in (tmp_path / "page.html").read_text()


def test_an_exit_status_fails_its_subject_until_the_same_command_passes(tmp_path):
    text = '[ -e mended -o $SHAKEDOWN_DEVICE = GPU-0 ] || { echo "bad fan" >&2; exit 7; }'
    site = site_with(tmp_path, script("fan", text, scope="device"), mode="isolated")
    site.run(status=1)
    ((name, failed),) = not_passed(verdict(site, "out", status=1)).items()
    assert (name, failed["findings"][0]["rule"]) == ("GPU-1", "test_failed")
    assert "exit status 7: bad fan" in failed["findings"][0]["message"]

    (tmp_path / "mended").touch()
    site.run("--resume", status=1)  # it had finished
    (tmp_path / "other.yaml").write_text(
        (tmp_path / "suite.yaml").read_text().replace("mended", "suite.yaml")
    )
    site.shakedown("run", "other.yaml", "-o", "other")
    verdict(site, "out", "other", status=1)
    site.shakedown("run", "suite.yaml", "-o", "again")
    assert not_passed(verdict(site, "out", "again", status=0))["GPU-1"]["verdict"] == "warn"


def test_what_gives_no_figure_is_incomplete_and_leaves_no_child(tmp_path):
    site = site_with(
        tmp_path,
        script("mute", f"{DAEMON}; echo speed 3", figures=RATE),
        script("hung", "echo rate 3; exec sleep 600", figures=RATE, timeout="100ms"),
        {"name": "absent", "run": ["./absent"]},
        script("flood", "echo rate 3; head -c 80000000 /dev/zero; echo end", figures=RATE),
    )
    site.run(status=3)
    assert {row["metric"]: row["status"] for row in site.rows()} == {
        "site.mute": "ok",
        "site.mute.rate": "error",
        "site.hung": "timeout",
        "site.absent": "error",
        "site.flood": "error",
    }
    assert not is_running(daemon_of(site))
    (flood,) = [row for row in site.table("outputs") if row["task"] == "site.flood"]
    assert (flood["printed_bytes"], flood["byte_count"]) == (80000011, 4 << 20)
    verdict(site, "out", status=3)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
def test_a_resume_runs_the_rest_and_only_from_the_named_file(tmp_path, how):
    site = site_with(
        tmp_path,
        script("first", "echo first >> log"),
        script("second", f"echo second >> log; [ -e daemon ] && exit; {DAEMON}; wait"),
        script("last", "echo last >> log", scope="cluster"),
    )
    with site.start() as running:
        wait_for((tmp_path / "daemon").exists)
        assert "site.second" in site.shakedown("status", "out").stdout
        os.kill(running.pid, how)
        running.finish()
    wait_for(lambda: not is_running(daemon_of(site)))

    said = words_of(site.shakedown("run", "--resume", "-o", "out", status=3))
    assert "only where the suite's file is named" in said
    assert (tmp_path / "log").read_text().split() == ["first", "second"]
    site.run("--resume")
    site.run("--resume")
    assert (tmp_path / "log").read_text().split() == ["first", "second", "second", "last"]
    assert not not_passed(verdict(site, "out", status=0))


def test_a_retest_makes_up_for_a_node_but_not_for_the_clusters_command(tmp_path):
    stream = script("stream", "echo rate 1", figures=RATE)
    site = site_with(tmp_path, stream, script("hpl", "true", scope="cluster"))
    site.run("--prepare")  # and the job never got further
    site.shakedown("run", "suite.yaml", "--set=cluster_commands=off", "-o", "again")
    (missing,) = verdict(site, "out", "again", status=3)["missing"]
    assert missing["message"] == "a command for the cluster has not run: hpl"


def test_a_tools_word_on_each_gpu_goes_to_that_gpu(tmp_path):
    text = f"cat '{LOGS}/dcgmi-4.json'; exit 226"
    site = site_with(tmp_path, script("dcgmi", text, parser="dcgmi"))
    site.run(status=1)
    assert set(not_passed(verdict(site, "out", status=1))) == {"GPU-1", "n0"}


def test_a_command_may_print_a_table(tmp_path):
    text = "echo metric,value,unit,better; echo read,7.5,GB/s,higher; echo noise >&2"
    site = site_with(tmp_path, script("disk", text, parser="csv"))
    site.run()
    assert [row["value"] for row in site.rows(metric="site.disk.read", subject="node")] == [7.5]


@pytest.mark.parametrize(
    "name, status",
    [
        ("nccl-tests.log", 0),
        ("nvbandwidth.log", 0),
        ("hpl.log", 0),
        ("gpu-burn.log", 0),
        ("dcgmi-3.json", 0),
        ("dcgmi-4.json", 1),
    ],
)
def test_a_log_is_imported_and_judged_and_never_passes_cut_short(tmp_path, name, status):
    tool = name.partition(".")[0].rstrip("-34")
    whole = (LOGS / name).read_bytes()
    for run, text, expected in ("whole", whole, status), ("cut", whole[: len(whole) * 4 // 5], 3):
        (tmp_path / "log").write_bytes(text)
        shakedown("import", "log", "--format", tool, "--set=node=n1", "-o", run, cwd=tmp_path)
        shakedown("check", tmp_path / run, status=expected)
        assert all(row["metric"].startswith(f"site.{tool}") for row in results(tmp_path / run))
