"""Runs of several sites, and folders of loose reports."""

import csv
import json
import shutil

import pytest
from programs import TEST_BIN, run, shakedown


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "ours"
    run(TEST_BIN / "generate-fleet", folder, "--nodes", "3:v100x2", "--detail", "lean")
    return folder


@pytest.fixture
def inbox(ours, tmp_path):
    return shutil.copytree(ours / "nodes", tmp_path / "inbox")


def test_every_reading_command_takes_a_folder_of_reports(inbox, tmp_path):
    page = tmp_path / "page.html"
    for command in (["show"], ["check"], ["export"], ["compare", "--by", "node"], ["status"]):
        done = shakedown(*command, inbox)
        assert any(s in done.stdout for s in ("gpu03", "gpu[01-03]", "3 nodes", "3 of 3 done"))
        assert "missing nodes cannot be seen" in " ".join((done.stdout + done.stderr).split())
    shakedown("report", inbox, "-o", page)
    assert "missing nodes cannot be seen" in page.read_text()
    done = shakedown("baseline", inbox, "-o", tmp_path / "baseline.yaml")
    assert "missing nodes cannot be seen" in " ".join(done.stderr.split())


def test_baseline_names_a_report_that_it_could_not_use(ours, tmp_path):
    damaged = shutil.copytree(ours, tmp_path / "run")
    (damaged / "nodes/gpu02.h5").write_bytes(b"")
    assert "nodes/gpu02.h5" in shakedown("baseline", damaged, "-o", tmp_path / "b.yaml").stderr


def test_reports_of_several_runs_are_no_retests(inbox, tmp_path):
    other = tmp_path / "other"
    run(TEST_BIN / "generate-fleet", other, "--prefix", "n", "--seed", 2, "--detail", "lean")
    shutil.copytree(other / "nodes", inbox, dirs_exist_ok=True)
    text = shakedown("show", inbox, "--only", "latency.shared").stdout
    assert text.count("Run generated") == 2 and "retest" not in text.lower()
    shutil.copy(inbox / "gpu01.h5", inbox / "copy.h5")
    text = shakedown("status", inbox).stdout
    assert text.count("Run generated") == 2 and "3 of 3 done" in text


@pytest.mark.parametrize("command", ["verify", "runs", "history", "show"])
def test_a_file_that_is_no_run_is_named_for_what_it_is(tmp_path, command):
    (tmp_path / "run.tar.gz").write_text("packed")
    assert "unpack it first" in shakedown(command, tmp_path / "run.tar.gz", status=2).stderr


def test_a_damaged_one_among_them_is_no_pass(inbox):
    (inbox / "gpu01.h5").write_bytes(b"cut off")
    assert "gpu01.h5" in shakedown("check", inbox, status=3).stdout


def test_beside_checksums_they_are_a_run_that_lost_its_manifest(ours, inbox):
    shutil.copy(ours / "SHA256SUMS", inbox)
    assert "run.json" in shakedown("check", inbox, status=3).stdout


def test_a_group_takes_runs_folders_of_reports_and_reports(ours, inbox):
    (inbox / "gpu03.h5").rename(inbox.parent / "late.h5")
    groups = [f"theirs={inbox}", f"ours={ours}", f"theirs={inbox.parent / 'late.h5'}"]
    options = [word for group in groups for word in ("--group", group)]
    answer = json.loads(shakedown("compare", *options, "--format", "json").stdout)
    found = [(group["name"], group["devices"]) for group in answer["sections"][0]["groups"]]
    assert found == [("theirs", 6), ("ours", 6)]

    options += ["--by", "backend", "--only", "memory", "--format", "csv"]
    rows = csv.DictReader(shakedown("compare", *options).stdout.splitlines())
    names = list(dict.fromkeys(row["group"] for row in rows))
    assert names == ["theirs: cuda", "theirs: opencl", "ours: cuda", "ours: opencl"]


@pytest.mark.parametrize(
    "options, said",
    [
        (["--group", "theirs"], "NAME=PATH"),
        (["--by", "rack"], "model, node, host"),
        (["--by", "node", "--backend", "hip"], "cuda and opencl"),
    ],
)
def test_a_question_without_an_answer_is_refused(ours, options, said):
    assert said in shakedown("compare", ours, *options, status=2).stderr
