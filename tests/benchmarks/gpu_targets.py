#!/usr/bin/env python3
"""Holds Shakedown against bare CUDA loops on one GPU, and prints each target as a Markdown row.

    gpu_targets.py --bin build/bin --bare FOLDER

FOLDER holds the programs of the bare_*.cu files beside this one, under the same names. All run in
turn on the same cores.
"""

import argparse
import collections
import csv
import io
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

PARTS = ["suites", "latency", "transfer", "gemm", "telemetry", "spread"]

Row = dict[str, str]
Key = tuple[str, str, str]  # back end, metric, parameters


class Run:
    """One `shakedown run`, with its rows, wall time and the peak memory of its largest worker."""

    def __init__(self, program: Path, *options: str) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "run")
            started = time.monotonic()
            command = [program, "run", *options, "-o", folder]
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            self.worker_bytes = 0
            while process.poll() is None:
                self.worker_bytes = max([self.worker_bytes, *peaks_of_children(process.pid)])
                time.sleep(0.02)
            self.seconds = time.monotonic() - started
            if process.returncode != 0:
                raise SystemExit(
                    f"{command} ended with {process.returncode}: {process.stderr.read()}"
                )
            self.report_bytes = sum(f.stat().st_size for f in folder.glob("nodes/*"))
            table = output_of(program, "export", folder, "--format", "csv")
        self.rows: dict[Key, Row] = {
            (row["backend"], row["metric"], row["params"]): row
            for row in csv.DictReader(io.StringIO(table))
            if row["status"] == "ok"
        }

    def figure(self, metric: str, params: str = "", column: str = "value") -> float:
        return float(self.rows["cuda", metric, params][column])


def is_judged(row: Row) -> bool:
    return row["judged"] == "yes"


def peaks_of_children(pid: int) -> list[int]:
    peaks = []
    try:
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                lines = Path(f"/proc/{child}/status").read_text().splitlines()
                peaks += [1024 * int(line.split()[1]) for line in lines if line.startswith("VmHWM")]
    except OSError:
        pass  # a process has just ended
    return peaks


def output_of(*command: object) -> str:
    return subprocess.run(
        [str(word) for word in command], check=True, capture_output=True, text=True
    ).stdout


def bare_figures(program: Path) -> dict[str, float]:
    lines = [line.split() for line in output_of(program).splitlines() if not line.startswith("#")]
    return {name: float(value) for name, value, _unit in lines}


def show(what: str, measured: str, target: str, met: bool) -> None:
    print(f"| {what} | {measured} | {target} | {'yes' if met else 'NO'} |", flush=True)


Pairing = tuple[
    str, tuple[str, ...], int
]  # the bare program's name, ours, and the limit in percent

LAUNCHES = [
    "--only=launch.roundtrip",
    "--only=launch.queued",
    "--set=launch.roundtrip.kernel=empty",
]
LAUNCHES += ["--set=launch.queued.args=0", "--set=launch.queued.count=10000"]
ROUND_TRIP = ("launch.roundtrip", "api=runtime kernel=empty")
QUEUED = ("launch.queued", "api=runtime args=0")
LATENCIES: list[Pairing] = [
    ("launch.roundtrip.mean", (*ROUND_TRIP, "mean"), 2),
    ("launch.queued.args0", QUEUED, 2),
    ("latency.global.16KiB", ("latency.level.cycles", "level=l1"), 1),
    ("latency.shared", ("latency.shared.cycles", "bytes=4096"), 1),
    ("latency.l2.by_sm.p50", ("latency.level.cycles", "level=l2"), 1),
]
TRANSFERS: list[Pairing] = [
    (f"transfer.{way}", ("transfer.bandwidth", f"direction={way}"), 3)
    for way in ("to_device", "to_host", "both")
]
PRODUCTS: list[Pairing] = [
    (f"gemm.{kind}", ("compute.gemm", f"type={kind}"), 2)
    for kind in ("f64", "f32", "tf32", "f16", "bf16", "fp8", "i8")
]


def show_pairs(what: str, ours: list[float], theirs: list[float], limit: int) -> None:
    middle, other = statistics.median(ours), statistics.median(theirs)
    off = 100 * (middle / other - 1)
    spreads = f"CV {variation(ours):.2f}% and {variation(theirs):.2f}%"
    measured = f"{middle:.4g} against {other:.4g}: {off:+.2f}% ({spreads})"
    show(what, measured, f"within {limit}%", abs(off) <= limit)


def against_bare_loop(
    program: Path, options: list[str], bare_program: Path, pairings: list[Pairing], pairs: int
) -> None:
    runs, bare = [], []
    for _ in range(pairs):
        runs.append(Run(program, "full", "--backend=cuda", *options))
        bare.append(bare_figures(bare_program))
    for name, where, limit in pairings:
        ours = [run.figure(*where) for run in runs]
        show_pairs(" ".join(where), ours, [figures[name] for figures in bare], limit)


def with_and_without_telemetry(program: Path, pairs: int) -> None:
    """A copy of the programs without the monitor shows whether sampling moves launch figures."""
    options = ["full", "--backend=cuda", *LAUNCHES]
    watched, alone = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for each in [program, *program.parent.glob("shakedown-worker-*")]:
            shutil.copy(each, scratch)
        for _ in range(pairs):
            watched.append(Run(program, *options))
            alone.append(Run(Path(scratch, program.name), *options))
    for where in (ROUND_TRIP, QUEUED):
        ours, theirs = ([run.figure(*where) for run in runs] for runs in (watched, alone))
        show_pairs(f"{where[0]}, with telemetry and without", ours, theirs, 2)


def variation(values: list[float]) -> float:
    return 100 * statistics.stdev(values) / statistics.mean(values)


def spread_of(values: list[float]) -> str:
    return f"{variation(values):.3f}% of {statistics.median(values):.5g}"


def spread_over_runs(program: Path, other: Path | None, count: int) -> None:
    """Every judged result of `full`; the parameters that give only unjudged ones are left out."""
    judged = [
        "launch.roundtrip",
        "launch.queued",
        "latency.level",
        "latency.constant",
        "latency.shared",
        "atomic.histogram",
        "atomic.shared",
        "atomic.global",
        "memory.bandwidth",
        "transfer",
        "load.sustained",
    ]
    settings = [
        "launch.roundtrip.kernel=empty",
        "launch.queued.args=0",
        "latency.constant.bytes=1KiB",
        "atomic.histogram.block=256",
        "atomic.histogram.sin=10",
    ]
    for rate in ("atomic.shared", "atomic.global"):
        settings += [
            f"{rate}.{each}"
            for each in ("type=[u32,f32]", "op=add", "contention=1", "addressing=direct")
        ]
    options = [
        "full",
        *(f"--only={name}" for name in judged),
        *(f"--set={each}" for each in settings),
    ]
    values: dict[Path, dict[Key, list[float]]] = {
        each: collections.defaultdict(list) for each in (program, other) if each
    }
    for _ in range(count):
        for each, figures in values.items():
            for key, row in Run(each, *options).rows.items():
                if is_judged(row):
                    figures[key].append(float(row["value"]))
    for key, ours in values[program].items():
        limit = 2 if key[1].startswith(("launch", "transfer")) else 0.3
        measured = spread_of(ours)
        if other and key in values[other]:
            measured += f"; the other build: {spread_of(values[other][key])}"
        show(f"CV of {' '.join(key)}", measured, f"{limit}%", variation(ours) <= limit)


def whole_suites(program: Path) -> None:
    full = Run(
        program,
        "full",
        "--set",
        "latency.global.chase=index",
        "--set",
        "latency.shared.chase=index",
    )
    for (backend, metric, params), row in full.rows.items():
        twin = full.rows.get(("opencl", metric, params))
        if backend == "cuda" and twin and twin["method"] == row["method"] and is_judged(row):
            off = 100 * (float(twin["value"]) / float(row["value"]) - 1)
            show(
                f"OpenCL against CUDA, {metric} {params}",
                f"{off:+.2f}%",
                "within 5%",
                abs(off) <= 5,
            )

    # The same loop in both sources, where CUDA's own float add has a faster instruction to lean on.
    loops = Run(
        program,
        "full",
        "--only=atomic.shared",
        *(
            f"--set=atomic.shared.{each}"
            for each in ("type=f32", "op=min", "contention=1", "addressing=direct")
        ),
    )
    cuda, opencl = (float(row["value"]) for _key, row in sorted(loops.rows.items()))
    off = 100 * (opencl / cuda - 1)
    show("OpenCL against CUDA, shared f32 min", f"{off:+.2f}%", "within 5%", abs(off) <= 5)

    adds = full.figure("atomic.shared", "addressing=direct contention=1 op=add type=u32")
    sms = full.figure("latency.shared", "bytes=4096", "n")
    share = 100 * adds / (32 * sms * full.figure("latency.clock") / 1e3)
    show(
        "shared u32 adds",
        f"{adds:.0f} Gop/s: {share:.1f}% of 32 per SM per clock",
        "95%",
        share >= 95,
    )
    read = full.figure("memory.bandwidth.share", "op=read")
    show("memory read", f"{read:.1f}% of the pin rate", "90%", read >= 90)
    copy = full.figure("memory.bandwidth", "op=copy")
    show("memory copy", f"{copy:.0f} GB/s", "2997 GB/s on an H100", copy >= 2997)
    watts = full.figure("load.burn.power")
    show("`load.burn`", f"{watts:.0f} W", "665 W of an H100's 700", watts >= 665)
    show("`full`", f"{full.seconds:.1f} s", "35 s", full.seconds <= 35)
    show(
        "host memory per worker",
        f"{full.worker_bytes >> 20} MiB",
        "1 GiB",
        0 < full.worker_bytes <= 1 << 30,
    )
    show("report size", f"{full.report_bytes >> 10} KiB", "1 MiB", full.report_bytes <= 1 << 20)

    curve = ["full", "--only=launch.roundtrip", "--only=latency.global", "--backend"]
    for what, options, limit in [
        ("`quick`", ["quick"], 1.5),
        ("round trip and curve, CUDA", [*curve, "cuda"], 1.5),
        ("round trip and curve, OpenCL", [*curve, "opencl"], 4),
    ]:
        seconds = statistics.median(Run(program, *options).seconds for _ in range(3))
        show(what, f"{seconds:.2f} s", f"{limit} s", seconds <= limit)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("--bare", type=Path, required=True)
    parser.add_argument("--pairs", type=int, default=15, help="alternating runs")
    parser.add_argument("--runs", type=int, default=10, help="runs for the spread")
    parser.add_argument("--beside", type=Path, help="another build's bin, for the spread")
    parser.add_argument("--part", action="append", choices=PARTS, help="only this part")
    given = parser.parse_args()

    given.bare = given.bare.resolve()  # a bare name would be looked for on the PATH
    program = given.bin / "shakedown"
    latencies = ["--only=latency.level", "--only=latency.shared"]
    parts = {
        "suites": lambda: whole_suites(program),
        "latency": lambda: against_bare_loop(
            program, LAUNCHES + latencies, given.bare / "bare_latency", LATENCIES, given.pairs
        ),
        "transfer": lambda: against_bare_loop(
            program, ["--only=transfer"], given.bare / "bare_transfer", TRANSFERS, given.pairs
        ),
        "gemm": lambda: against_bare_loop(
            program, ["--only=compute.gemm"], given.bare / "bare_gemm", PRODUCTS, given.pairs
        ),
        "telemetry": lambda: with_and_without_telemetry(program, given.pairs),
        "spread": lambda: spread_over_runs(
            program, given.beside and given.beside / "shakedown", given.runs
        ),
    }
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-4:])
    print("| what | measured | target | met |\n|---|---|---|---|")
    for name in given.part or PARTS:
        parts[name]()


if __name__ == "__main__":
    main()
