"""`check` and `baseline`, on generated runs and on imported tables."""

import csv
import io
import json
import os
import shlex
import shutil
import xml.etree.ElementTree as xml

import pytest
from programs import BIN, SOURCE, TEST_BIN, need_program, run, shakedown


def generate(folder, *faults, nodes="3:h100x4", number=0, detail="lean"):
    options = [word for fault in faults for word in ("--fault", fault)]
    options += ["--nodes", nodes, "--run", number, "--detail", detail, "--spread", "0.3%"]
    run(TEST_BIN / "generate-fleet", folder, *options)
    return folder


def imported(folder, rows):
    """A run from rows of node, device, metric and value."""
    table = folder.with_suffix(".csv")
    table.write_text("node,device,metric,value\n" + "".join(f"{row}\n" for row in rows))
    constants = ("--set", "model=V100", "--set", "better=higher")
    shakedown("import", table, "-o", folder, *constants, status=None)
    return folder


def verdict(*arguments, status):
    return json.loads(shakedown("check", *arguments, "--format", "json", status=status).stdout)


def graded(document, grade):
    return [device for device in document["devices"] if device["verdict"] == grade]


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("check") / "healthy")


def test_a_healthy_run_passes_and_says_that_it_is_generated(healthy):
    document = verdict(healthy, status=0)
    assert (document["verdict"], document["missing"], document["exclude"]) == ("pass", [], "")
    assert len(graded(document, "pass")) == 12
    assert document["runs"][0]["origin"] == "generated"
    assert "Generated data" in shakedown("check", healthy).stdout
    assert shakedown("check", healthy, "--format", "suspects").stdout == "\n"


def test_every_format_tells_the_same_verdict(tmp_path):
    sick = generate(tmp_path / "run", "slow node=0", "xid node=1", "missing_node node=2")
    document = verdict(sick, status=1)
    assert (document["verdict"], document["exclude"]) == ("fail", "gpu[01-03]")
    assert [gap["node"] for gap in document["missing"]] == ["gpu03"]
    slow, xid = (device["findings"][0] for device in graded(document, "fail"))
    assert (slow["level"], slow["against"], slow["metric"]) == ("fail", "peers", "memory.bandwidth")
    assert slow["value"] == pytest.approx(0.8 * slow["reference"], rel=0.03)
    assert xid["against"] == "health" and "79" in xid["message"] and xid["cause"]

    def output(name):
        return shakedown("check", sick, "--format", name, status=1).stdout

    assert output("suspects") == "gpu01\n"
    assert output("line").startswith("FAIL") and output("line").count("\n") == 1
    suites = xml.fromstring(output("junit"))
    assert [suites.get(name) for name in ("tests", "failures", "errors")] == ["9", "2", "1"]
    assert len(suites.findall("testsuite/testcase/failure")) == 2
    # Jenkins' junit-10.xsd refuses a document with any other attribute.
    assert {(element.tag, *element.attrib) for element in suites.iter()} == {
        ("testsuites", "name", "tests", "failures", "errors"),
        ("testsuite", "name", "tests", "failures", "errors", "skipped"),
        ("testcase", "classname", "name"),
        ("failure", "message"),
        ("error", "message"),
        ("system-out",),
    }


def test_the_vendors_list_has_a_row_for_each_failed_part(healthy, tmp_path):
    def rows(folder, status):
        text = shakedown("check", folder, "--format", "csv", status=status).stdout
        assert text.startswith("node,device,model,serial,pci_address,port,switch,cause,evidence\n")
        return list(csv.DictReader(io.StringIO(text)))

    assert rows(healthy, 0) == []
    sick = generate(tmp_path / "run", "narrow_link node=0", "xid node=1", "missing_node node=2")
    narrow, xid = rows(sick, 1)
    failed = graded(verdict(sick, status=1), "fail")
    assert [narrow["device"], xid["device"]] == [device["device"] for device in failed]
    assert narrow["node"] == "gpu01" and narrow["serial"] and narrow["pci_address"]
    assert "PCIe" in narrow["cause"] and "x4" in narrow["evidence"] and "79" in xid["evidence"]

    figures = [f"n{i},{i},rate,100" for i in range(8)] + ["=1+1,9,rate,50"]
    [typed] = rows(imported(tmp_path / "typed", figures), 1)
    assert typed["node"] == "'=1+1"


def feed(folder, status):
    text = shakedown("check", folder, "--format", "prometheus", status=status).stdout
    run(need_program("promtool"), "check", "metrics", input=text)
    samples = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    assert len(dict(samples)) == len(samples)
    return {series: float(value) for series, value in samples}


def test_the_feed_is_small_and_keeps_its_series_from_run_to_run(tmp_path):
    first = feed(generate(tmp_path / "first", nodes="64:h100x8"), 0)
    second = feed(generate(tmp_path / "second", "slow node=0", nodes="64:h100x8", number=1), 1)
    assert first.keys() == second.keys() and len(first) < 10_000
    failed = [series for series, value in second.items() if "verdict" in series and value == 3]
    assert failed[0] == 'shakedown_verdict{kind="cluster"}' and 'node="gpu01"' in failed[1]
    assert len(failed) == 2
    worst = second[failed[1].replace("verdict", "worst_shortfall_ratio")]
    assert worst == pytest.approx(0.2, abs=0.02)


def test_the_feed_tells_of_a_node_without_a_report(tmp_path):
    series = feed(generate(tmp_path / "run", "missing_node node=2"), 3)
    assert series['shakedown_verdict{kind="node",node="gpu03"}'] == 2
    assert series['shakedown_missing_gpus{kind="node",node="gpu03"}'] == 4


def test_the_order_of_the_files_does_not_show(tmp_path):
    reports = sorted((generate(tmp_path / "run", "slow node=1") / "nodes").iterdir())
    for name in ("text", "json"):
        forwards = shakedown("check", *reports, "--format", name, status=1)
        backwards = shakedown("check", *reports[::-1], reports[0], "--format", name, status=1)
        assert forwards.stdout == backwards.stdout


@pytest.mark.parametrize("content", [b"", b"not a report"])
def test_an_unreadable_report_never_passes(healthy, tmp_path, content):
    damaged = shutil.copytree(healthy, tmp_path / "run")
    report = damaged / "nodes" / "gpu02.h5"
    report.unlink()
    report.write_bytes(content)
    document = verdict(damaged, status=3)
    assert document["exclude"] == "gpu02"
    assert ["gpu02.h5" in gap["message"] for gap in document["missing"]] == [True]
    assert "gpu02.h5" in shakedown("check", report, status=2).stderr


def test_a_retest_counts_inside_the_run_or_beside_it(tmp_path):
    first = generate(tmp_path / "first", "slow node=0", "wrong_answer node=1")
    second = generate(tmp_path / "second", number=1)
    beside = verdict(second, first, status=1)
    assert beside["exclude"] == "gpu02"
    cleared = beside["devices"][0]["cleared"][0]
    assert cleared["earlier"] == pytest.approx(0.8 * cleared["value"], rel=0.03)

    second.rename(first / "retest")
    assert verdict(first, status=1) == beside
    assert verdict(first, first / "retest", status=1) == beside


def test_a_report_in_its_run_brings_its_own_retest(tmp_path):
    first = generate(tmp_path / "run")
    generate(first / "retest", "wrong_answer node=1", number=1)
    reports = sorted(first.glob("nodes/*.h5"))
    assert verdict(*reports, status=1) == verdict(first, status=1)
    shakedown("check", reports[0])
    shakedown("show", "gpu02.h5", cwd=first / "nodes", status=1)


def test_a_changed_manifest_is_named_by_every_command(healthy, tmp_path):
    damaged = shutil.copytree(healthy, tmp_path / "run")
    manifest = json.loads((damaged / "run.json").read_text())
    manifest["nodes"][2] = manifest["nodes"][1]
    (damaged / "run.json").write_text(json.dumps(manifest))
    for command in ("check", "show", "collect", "history"):
        done = shakedown(command, damaged, status=3)
        assert "run.json: damaged" in " ".join((done.stdout + done.stderr).split())
    assert verdict(damaged, status=3)["exclude"] == ""


def test_a_later_run_makes_up_for_a_damaged_report_only_once_it_is_moved_away(healthy, tmp_path):
    damaged = shutil.copytree(healthy, tmp_path / "run")
    later = generate(tmp_path / "later", number=1)
    with open(damaged / "nodes/gpu02.h5", "ab") as report:
        report.write(b"still readable")
    assert verdict(damaged, later, status=3)["exclude"] == "gpu02"
    (damaged / "nodes/gpu02.h5").rename(tmp_path / "aside.h5")
    assert "gpu02.h5: missing" in verdict(damaged, status=3)["missing"][0]["message"]
    verdict(damaged, later, status=0)


def test_a_falling_load_is_found_in_the_samples(tmp_path):
    hot = generate(tmp_path / "run", "hot", nodes="1:h100x4", detail="full")
    (device,) = graded(verdict(hot, status=1), "fail")
    assert any("falls by" in finding["message"] for finding in device["findings"])
    assert shakedown("check", hot, status=1).stdout.count("    cause  ") == 1


def test_a_baseline_catches_a_fleet_that_is_slow_throughout(healthy, tmp_path):
    baseline = tmp_path / "baseline.yaml"
    shakedown("baseline", healthy, "-o", baseline, "--per-gpu")
    assert verdict(healthy, status=0)["devices"][0]["device"] in baseline.read_text()
    shakedown("check", healthy, "--baseline", baseline)
    faults = (f"slow node=0-2 gpu={gpu} amount=8%" for gpu in range(4))
    slow = generate(tmp_path / "slow", *faults)
    shakedown("check", slow)
    failed = graded(verdict(slow, "--baseline", baseline, status=1), "fail")
    assert [device["findings"][0]["against"] for device in failed] == ["baseline"] * 12


def test_a_real_h100_of_the_first_release_is_held_to_its_own_hardware(tmp_path):
    stored = SOURCE / "tests/verdict/h100"
    document = verdict(stored, status=0)
    assert len(graded(document, "pass")) == 1
    (read,) = [each for each in document["hardware"] if each["params"] == "op=read"]
    assert (read["limit"], read["share"]) == pytest.approx((3352.32, 0.9545), rel=1e-3)
    page = tmp_path / "page.html"
    shakedown("report", stored, "-o", page)
    printed = [shakedown(command, stored).stdout for command in ("show", "check")]
    for text in *printed, page.read_text():
        assert "3,352 GB/s" in text and "95%" in text


def test_a_tolerance_for_an_unknown_metric_is_refused(healthy, tmp_path):
    rules = tmp_path / "rules.yaml"
    rules.write_text("tolerance:\n  metrics: {peer: 3%, memory.bandwith: 2%}\n")
    refusal = " ".join(shakedown("check", healthy, "--rules", rules, status=2).stderr.split())
    assert "rules.yaml:2: `memory.bandwith`" in refusal and "`memory.bandwidth`" in refusal


def test_no_baseline_is_made_from_sick_devices(tmp_path):
    sick = generate(tmp_path / "run", "ecc", nodes="1:h100x1")
    refusal = shakedown("baseline", sick, "-o", tmp_path / "baseline.yaml", status=2)
    assert "no healthy device" in refusal.stderr
    assert not (tmp_path / "baseline.yaml").exists()


def test_a_baseline_replaces_a_baseline_and_nothing_else(healthy, tmp_path):
    first, *others = sorted(shutil.copytree(healthy, tmp_path / "run").glob("nodes/*.h5"))
    assert "not replaced" in shakedown("baseline", "-o", first, *others, status=2).stderr
    shakedown("verify", tmp_path / "run")
    rules = shutil.copy(SOURCE / "jobs/acceptance.yaml", tmp_path)
    shakedown("baseline", healthy, "-o", rules, status=2)
    for _ in range(2):
        shakedown("baseline", healthy, "-o", tmp_path / "reference")


def test_a_baseline_that_is_read_only_or_has_other_models_is_kept(healthy, tmp_path):
    file = tmp_path / "baseline.yaml"
    shakedown("baseline", generate(tmp_path / "old", nodes="1:v100x1"), "-o", file)
    before = file.read_text()
    assert "V100" in shakedown("baseline", healthy, "-o", file, status=2).stderr
    file.chmod(0o444)
    assert "read-only" in shakedown("baseline", tmp_path / "old", "-o", file, status=2).stderr
    assert file.read_text() == before


def test_the_shipped_rules_are_the_defaults(healthy):
    shipped = SOURCE / "jobs" / "acceptance.yaml"
    assert verdict(healthy, "--rules", shipped, status=0) == verdict(healthy, status=0)


def test_a_limit_reaches_a_row_that_is_not_judged(tmp_path):
    node = generate(tmp_path / "run", nodes="1:h100x1", detail="summaries")
    rules = tmp_path / "rules.yaml"
    rules.write_text("limits:\n  - {metric: launch.queued, params: args=7, max: 0.001}\n")
    (device,) = verdict(node, "--rules", rules, status=1)["devices"]
    assert {finding["against"] for finding in device["findings"]} == {"limit"}
    rules.write_text("tolerence: 5%\n")
    assert "rules.yaml:1" in shakedown("check", node, "--rules", rules, status=2).stderr


def test_an_imported_table_is_judged_and_an_empty_value_is_missing(tmp_path):
    values = [6700, 19150, 19240, 19260, 19190, 19100, 19270, 19190, ""]
    table = imported(tmp_path / "run", [f"n{i},0,dgemm,{value}" for i, value in enumerate(values)])
    document = verdict(table, status=1)
    grades = [device["verdict"] for device in document["devices"]]
    assert grades == ["fail"] + ["pass"] * 7 + ["incomplete"]
    assert document["exclude"] == "n[0,8]"
    assert "Imported data" in shakedown("check", table, status=1).stdout


SITE_SUITE = """
mode: isolated
every_backend: false
precision: 1%
benchmarks: {launch.queued: {args: [0, 5]}, transfer.bandwidth: {bytes: 1MiB}}
"""


@pytest.mark.parametrize(
    "words, sets",
    [
        ("full --backend opencl", 0),
        ("quick --set mode=isolated --set launch.queued.args=0,10 --expect-gpus 2", 2),
        ("quick --set 'load.sustained={time: 1s}' --device-type cpu", 2),
        ("soak --set duration=12h --only memory.*", 1),
        ("full --set load.burn=off", 1),
        ("site.yaml --set timeout=10s", 7),
    ],
)
def test_the_printed_retest_plans_the_same_run(tmp_path, words, sets):
    (tmp_path / "site.yaml").write_text(SITE_SUITE)
    shakedown("run", *shlex.split(words), "--prepare", "-o", "first", cwd=tmp_path)
    (tmp_path / "site.yaml").unlink()
    # As installed, and away from the checkout.
    (tmp_path / "bin").mkdir()
    program = shutil.copy(BIN / "shakedown", tmp_path / "bin")
    shutil.copytree(SOURCE / "jobs", tmp_path / "share/shakedown/jobs")
    command = run(program, "check", "first", status=3, cwd=tmp_path).stdout.splitlines()[-1]
    assert command.count("--set") == sets, command

    # Stands in for the job, up to the point at which it has written its plan.
    sbatch = f"""sbatch() {{
        while [[ $1 == --* ]]; do shift; done
        [[ -f $1 ]] || return 1
        [[ $1 == */soak.slurm ]] && suite=soak || suite=full
        '{BIN}/shakedown' run "${{SHAKEDOWN_SUITE:-$suite}}" "${{@:2}}" --prepare -o second
    }}"""
    run("bash", "-c", f"{sbatch}\n{command}", cwd=tmp_path)
    first, second = (
        json.loads((tmp_path / name / "run.json").read_text()) for name in ("first", "second")
    )
    assert second["options"] == first["options"]
    assert {**second["suite"], "name": ""} == {**first["suite"], "name": ""}


def test_a_narrowed_suite_never_reads_as_the_whole(tmp_path):
    changes = "--only latency.shared --set repeats=1"
    shakedown("run", "full", *changes.split(), "--prepare", "-o", tmp_path / "run")
    document = verdict(tmp_path / "run", status=3)
    assert document["runs"][0]["suite_changes"] == changes
    assert "a run measured only part of its suite: latency.shared" in document["notes"]
    text = shakedown("check", tmp_path / "run", status=3).stdout
    assert f"suite full with {changes}" in " ".join(text.split())


def test_commands_are_printed_and_never_run_and_names_stay_text(tmp_path):
    metric = "it's $(echo) <b>&"
    table = imported(tmp_path / "run", [f"n{i},0,{metric},{100 if i else 10}" for i in range(5)])
    calls = tmp_path / "calls"
    scontrol = tmp_path / "scontrol"
    scontrol.write_text(f"#!/bin/sh\nprintf '%s\\n' \"$@\" >> '{calls}'\n")
    scontrol.chmod(0o755)
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}

    text = shakedown("check", table, status=1, env=path).stdout
    assert not calls.exists()
    (command,) = [line for line in text.splitlines() if line.startswith("  scontrol")]
    run("sh", "-c", command, env=path)
    reason = f"Reason=shakedown: {metric} worse than its peers"
    assert calls.read_text().splitlines() == ["update", "NodeName=n0", "State=DRAIN", reason]

    junit = xml.fromstring(shakedown("check", table, "--format", "junit", status=1).stdout)
    assert metric in junit.find("testsuite/testcase/failure").text
