"""Drives slurm/local-fabric: real Slurm and MPI on nodes that are joined by rate-limited links."""

import contextlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from local_cluster import JOB, SEARCHED, Cluster
from programs import BIN, SOURCE, results
from scripted_site import wait_for

FABRIC_JOB = JOB.with_name("fabric.slurm")


def can_make_links():
    if os.geteuid() != 0 or not all(shutil.which(name, path=SEARCHED) for name in ("ip", "tc")):
        return False
    trial = "ip link add one type veth peer name two && tc qdisc add dev one root pfifo"
    return subprocess.run(["unshare", "--net", "sh", "-c", trial], env={"PATH": SEARCHED},
                          capture_output=True).returncode == 0


needs_fabric = pytest.mark.skipif(
    not (BIN / "shakedown-fabric").exists() or not can_make_links(),
    reason="the local fabric needs root, network namespaces, iproute2 and a build with UCX",
)


@contextlib.contextmanager
def running_fabric(nodes, mbit, **settings):
    with subprocess.Popen(
        [SOURCE / "slurm/local-fabric", "sh", "-c", 'echo "$SLURM_CONF"; cat'],
        env={**os.environ, "NODES": str(nodes), "MBIT": str(mbit), **settings},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        conf_file = process.stdout.readline().strip()
        assert conf_file, "the cluster did not come up"
        yield Fabric(Path(conf_file), process.pid, mbit)


class Fabric(Cluster):
    def __init__(self, conf, pid, mbit):
        super().__init__(conf)
        self.pid, self.mbit = pid, mbit
        self.changed = set()
        self.env |= {"IN_LOCAL_FABRIC": 1, "PATH": SEARCHED}

    def run(self, *command, cwd=".", **options):
        """On the head node."""
        enter = ["nsenter", f"--target={self.pid}", "--net", "--mount", "--uts"]
        return super().run(*enter, "env", "--chdir", Path(cwd).resolve(), *command, **options)

    def set_link(self, cable, state):
        """`state` is `down`, `hang`, or a share of the cable's own rate."""
        if not isinstance(state, str):
            state = f"{state * self.mbit * (4 if cable.startswith('leaf') else 1):.0f}mbit"
        self.run(SOURCE / "slurm/link-rate", cable, state)
        self.changed.add(cable)

    def mend(self):
        for cable in list(self.changed):
            self.set_link(cable, 1)
        self.changed.clear()

    def submit_rails(self, folder, nodes, *options, env=None):
        words = [f"--nodelist=n[1-{nodes}]", FABRIC_JOB, "--ports", "rail0,rail1", *options]
        return self.submit(folder, *words, env=env)

    def await_stream(self, cable):
        before = self.bytes_sent_by(cable)
        wait_for(lambda: self.bytes_sent_by(cable) > before + 500_000)

    def bytes_sent_by(self, cable):
        shown = self.run("ip", "-json", "-stats", "link", "show", cable).stdout
        return json.loads(shown)[0]["stats64"]["rx"]["bytes"]  # as its switch counts them


def verdict_of(job):
    return json.loads((job.results / "verdict.json").read_text())


def subjects_that(verdict, *grades):
    """Named as cables are: n3-rail1, leaf2-rail0."""
    return {
        "-".join(filter(None, (each["node"], each["switch"], each["port"], each["peer_node"])))
        for each in verdict["subjects"]
        if each["verdict"] in grades
    }


def rates_in(job):
    """In Mbit/s, from host memory."""
    return [
        8000 * float(row["value"])
        for row in results(job.results)
        if (row["metric"], row["status"]) == ("fabric.bandwidth", "ok")
    ]
