"""Repairs, retests and `signoff`, on generated runs."""

import hashlib
import json
import os
import shutil

import pytest
from browser import printed_pages, texts, visit
from programs import SOURCE, TEST_BIN, run, shakedown

CONTRACT = """
tolerance: 6%
limits:
  - {name: Clause 4.2, metric: memory.bandwidth, params: op=read, min: 2500, unit: GB/s}
inventory:
  - {nodes: "gpu[01-08]", gpus: 4, devices: lists/from the vendor.csv}
"""
WAIVER = "waivers: [{nodes: gpu03, rule: pcie_width, reason: <b>x4</b> riser, until: 2999-06-30}]\n"


def generate(folder, nodes, *faults, number=0):
    options = [word for fault in faults for word in ("--fault", fault)]
    options += ["--nodes", f"{nodes}:h100x4", "--run", number, "--spread", "0.3%"]
    run(TEST_BIN / "generate-fleet", folder, *options, "--detail", "lean", "--backends", "cuda")


def verdict(*arguments, status, **options):
    done = shakedown("check", *arguments, "--format", "json", status=status, **options)
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Eight nodes, of which the first two get a new GPU each, and the third has a narrow link."""
    home = tmp_path_factory.mktemp("site")
    faults = ("wrong_answer node=0", "slow node=1 amount=30%", "narrow_link node=2")
    generate(home / "first", 8, *faults)
    generate(home / "second", 2, "exchanged node=0-1", number=1)
    shakedown("baseline", "first", "-o", "h100.yaml", cwd=home)
    gpus = json.loads(shakedown("history", home / "first", "--format", "json").stdout)["devices"]
    (home / "lists").mkdir()
    (home / "lists/from the vendor.csv").write_text(
        "node,serial\n" + "".join(f"{gpu['runs'][0]['node']},{gpu['serial']}\n" for gpu in gpus)
    )
    devices = verdict(home / "first", status=1)["devices"]
    failed = [each["device"] for each in devices if each["verdict"] == "fail"]
    (home / "contract.yaml").write_text(CONTRACT)
    replaced = f"replaced: [{{device: [{failed[0]}, {failed[1]}], reason: RMA 1187}}]\n"
    (home / "mended.yaml").write_text(CONTRACT + replaced + WAIVER)
    return home


@pytest.fixture(scope="module")
def original(site):
    criteria = ("--rules", "mended.yaml", "--baseline", "h100.yaml")
    shakedown("signoff", "first", "second", *criteria, "-o", "accepted", cwd=site)
    return site / "accepted"


@pytest.fixture
def signed(original, tmp_path):
    return shutil.copytree(original, tmp_path / "archive/years later")


def reseal(folder):
    names = [line[66:] for line in (folder / "SHA256SUMS").read_text().splitlines()]
    (folder / "SHA256SUMS").write_text(run("sha256sum", *names, cwd=folder).stdout)


def test_a_later_run_passes_by_the_signed_rules(site, signed):
    generate(site / "later", 8, "exchanged node=0-1", number=2)
    later = verdict(site / "later", "--rules", signed / "rules.yaml", status=0)
    assert later["summary"].startswith("PASS: 32 of 32")


def test_a_retest_is_judged_for_its_own_nodes(site):
    contract = ("--rules", "contract.yaml")
    advice = shakedown("check", "first", *contract, status=1, cwd=site).stdout.splitlines()[-1]
    assert "SHAKEDOWN_RETEST_OF=first SHAKEDOWN_RULES=contract.yaml sbatch" in advice
    own = verdict("second", "--retest-of", "first", *contract, status=0, cwd=site)
    assert own["summary"].startswith("PASS: 8 of 8 GPUs pass") and own["exclude"] == ""
    shakedown("report", "second", "--retest-of", "first", *contract, "-o", "own.html", cwd=site)
    assert "DRAIN" not in (site / "own.html").read_text()


def test_nodes_that_a_run_never_included_are_missed_and_not_drained(site, tmp_path):
    (tmp_path / "rules.yaml").write_text("inventory: [{nodes: 'gpu[01-08]'}]")
    text = shakedown("check", site / "second", "--rules", tmp_path / "rules.yaml", status=3).stdout
    assert "gpu[03-08]: in the inventory" in text and "DRAIN" not in text


def test_a_node_that_never_reported_is_missed_however_the_runs_are_given(site, tmp_path):
    generate(tmp_path / "first", 4, "missing_node node=3")
    kept = tmp_path / "first/nodes/gpu03.h5"
    for first in (tmp_path / "first", kept):
        assert verdict(first, site / "second", status=3)["exclude"] == "gpu04"
    shakedown("check", kept)


def test_ports_and_uplinks_are_held_to_a_clause_and_waived(tmp_path):
    faults = ("--fault", "slow_cable:n3:rail1:40%", "--fault", "slow_uplink:leaf2:rail0:30%")
    run(TEST_BIN / "generate-fabric", tmp_path / "run", "--nodes", "16", *faults)
    rules = tmp_path / "rules.yaml"
    rules.write_text("limits: [{name: C7, metric: fabric.bandwidth, min: 30}]\nwaivers:\n")
    for part, left in [("nodes: n3, port: rail1", ["switch"]), ("switch: leaf2", [])]:
        with open(rules, "a") as file:
            for what in ("rule: peers", "rule: hardware", "limit: C7"):
                file.write(f"  - {{{part}, {what}, reason: agreed, until: 2999-06-30}}\n")
        subjects = verdict(tmp_path / "run", "--rules", rules, status=len(left))["subjects"]
        assert [each["kind"] for each in subjects if each["verdict"] == "fail"] == left
    shakedown("signoff", tmp_path / "run", "--rules", rules, "-o", tmp_path / "signed")
    assert "31 of 32 ports<small>1 waived" in (tmp_path / "signed/report.html").read_text()


def test_an_inventory_of_ports_alone_counts_them(tmp_path):
    run(TEST_BIN / "generate-fabric", tmp_path / "run", "--nodes", "16")
    (tmp_path / "rules.yaml").write_text("inventory: [{nodes: 'n[1-3]', ports: 2}]")
    shakedown("signoff", "run", "--rules", "rules.yaml", "-o", "signed", cwd=tmp_path)
    assert ">6 of 6 ports<" in (tmp_path / "signed/report.html").read_text()


def test_the_folder_gives_the_same_verdict_anywhere(site, signed):
    stored = (signed / "verdict.json").read_text()
    assert shakedown("check", signed, "--format", "json").stdout == stored
    document = json.loads(stored)
    assert document["summary"] == "PASS: 32 of 32 GPUs pass, 1 by a waiver"
    assert document["replaced"][0]["findings"][0]["rule"] == "wrong_answer"

    criteria = ("--rules", "mended.yaml", "--baseline", "h100.yaml")
    unsealed = verdict("first", "second", *criteria, status=0, cwd=site)
    assert unsealed["devices"] == document["devices"]
    rules = (signed / "rules.yaml").read_text()
    for line in ("device: 6%", "gross: 45%", "distance: 5", "pcie_width: fail", "delivery.csv"):
        assert line in rules


def test_every_file_is_under_the_checksums_and_the_page_bears_their_fingerprint(signed):
    lines = (signed / "SHA256SUMS").read_text().splitlines(keepends=True)
    files = {str(path.relative_to(signed)) for path in signed.rglob("*") if path.is_file()}
    assert {line[66:-1] for line in lines} == files - {"SHA256SUMS"}
    run("sha256sum", "--check", "--quiet", "SHA256SUMS", cwd=signed)
    inputs = "".join(line for line in lines if line[66:-1] not in ("report.html", "verdict.json"))
    fingerprint = hashlib.sha256(inputs.encode()).hexdigest()
    (signed / "scan.pdf").touch()
    assert fingerprint in shakedown("verify", signed).stdout
    assert fingerprint in (signed / "report.html").read_text()


def test_runs_lists_a_signed_copy_only_where_the_run_is_gone(site, signed):
    shutil.copytree(site / "first", signed.parent / "first")
    listed = json.loads(shakedown("runs", signed.parent, "--format", "json").stdout)
    folders = [signed.parent / "first", signed / "runs/second"]
    assert [each["folder"] for each in listed] == [str(folder) for folder in folders]


def test_a_waiver_holds_as_of_the_day_of_signing(signed):
    rules = signed / "rules.yaml"
    rules.write_text(rules.read_text().replace("2999-06-30", "2020-06-30"))
    (signed / "signoff.json").write_text(json.dumps({"time": 1_590_000_000}))  # May 2020
    reseal(signed)
    shakedown("check", signed)
    today = shakedown("check", signed, "--rules", rules, status=1).stdout
    assert "its waiver ended on 2020-06-30" in " ".join(today.split())


@pytest.mark.parametrize(
    "name", ["rules.yaml", "delivery.csv", "report.html", "runs/first/nodes/gpu05.h5", "runs/more"]
)
def test_a_changed_file_is_named_and_nothing_passes(signed, tmp_path, name):
    with open(signed / name, "a") as file:
        file.write("\n")
    for place in (signed, signed.parent):
        assert name in shakedown("verify", place, status=1).stdout
    assert name in shakedown("check", signed, "--format", "json", status=3).stdout
    shakedown("signoff", signed, "-o", tmp_path / "again", status=2)


def test_a_run_that_is_taken_out_is_missed(signed):
    shutil.rmtree(signed / "runs/first")
    shakedown("verify", signed, status=1)
    assert shakedown("check", signed, status=None).returncode in (1, 3)


def test_a_failure_is_sealed_too_and_ends_with_its_status(site, tmp_path):
    shakedown("signoff", site / "first", "-o", tmp_path / "rejected", status=1)
    shakedown("verify", tmp_path / "rejected")
    shakedown("check", tmp_path / "rejected", status=1)


def test_bad_input_leaves_nothing_and_replaces_nothing(site, signed, tmp_path):
    (tmp_path / "rules.yaml").write_text("\nwavers: []")
    before = sorted(os.listdir(tmp_path))
    for arguments, message in [
        ((site / "first", "-o", signed), "exists already"),
        ((site / "first", "-o", site / "first/signed"), "cannot lie in one of its runs"),
        ((site / "first/nodes/gpu01.h5", "-o", "new"), "takes whole runs"),
        ((site / "first", "nowhere", "-o", "new"), "nowhere: no such"),
        ((site / "first", "--rules", "rules.yaml", "-o", "new"), "rules.yaml:2: "),
    ]:
        assert message in shakedown("signoff", *arguments, status=2, cwd=tmp_path).stderr
    assert sorted(os.listdir(tmp_path)) == before
    shakedown("verify", signed)


def test_no_command_writes_over_a_signoff(site, signed):
    log = SOURCE / "tests/exchange/logs/hpl.log"
    for arguments in [
        ("run", "quick", "--prepare", "-o", signed),
        ("import", log, "--format", "hpl", "--set", "node=n1", "-o", signed),
        ("report", site / "first", "-o", signed / "report.html"),
    ]:
        assert "a sign-off" in shakedown(*arguments, status=2).stderr
    assert "fingerprint" in shakedown("verify", signed).stdout


def test_the_first_sheet_of_a4_has_the_clauses_and_room_to_sign(tab, original, tmp_path):
    visit(tab, original / "report.html")
    assert texts(tab, "main > :first-child .clauses th")[1:5] == [
        "Asked",
        "Worst measured",
        "Pass",
        "Waivers",
    ]
    clause = texts(tab, ".clauses tbody tr:first-child td")
    assert clause[0] == "Clause 4.2" and clause[1].startswith("at least 2,500 GB/s")
    assert clause[3] == "32 of 32 GPUs"
    sheet = printed_pages(tab, tmp_path / "signed.pdf", "A4")[0]
    for words in ("Clause 4.2", "<b>x4</b> riser", "RMA 1187", "Fingerprint", "For the supplier"):
        assert words in sheet
    assert sheet.count("Signature") == 2
