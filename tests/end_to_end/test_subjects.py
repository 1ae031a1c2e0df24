"""Every command, on imported tables of made-up figures about ports and pairs."""

import csv
import json
import xml.etree.ElementTree as xml

import pytest
from programs import shakedown

NODES = ("n1", "n2", "n3", "n4")


def imported(folder, header, rows):
    table = folder.with_suffix(".csv")
    table.write_text("".join(f"{row}\n" for row in (header, *rows)))
    constants = ("metric=link.bandwidth", "unit=GB/s", "better=higher")
    shakedown("import", table, "-o", folder, *(f"--set={each}" for each in constants))
    return folder


def fabric(folder, cells):
    """`cells` gives the value and the status for a sender and a receiver."""
    rows = [f"pair,{a},rail1,{b},rail1,{cells(a, b)}" for a in NODES for b in NODES if a != b]
    return imported(folder, "subject,node,port,peer_node,peer,value,status", rows)


def verdict(*arguments, status):
    return json.loads(shakedown("check", *arguments, "--format", "json", status=status).stdout)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("subjects")
    fabric(folder / "good", lambda *_: "50,ok")
    fabric(folder / "slow", lambda *ends: "5,ok" if "n3" in ends else "50,ok")
    return folder


def test_the_port_fails_in_every_format(runs, tmp_path):
    found = verdict(runs / "slow", status=1)
    assert [each["verdict"] for each in found["subjects"]] == ["pass", "pass", "fail", "pass"]
    port = found["subjects"][2]
    assert (port["kind"], port["node"], port["port"]) == ("port", "n3", "rail1")
    assert {port[key] for key in ("switch", "device", "peer_node", "peer", "members")} == {""}
    assert [(each["value"], each["reference"]) for each in port["findings"]] == [(5, 50)]
    assert (found["exclude"], found["suspects"], found["devices"]) == ("n3", "n3", [])

    def output(name):
        return shakedown("check", runs / "slow", "--format", name, status=1).stdout

    assert output("line").startswith("FAIL: 3 of 4 ports pass; 1 fails; n3 rail1: link.bandwidth")
    assert "NodeName=n3 State=DRAIN" in output("text")
    assert xml.fromstring(output("junit")).find(".//failure/..").get("name") == "port n3 rail1"
    shakedown("report", runs / "slow", "-o", tmp_path / "page.html", status=None)
    page = (tmp_path / "page.html").read_text()
    assert "port rail1" in page and "4 ports" in page


@pytest.mark.parametrize(("cell", "status"), [("wrong_answer", 1), ("not_run", 3)])
def test_show_and_check_agree_on_one_pair(tmp_path, cell, status):
    run = fabric(tmp_path / "run", lambda *ends: f",{cell}" if ends == ("n1", "n2") else "50,ok")
    assert "n1 rail1 -> n2 rail1" in shakedown("show", run, status=status).stdout
    [pair] = [each for each in verdict(run, status=status)["subjects"] if each["verdict"] != "pass"]
    assert (pair["kind"], pair["node"], pair["peer_node"]) == ("pair", "n1", "n2")


def test_a_gpu_is_blamed_in_a_table_of_pairs_alone(tmp_path):
    rows = [f"n1,{a},{b},{5 if 2 in (a, b) else 50}" for a in range(4) for b in range(4) if a != b]
    run = imported(tmp_path / "run", "node,device,peer,value", rows)
    found = verdict(run, status=1)
    assert [each["verdict"] for each in found["devices"]] == ["pass", "pass", "fail", "pass"]
    assert found["subjects"] == []
    shakedown("report", run, "-o", tmp_path / "page.html", status=None)
    assert "link.bandwidth" in (tmp_path / "page.html").read_text()


def test_show_names_the_worst_port_and_every_pair(runs):
    assert "n3 rail1" in shakedown("show", runs / "slow").stdout
    assert shakedown("show", runs / "slow", "--only", "link").stdout.count("\n  to n") == 12


def test_a_baseline_and_a_comparison_see_a_fabric_that_is_all_slow(runs, tmp_path):
    halved = fabric(tmp_path / "halved", lambda *_: "25,ok")
    shakedown("baseline", runs / "slow", "-o", tmp_path / "baseline.yaml")
    assert verdict(runs / "good", "--baseline", tmp_path / "baseline.yaml", status=0)
    judged = verdict(halved, "--baseline", tmp_path / "baseline.yaml", status=1)
    assert judged["exclude"] == "n[1-4]"
    table = shakedown("compare", runs / "good", halved, "--format", "csv").stdout.splitlines()
    rows = [(row["model"], row["ratio"]) for row in csv.DictReader(table)]
    assert rows == [("port rail1", "1"), ("port rail1", "0.5")]
