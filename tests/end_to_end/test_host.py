"""The host's own memory, measured by the real worker beside scripted GPUs."""

import json
import os

from programs import BIN
from scripted_site import ROWS, Site, gpus, on_nodes

METRICS = ("host.bandwidth", "host.latency")


def site_with_host(root, program=BIN / "shakedown-host"):
    site = Site(root, gpus(1))
    with open(root / "suite.yaml", "a") as suite:
        suite.writelines(f"  {metric}: {{bytes: 8MiB}}\n" for metric in METRICS)
    if program:
        (root / "bin/shakedown-host").symlink_to(program)
    return site


def host_rows(site):
    return [row for row in site.rows() if row["metric"] in METRICS]


def test_nodes_that_share_a_machine_are_measured_and_none_fails(tmp_path):
    site = site_with_host(tmp_path)
    site.run(launcher=on_nodes(4))
    rows = [row for row in host_rows(site) if row["params"] == "numa=0"]
    assert sorted(row["metric"] for row in rows) == sorted(4 * METRICS)
    assert {(row["status"], row["device"], row["backend"]) for row in rows} == {("ok", "", "host")}
    assert all(0.01 < row["value"] < 10_000 for row in rows)
    site.shakedown("check", site.out)


def test_the_host_alone_needs_no_device(tmp_path):
    site = site_with_host(tmp_path)
    site.run("--only", "host")
    assert {row["metric"] for row in site.rows()} == set(METRICS)
    site.rescript("")
    site.out.rename(tmp_path / "first")
    site.run("--only", "host", launcher=on_nodes(3))  # which crowd each other, and are not judged
    site.shakedown("check", site.out)


def test_lost_worker_costs_only_the_host_and_a_resume_makes_it_up(tmp_path):
    dies = tmp_path / "dies"
    dies.write_text("#!/bin/sh\nkill -KILL $$\n")
    dies.chmod(0o755)
    site = site_with_host(tmp_path, dies)
    site.run(status=3)
    assert site.statuses() == {"ok": ROWS, "crashed": 2}
    verdict = json.loads(site.shakedown("check", site.out, "--format", "json", status=3).stdout)
    assert [(each["kind"], each["verdict"]) for each in verdict["subjects"]] == [
        ("node", "incomplete")
    ]

    os.remove(tmp_path / "bin/shakedown-host")
    site.run("--resume", status=3)
    (tmp_path / "bin/shakedown-host").symlink_to(BIN / "shakedown-host")
    site.run("--resume")
    assert {row["status"] for row in host_rows(site)} == {"ok"}
