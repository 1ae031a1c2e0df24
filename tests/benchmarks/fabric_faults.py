#!/usr/bin/env python3
"""Runs the fabric job on slurm/local-fabric, healthy and with faults, and holds each verdict
against the right one. As root:

    SHAKEDOWN_BUILD=build tests/benchmarks/fabric_faults.py [--mbit 200] [--healthy 20] [CASE...]
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "end_to_end"))

from local_fabric import rates_in, running_fabric, subjects_that, verdict_of  # noqa: E402
from scripted_site import wait_for  # noqa: E402

# Nodes; the links that are changed before the job, and once it streams; `exclude`.
CASES = {
    "slow-cable": (8, {"n3-rail1": 0.8}, {}, "n3"),
    "cut-before": (8, {"n3-rail1": "down"}, {}, "n3"),
    "cut-during": (8, {}, {"n3-rail1": "down"}, "n3"),
    "cut-at-rank-0": (8, {}, {"n1-rail0": "down"}, "n1"),
    "hang-during": (8, {}, {"n3-rail1": "hang"}, "n3"),
    "slow-uplink": (12, {"leaf2-rail0": 0.5}, {}, ""),
    "two-cables": (8, {"n3-rail1": 0.8, "n4-rail1": 0.8}, {}, "n[3-4]"),
    "cable-and-uplink": (12, {"n6-rail0": 0.8, "leaf2-rail0": 0.5}, {}, "n6"),
    "cut-and-uplink": (12, {"leaf3-rail1": 0.5}, {"n2-rail1": "down"}, "n2"),
}

BARE_RECEIVER = """
import socket, time
link, _ = socket.create_server(("10.91.0.2", 5001)).accept()
room = bytearray(1 << 20)
def take(seconds):
    start, count = time.perf_counter(), 0
    while time.perf_counter() < start + seconds:
        count += link.recv_into(room)
    return 8e-6 * count / (time.perf_counter() - start)
take(0.5)
print(take(3))
"""
BARE_SENDER = """
import contextlib, socket, time
time.sleep(1)
with contextlib.suppress(OSError), socket.create_connection(("10.91.0.2", 5001)) as link:
    while True:
        link.sendall(bytes(1 << 20))
"""


def bare_rate(fabric):
    """Of a plain TCP stream from n1 to n2, in Mbit/s."""
    both = 'ip netns exec n1 "$0" -c "$1" & ip netns exec n2 "$0" -c "$2"; wait'
    return float(fabric.run("sh", "-c", both, sys.executable, BARE_SENDER, BARE_RECEIVER).stdout)


@contextlib.contextmanager
def busy_cores(count):
    spinners = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def try_case(fabric, folder, name, case, bare, more):
    nodes, before, during, exclude = case
    for cable, state in before.items():
        fabric.set_link(cable, state)
    start = time.monotonic()
    job = fabric.submit_rails(folder, nodes, *more)
    for cable, state in during.items():
        fabric.await_stream(cable)
        fabric.set_link(cable, state)
    wait_for(lambda: time.sleep(0.5) or job.field("JobState") not in ("PENDING", "RUNNING"))
    seconds = time.monotonic() - start
    fabric.mend()

    verdict = verdict_of(job)
    named = subjects_that(verdict, "fail", "incomplete")
    faults = {*before, *during}
    is_right = (named, verdict["exclude"]) == (faults, exclude)
    is_right &= job.field("ExitCode") == ("1:0" if faults else "0:0")
    rate = statistics.median(rates_in(job))
    print(
        f"{name:18} {'right' if is_right else 'WRONG'} {seconds:5.1f} s   median {rate:.1f} Mbit/s "
        f"({rate / bare - 1:+.1%})   named: {' '.join(sorted(named)) or 'nothing'}",
        flush=True,
    )
    if not is_right:
        print(job.log)
    return is_right


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--mbit", type=int, default=200, help="of a cable")
    parser.add_argument("--healthy", type=int, default=20, help="runs; every fourth on busy cores")
    parser.add_argument("--keep", type=Path, help="a new folder for the runs")
    parser.add_argument("--only", help="as for `shakedown run`; `fabric` leaves the rounds alone")
    options = parser.parse_args()
    more = ["--only", options.only] if options.only else []

    outcomes = []
    with running_fabric(12, options.mbit) as fabric, tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        bare = bare_rate(fabric)
        print(f"a bare TCP stream: {bare:.1f} Mbit/s", flush=True)
        for run in range(options.healthy):
            is_loaded = run % 4 == 3
            with busy_cores(len(os.sched_getaffinity(0)) if is_loaded else 0):
                name = "healthy, loaded" if is_loaded else "healthy"
                outcomes.append(try_case(fabric, folder, name, (8, {}, {}, ""), bare, more))
        for name in options.cases or CASES:
            outcomes.append(try_case(fabric, folder, name, CASES[name], bare, more))
    print(f"{sum(outcomes)} of {len(outcomes)} right")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
