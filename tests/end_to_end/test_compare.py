"""`list`, `show`, `compare` and `history`, on generated runs."""

import csv
import io
import json
import os
import pty
import shutil
import subprocess

import pytest
from programs import BIN, TEST_BIN, results, run, shakedown


def generate(folder, *options):
    run(TEST_BIN / "generate-fleet", folder, "--detail", "lean", *options)
    return folder


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def is_read(row):
    figure = row["metric"], row["params"], row["backend"]
    return figure == ("memory.bandwidth", "op=read", "cuda")


def words_of(done):
    assert max(map(len, done.stdout.splitlines())) <= 100
    assert "\x1b" not in done.stdout
    return " ".join(done.stdout.split())


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "mixed"
    return generate(folder, "--nodes", "1:k20x3,v100", "--detail", "full")


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """One GPU loses 4% a run, and in the last run all GPUs have moved to the other node."""
    folder = tmp_path_factory.mktemp("archive")
    for number in range(4):
        moved = number // 3
        fault = f"slow node={1 - moved} gpu=1 amount={4 * number}%"
        options = ["--nodes", "2:v100x2", "--run", number, "--shift", moved, "--fault", fault]
        generate(folder / "2026" / f"job{9 - number}", *options)
    return folder


def test_list_gives_benchmarks_defaults_and_metrics_without_a_driver(tmp_path):
    text = words_of(shakedown("list", env={"OCL_ICD_VENDORS": tmp_path}))
    assert "args: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]" in text
    assert "latency.shared.cycles (cycles, lower is better)" in text


def test_many_groups_keep_each_figure_beside_its_ratio(tmp_path):
    text = shakedown("compare", generate(tmp_path / "run", "--nodes", "4:v100"), "--by", "node")
    headings = [line.split()[2:] for line in text.stdout.splitlines() if line.startswith("through")]
    assert headings == [
        "gpu01 gpu02 vs gpu01 gpu03 vs gpu01".split(),
        "gpu01 gpu04 vs gpu01".split(),
    ]


def test_show_names_every_device(mixed):
    text = words_of(shakedown("show", mixed))
    devices = {row["device"] for row in results(mixed)}
    assert len(devices) == 4 and all(device in text for device in devices)
    assert "latency.global" not in text


def test_show_only_gives_a_curve_in_order_of_size(mixed):
    text = words_of(shakedown("show", mixed / "nodes/gpu01.h5", "--only", "latency.global"))
    assert "median precision n mean p99 max" in text and "timer counter" in text
    assert text.index("bytes=1KiB") < text.index("bytes=1GiB")
    assert "launch.roundtrip" not in text


@pytest.mark.parametrize("command", [["show"], ["compare", "--by", "model"]])
def test_a_pattern_that_selects_nothing_is_refused(mixed, command):
    done = shakedown(*command, mixed, "--only", "latancy", status=2)
    assert "`latancy`" in done.stderr and "latency" in done.stderr and not done.stdout


@pytest.mark.parametrize("command", [["show"], ["compare", "--by", "node"]])
@pytest.mark.parametrize(
    "fault, status, said",
    [
        ("wrong_answer node=1", 1, "wrong_answer gpu02 GPU-"),
        ("timeout node=1", 3, "timeout gpu02 GPU-"),
        ("missing_gpu node=1", 3, "gpu02: only 1 of 2"),
        ("missing_node node=1", 3, "missing gpu02"),
    ],
)
def test_what_a_run_lacks_is_named_and_sets_the_status(tmp_path, command, fault, status, said):
    folder = generate(tmp_path / "run", "--nodes", "2:h100x2", "--fault", fault)
    assert said in words_of(shakedown(*command, folder, status=status))


@pytest.mark.parametrize("declines", [{}, {"NO_COLOR": "1"}, {"OMPI_COMM_WORLD_SIZE": "1"}])
def test_a_terminal_gets_colour_unless_it_declines(mixed, declines):
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **declines}
    with subprocess.Popen([BIN / "shakedown", "show", mixed], stdout=theirs, env=env):
        os.close(theirs)
        text = b""
        while b"Complete" not in text:
            text += os.read(ours, 65536)
    os.close(ours)
    assert (b"\x1b[" in text) == (not declines)


def test_compare_by_model_agrees_with_the_exported_figures(mixed):
    *k20s, v100 = sorted(float(row["value"]) for row in results(mixed) if is_read(row))
    rows = rows_of(shakedown("compare", mixed, "--by", "model", "--format", "csv").stdout)
    old, new = filter(is_read, rows)
    assert (old["group"], old["devices"], float(old["median"])) == ("Tesla K20Xm", "3", k20s[1])
    assert float(new["ratio"]) == pytest.approx(v100 / k20s[1]) and new["outcome"] == "better"
    headlines = [row["headline"] for row in rows]
    assert headlines == sorted(headlines, reverse=True) and "no" in headlines


def test_compare_takes_two_node_files(tmp_path):
    nodes = generate(tmp_path / "run", "--nodes", "1:k20", "--nodes", "1:v100") / "nodes"
    files = nodes / "gpu01.h5", nodes / "gpu02.h5"
    text = words_of(shakedown("compare", *files, "--all"))
    assert "x better" in text and "driver 470.256.02 535.183.01" in text

    (section,) = json.loads(shakedown("compare", *files, "--format", "json").stdout)["sections"]
    l1 = next(row for row in section["rows"] if row["params"] == "level=l1")
    assert l1["values"][0] == {
        "group": str(files[0]),
        "outcome": "absent",
        "devices": 0,
        "status": "unsupported",
    }
    markdown = shakedown("compare", *files, "--format", "markdown").stdout
    assert "| level=l2 | " in markdown and "\n### Headline" in markdown


def test_compare_needs_two_runs_or_a_grouping(mixed, tmp_path):
    assert "--by" in shakedown("compare", mixed, status=2).stderr
    assert "nowhere" in shakedown("compare", mixed, tmp_path / "nowhere", status=2).stderr


def test_history_follows_the_one_gpu_that_drifts(archive):
    devices = json.loads(shakedown("history", archive, "--format", "json").stdout)["devices"]
    (drifted,) = [device for device in devices if device["drifted"]]
    assert len(devices) == 4
    assert [each["node"] for each in drifted["runs"]] == ["gpu02", "gpu02", "gpu02", "gpu01"]
    assert "memory.bandwidth" in words_of(shakedown("history", archive))

    only = "--device", drifted["device"][:12], "--format", "csv"
    rows = rows_of(shakedown("history", archive, *only).stdout)
    changes = [row["change"] for row in rows if is_read(row)]
    assert list(map(float, changes)) == pytest.approx([0, -0.04, -0.08, -0.12], abs=0.01)


def test_history_reads_on_past_a_damaged_report(archive, tmp_path):
    copy = shutil.copytree(archive, tmp_path / "copy")
    (copy / "2026/job8/nodes/gpu01.h5").write_bytes(b"not a report")
    done = shakedown("history", copy, status=3)
    assert "job8/nodes/gpu01.h5" in done.stderr and "4 devices in 4 runs" in done.stdout


@pytest.mark.parametrize("lost", ["nodes/gpu01.h5", "run.json", "SHA256SUMS"])
def test_history_names_a_lost_file_and_reads_the_rest(archive, tmp_path, lost):
    copy = shutil.copytree(archive, tmp_path / "copy")
    (copy / "2026/job8" / lost).unlink()
    done = shakedown("history", copy, status=3)
    assert f"job8/{lost}: missing" in done.stderr and "4 devices in 4 runs" in done.stdout


def test_history_names_a_run_that_is_packed_or_cannot_be_entered(archive, tmp_path):
    copy = shutil.copytree(archive, tmp_path / "copy")
    job = copy / "2026/job8"
    shutil.make_archive(job, "gztar", job)
    shakedown("history", copy)
    shutil.rmtree(job)
    done = shakedown("history", copy, status=3)
    assert "job8.tar.gz: packed" in done.stderr and "in 3 runs" in done.stdout

    job.mkdir(mode=0)
    rights = "--bounding-set=-dac_override,-dac_read_search"
    as_anyone = ["setpriv", rights] if os.geteuid() == 0 else []
    if run(*as_anyone, "test", "!", "-r", job, status=None).returncode != 0:
        pytest.skip("root cannot give up its right to read anything")
    done = run(*as_anyone, BIN / "shakedown", "history", copy, status=3)
    assert "job8: cannot be read" in done.stderr and "in 3 runs" in done.stdout


def test_history_refuses_a_folder_without_runs(tmp_path):
    assert "no run" in shakedown("history", tmp_path, status=2).stderr
