"""The kernels under checkers, their machine code, and the full suite on a real GPU."""

import collections
import re
from pathlib import Path

import pytest

from programs import BIN, BUILD, TEST_BIN, need_program, results, run, shakedown

# The other tests plant faults, or repeat these kernels.
CHECKED = ["AllGiveVerifiedResults*", "EveryAtomic*"]


def checked_tests(backend):
    names = ":".join(f"On/Benchmarks.{name}/{backend}" for name in CHECKED)
    return [TEST_BIN / "device_tests", f"--gtest_filter={names}"]


def need_gpu():
    if "GPU-" not in shakedown("devices", status=None).stdout:
        pytest.skip("no NVIDIA GPU here")


def test_opencl_kernels_are_clean_under_oclgrind():
    # Not --log, which each new context would empty.
    oclgrind = [need_program("oclgrind"), "--data-races", "--max-errors", 10**8]
    done = run(*oclgrind, *checked_tests("opencl"), timeout=800)
    assert "[  PASSED  ] 2 tests" in done.stdout
    reports = [each for each in re.split(r"\n(?=\S)", done.stderr) if "Kernel: " in each]
    # A compare-and-swap loop reads its first guess plainly, and may: the swap checks it.
    first_guesses = [each for each in reports if "load volatile" in each and "cmpxchg" in each]
    assert first_guesses
    assert sorted(set(reports) - set(first_guesses))[:3] == []


@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
def test_cuda_kernels_are_clean_under_compute_sanitizer(tool):
    need_gpu()
    sanitizer = [need_program("compute-sanitizer"), "--tool", tool, "--error-exitcode", 9]
    assert "[  PASSED  ] 2 tests" in run(*sanitizer, *checked_tests("cuda")).stdout


def test_full_suite_measures_every_family_on_both_back_ends(tmp_path):
    need_gpu()
    shakedown("run", "full", "-o", tmp_path / "run")
    measured = {(r["backend"], r["benchmark"]) for r in results(tmp_path / "run") if r["value"]}
    families = ["launch", "latency", "atomic", "memory", "transfer", "compute", "load"]
    of_devices = {(backend, family) for backend in ("cuda", "opencl") for family in families}
    assert measured >= of_devices | {("host", "host")}


def machine_code(architecture, scratch):
    """Each kernel's count of instructions, by its demangled name."""
    for worker in sorted(BIN.glob("shakedown-worker-cuda*")):
        folder = BUILD / worker.name.removeprefix("shakedown-worker-")
        cache = (folder if folder.is_dir() else BUILD) / "CMakeCache.txt"
        tools = Path(re.search(r"^CMAKE_CUDA_COMPILER:\w+=(.*)", cache.read_text(), re.M)[1]).parent
        if not (tools / "nvdisasm").exists():
            continue
        # Ten times faster than cuobjdump -sass, which starts the disassembler for each kernel.
        run(tools / "cuobjdump", "-xelf", architecture, worker, cwd=scratch, status=None)
        listing = "".join(run(tools / "nvdisasm", "-c", f).stdout for f in scratch.glob("*.cubin"))
        kernels = {}
        demangled = run("c++filt", input=listing.replace("\n.text.", "\nKERNEL ")).stdout
        for part in demangled.split("\nKERNEL ")[1:]:
            name = re.sub(
                r"shakedown::kernels::|\(anonymous namespace\)::", "", part.split("\n")[0]
            )
            opcodes = re.findall(r"/\*\w+\*/[ {]+(?:@!?U?P\w+ )?([A-Z][\w.]*)", part)
            kernels[name] = collections.Counter(opcodes)
        if kernels:
            return kernels
    pytest.skip(f"no worker with {architecture} code and a disassembler")


@pytest.mark.parametrize("architecture", ["sm_35", "sm_70", "sm_90"])
def test_the_compiler_kept_the_work(architecture, tmp_path):
    kernels = machine_code(architecture, tmp_path)
    kepler = architecture == "sm_35"

    def counts(name, opcode):
        found = [
            sum(n for op, n in code.items() if re.match(opcode, op))
            for kernel, code in kernels.items()
            if re.search(name, kernel)
        ]
        assert found, name
        return found

    in_shared = "LDSLK" if kepler else "ATOMS"
    in_global = "RED|ATOM(?!S)"
    assert min(counts(r"rate_shared<(?!Store)", in_shared)) >= 8
    assert min(counts(r"rate_global<(?!Store)", in_global)) >= 8
    assert min(counts(r"rate_(shared|global)<Store", "ST")) >= 8
    assert min(counts("histogram_shared", in_shared)) >= 27
    assert min(counts("histogram_global", in_global)) >= 27
    assert min(counts("chase_on", "LD|ULDC|ATOM")) >= 32
    assert min(counts("count_by_products", "FFMA")) >= 16 * 16
    assert min(counts("exercise_block", "FFMA")) >= 32 * 4
    assert min(counts("exercise_block", "DFMA")) >= 32 * 2
    assert min(counts("exercise_block", "MUFU")) >= 32 * 4
    assert (min(counts("exercise_block", "HMMA")) >= 32) != kepler
    assert (min(counts("exercise_block", "IMMA|DMMA")) >= 64) == (architecture == "sm_90")
    assert min(counts("short_loop", "LOP")) >= 1
    # A compiler merges a warp's atomics into one by voting among its lanes.
    assert max(counts(r"rate_\w+<Add<unsigned int>|histogram_", "VOTE|REDUX|MATCH|ATOMS.POPC")) == 0

    # Loops of compare-and-swap are where a result's method says that they are.
    cas = r".*\.CAS"
    assert max(counts(r"rate_\w+<(Add|Min)<unsigned int>|rate_global<Add<float>", cas)) == 0
    assert min(counts(r"rate_global<Min<(float|double)>", cas)) > 0
    assert (min(counts(r"rate_global<Add<double>", cas)) > 0) == kepler
    if not kepler:
        spun = r"rate_shared<(Add<(float|double)|(Add|Min)<unsigned long long)>"
        assert min(counts(spun, r"ATOMS\.CAST\.SPIN")) > 0
        assert min(counts(r"rate_shared<Min<(float|double)>", r"ATOMS\.CAS\b")) > 0
