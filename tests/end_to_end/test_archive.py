"""`runs`, `verify` and `history` on folders of generated runs."""

import csv
import io
import json
import os
import shutil

import h5py
import pytest
from browser import chromium, texts, visit
from programs import TEST_BIN, run, shakedown


def generate(folder, *options):
    lean = "--detail", "lean", "--backends", "cuda"
    run(TEST_BIN / "generate-fleet", folder, *lean, *options)
    return folder


def listed(folder, status=0):
    return json.loads(shakedown("runs", folder, "--format", "json", status=status).stdout)


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    """Its names are in no order of time. The large run has an index, a retest and a verdict."""
    folder = tmp_path_factory.mktemp("shelf")
    mixed = "--nodes", "4:k20x2", "--nodes", "1:v100", "--fault", "missing_node node=1"
    large = generate(folder / "a/=deep, down", *mixed, "--run", 1)
    generate(large / "retest", "--nodes", "1:k20x2", "--run", 2)
    verdict = shakedown("check", large, "--format", "json", status=3).stdout
    (large / "verdict.json").write_text(verdict)
    generate(folder / "z", "--nodes", "1:h100")
    return folder


@pytest.fixture
def moved(shelf, tmp_path):
    return shutil.copytree(shelf, tmp_path / "moved")


def test_runs_lists_what_is_there_oldest_first(moved):
    small, large = listed(moved)
    assert (small["folder"], small["devices"], small["verdict"]) == (str(moved / "z"), 1, None)
    assert large == {
        "folder": str(moved / "a/=deep, down"),
        "run_id": "generated-1-1",
        "started": "2026-02-04T09:00:00Z",
        "cluster": "generated",
        "suite": "full",
        "nodes": 4,
        "devices": 7,
        "models": ["Tesla K20Xm", "Tesla V100-SXM2-16GB"],
        "verdict": "incomplete",
    }
    table = shakedown("runs", ".", "--format", "csv", cwd=moved / "a").stdout
    [row] = csv.DictReader(io.StringIO(table))
    assert list(row) == list(large) and row["folder"] == "./=deep, down"
    _, _, line = shakedown("runs", moved).stdout.splitlines()
    assert line.startswith(large["folder"]) and " 4 of 5 " in line and "(generated)" in line


def test_runs_says_the_same_without_the_index_and_never_believes_a_stale_one(moved):
    before, large = listed(moved), moved / "a/=deep, down"
    index = (large / "contents.json").read_text()
    (large / "contents.json").write_text(index[:20])
    assert listed(moved) == before
    (large / "contents.json").write_text(index)
    (large / "nodes/gpu05.h5").unlink()
    assert listed(moved)[1]["models"] == ["Tesla K20Xm"]


@pytest.mark.parametrize("file", ["run.json", "verdict.json", "nodes/gpu01.h5", "../old.tgz"])
def test_runs_names_what_it_cannot_read_and_lists_the_rest(moved, file):
    (moved / "a/=deep, down" / file).write_text("{")
    done = shakedown("runs", moved, status=3)
    assert file.lstrip("./") in done.stderr and len(done.stdout.splitlines()) == 3


def test_runs_and_verify_refuse_a_folder_without_any(tmp_path):
    assert "no run" in shakedown("runs", tmp_path, status=2).stderr
    shakedown("verify", tmp_path, status=2)


def test_verify_checks_every_run_under_a_folder(moved):
    assert shakedown("verify", moved).stdout.endswith("2 of 2 runs intact\n")
    (moved / "old.tgz").touch()
    assert "old.tgz: packed" in shakedown("verify", moved, status=3).stdout
    (moved / "a/=deep, down/retest/nodes/gpu01.h5").write_text("spoilt")
    text = shakedown("verify", moved, status=1).stdout
    assert "retest/nodes/gpu01.h5: damaged" in text and f"{moved}/z: intact" in text


def test_verify_says_how_little_vouches_for_a_report_outside_its_run(shelf, tmp_path):
    report = shelf / "z/nodes/gpu01.h5"
    assert "only the checksums inside" in shakedown("verify", shutil.copy(report, tmp_path)).stdout
    assert "only the checksums inside" not in shakedown("verify", report).stdout


def test_a_folder_of_loose_reports_is_part_of_the_archive(shelf, tmp_path):
    loose = tmp_path / "from a colleague"
    shutil.copytree(shelf / "a/=deep, down/nodes", loose)
    shutil.copy(shelf / "z/nodes/gpu01.h5", loose / "earlier.h5")
    assert [each["devices"] for each in listed(tmp_path)] == [1, 7]
    assert {each["folder"] for each in history(tmp_path)["runs"]} == {str(loose)}
    for command in "runs", "verify", "history":
        done = shakedown(command, tmp_path)
        assert "missing nodes cannot be seen" in " ".join((done.stdout + done.stderr).split())
    (loose / "gpu03.h5").write_bytes((loose / "gpu03.h5").read_bytes()[:5000])
    assert "gpu03.h5: the report is truncated" in shakedown("verify", loose, status=1).stdout


@pytest.fixture(scope="module")
def eventful(tmp_path_factory):
    """The first GPUs of five nodes drift; the last node's starts last and ends worst. Then there
    is a dip, an ECC fault, a GPU that vanishes, and a driver that costs every GPU 4%."""
    folder = tmp_path_factory.mktemp("eventful")
    losses = [(0, 0, 0, 0, 0), (3, 8, 0, 0, 0), (6, 8, 9, 10, 0), (9, 8, 9, 10, 30)]
    events = [[], ["slow node=0 gpu=1"], ["ecc node=1 gpu=1"], ["missing_gpu node=2 gpu=1"]]
    events[3] += ["other_driver node=0-4"]
    events[3] += [f"slow node=0-4 gpu={gpu} metric=atomic.shared amount=4%" for gpu in (0, 1)]
    for number in range(4):
        slow = [f"slow node={node} amount={loss}%" for node, loss in enumerate(losses[number])]
        faults = [word for fault in slow + events[number] for word in ("--fault", fault)]
        generate(folder / f"job{number}", "--nodes", "5:v100x2", "--run", number, *faults)
    return folder


def history(folder, *options):
    return json.loads(shakedown("history", folder, "--format", "json", *options).stdout)


def test_history_gives_each_drift_the_run_in_which_it_began(eventful):
    found = history(eventful)
    folders = {each["run_id"]: each["folder"] for each in found["runs"]}
    began = [folders[device["began"]] for device in found["devices"] if device["drifted"]]
    assert began == [str(eventful / f"job{number}") for number in (1, 1, 2, 2, 3)]

    table = shakedown("history", eventful, "--format", "csv", "--device", "gpu05").stdout
    rows = [row for row in csv.DictReader(io.StringIO(table)) if row["event"] == "drift_began"]
    assert {row["folder"] for row in rows} == {str(eventful / "job3")}


HAPPENINGS = [
    "dip in memory.bandwidth, recovered on 2026-03-06",
    "ecc_uncorrected +2",
    "vanished, last seen on 2026-03-06",
    "it came with driver 535.183.01 -> 550.54.15",
]


def test_history_shows_faults_vanished_gpus_dips_and_shifts(eventful):
    text = " ".join(shakedown("history", eventful).stdout.split())
    assert [each for each in HAPPENINGS if each not in text] == []
    [shift] = history(eventful)["shifts"]
    assert (shift["devices"], shift["figures"][0]["metric"]) == (9, "atomic.shared")
    assert shift["figures"][0]["worse_by"] == pytest.approx(0.04, abs=0.005)


def test_history_takes_only_and_rules(eventful, tmp_path):
    devices = history(eventful, "--only", "atomic.shared")["devices"]
    assert {each["metric"] for device in devices for each in device["figures"]} == {"atomic.shared"}
    assert "`atomik`" in shakedown("history", eventful, "--only", "atomik", status=2).stderr
    (tmp_path / "rules.yaml").write_text("tolerance: {device: 25%}")
    devices = history(eventful, "--rules", tmp_path / "rules.yaml")["devices"]
    assert sum(device["drifted"] for device in devices) == 1
    (tmp_path / "rules.yaml").write_text("tolerance: {metrics: {atomik: 2%}}")
    refused = shakedown("history", eventful, "--rules", tmp_path / "rules.yaml", status=2)
    assert "`atomik` names no metric" in refused.stderr


@pytest.mark.parametrize("fault", ["cut_uplink:leaf2:rail0", "slow_uplink:leaf2:rail0:40%"])
def test_history_gives_the_run_in_which_an_uplink_was_at_fault(tmp_path, fault):
    for number, faults in enumerate(([], ["--fault", fault], [])):
        # The last run finds the nodes cabled anew.
        options = ["--nodes", 16, "--leaf-size", 8 if number == 2 else 4, "--run", number, *faults]
        run(TEST_BIN / "generate-fabric", tmp_path / f"job{number}", *options)
    found = history(tmp_path)
    assert [(each["run_id"], each["switch"], each["port"]) for each in found["uplinks"]] == [
        (found["runs"][1]["run_id"], "leaf2", "rail0")
    ]
    text = shakedown("history", tmp_path).stdout
    assert "32 ports in 3 runs" in text and "leaf2's uplink on rail0" in text
    rows = csv.DictReader(io.StringIO(shakedown("history", tmp_path, "--format", "csv").stdout))
    assert [(row["device"], row["folder"]) for row in rows if row["fault"]] == [
        ("leaf2 rail0", str(tmp_path / "job1"))
    ]


def test_history_gives_the_run_in_which_a_node_gave_no_report(tmp_path):
    for number, faults in enumerate(([], ["--fault", "missing_node node=1"], [])):
        generate(tmp_path / f"job{number}", "--nodes", "2:v100", "--run", number, *faults)
    found = history(tmp_path)
    assert found["unreported"] == [{"run_id": found["runs"][1]["run_id"], "node": "gpu02"}]
    assert "job1\n    - gpu02: gave no report" in shakedown("history", tmp_path).stdout
    for device, count in zip(found["devices"], (0, 1)):
        assert len(history(tmp_path, "--device", device["device"])["unreported"]) == count
    (tmp_path / "job2/nodes/gpu01.h5").write_bytes(b"")
    assert shakedown("history", tmp_path, status=3).stdout.count("gave no report") == 1


def test_history_misses_no_node_that_only_received(tmp_path):
    run(TEST_BIN / "generate-fabric", tmp_path / "run")
    (tmp_path / "inbox").mkdir()
    shutil.copy(tmp_path / "run/nodes/n1.h5", tmp_path / "inbox")
    assert history(tmp_path / "inbox")["unreported"] == []


@pytest.mark.parametrize("indexed_again", [False, True])
def test_history_names_a_changed_sample_though_size_and_date_are_kept(tmp_path, indexed_again):
    folder = tmp_path / "run"
    run(TEST_BIN / "generate-fleet", folder, "--nodes", "2:k20")
    assert json.loads((folder / "contents.json").read_text())["verified"]
    report = folder / "nodes/gpu02.h5"
    before = report.stat()
    with h5py.File(report) as file:
        place = file["samples"].id.get_chunk_info(0).byte_offset + 100
    with report.open("r+b") as file:
        file.seek(place)
        file.write(b"flipped")
    os.utime(report, ns=(before.st_atime_ns, before.st_mtime_ns))
    if indexed_again:
        shakedown("collect", folder, status=None)
    assert "gpu02.h5: damaged" in shakedown("history", tmp_path, status=3).stderr


def test_a_pipe_among_the_reports_is_named(moved):
    report = next(moved.rglob("*.h5"))
    report.unlink()
    os.mkfifo(report)
    assert "not a plain file" in shakedown("history", moved, status=3).stderr


def test_history_says_what_an_xid_means(tmp_path):
    generate(tmp_path / "run", "--nodes", "1:k20", "--detail", "lean", "--fault", "xid")
    assert "NVIDIA's advice" in " ".join(shakedown("history", tmp_path).stdout.split())


def test_history_only_reaches_figures_that_are_no_headlines(tmp_path):
    for number in 0, 1:
        slow = f"slow metric=launch.depth amount={30 * number}%"
        options = "--nodes", "1:k20", "--detail", "summaries", "--run", number, "--fault", slow
        generate(tmp_path / str(number), *options)
    assert not history(tmp_path)["devices"][0]["drifted"]
    assert history(tmp_path, "--only", "launch.depth")["devices"][0]["drifted"]


def test_the_page_tells_the_same_and_draws_the_worst(eventful, tmp_path):
    page, rules = tmp_path / "page.html", tmp_path / "rules.yaml"
    shakedown("report", *eventful.iterdir(), "-o", page)
    with chromium() as tab:
        visit(tab, page)
        legend = [label.split()[0] for label in texts(tab, "#drift .legend li")]
        assert legend[:2] == ["median", "gpu05"]
        worst = texts(tab, "#drift tbody tr")[0]
        assert worst.startswith("gpu05") and str(eventful / "job3") in worst
        [section] = texts(tab, "#drift")
        assert [each for each in HAPPENINGS if each not in section] == []

        rules.write_text("tolerance: {device: 3%}")
        shakedown("report", *eventful.iterdir(), "-o", page, "--only", "atomic", "--rules", rules)
        visit(tab, page)
        [section] = texts(tab, "#drift")
        assert "drift in atomic.shared began" in section and "memory.bandwidth" not in section
