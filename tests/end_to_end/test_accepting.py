"""docs/accepting.md from its first step to its last, on real Slurm with scripted GPUs."""

import json
import shutil

from local_cluster import Job, needs_slurm, running_cluster
from programs import SOURCE
from scripted_site import Site, words_of

pytestmark = needs_slurm

NODES = ("gpu01", "gpu02", "gpu03")
CORRUPT, SLOW, SPARE = "GPU-00000021", "GPU-00000030", "GPU-000000ff"
CONTRACT = """
limits:
  - {name: Clause 4.2, metric: latency.shared, max: 1000}
inventory:
  - {nodes: "gpu[01-03]", gpus: 2, devices: delivery.csv}
"""
REPLACED = f"replaced:\n  - {{device: {CORRUPT}, reason: RMA 1187}}\n"
WAIVERS = "waivers:\n  - {nodes: gpu03, rule: peers, reason: credit note 77, until: 2999-06-30}\n"

SLOTS = {f"GPU-000000{node[-1]}{n}": (node, n) for node in NODES for n in (0, 1)}
SCRIPT = "".join(
    f"id={gpu} node={node} ordinal={n} pci_address=0000:{n + 1}8:00.0\n"
    for gpu, (node, n) in SLOTS.items()
)
FAULTS = f"""at=point do=wrong_answer task=latency.shared device={CORRUPT}
at=point do=slow task=latency.shared device={SLOW}"""


def test_from_a_failing_run_to_the_signature(tmp_path):
    site = Site(tmp_path, SCRIPT + FAULTS, ("worker-cuda13", "monitor"))
    for folder in ("jobs", "slurm"):
        (tmp_path / folder).symlink_to(SOURCE / folder)
    rows = "".join(f"{node},serial of {gpu}\n" for gpu, (node, _) in SLOTS.items())
    (tmp_path / "delivery.csv").write_text("node,serial\n" + rows)
    contract = tmp_path / "contract.yaml"
    contract.write_text(CONTRACT)
    rules = ("--rules", "contract.yaml")
    env = {"SCRIPTED_WORKER": tmp_path / "script", "SHAKEDOWN_BIN": site.program}

    with running_cluster(" ".join(f"{node}:k20:2" for node in NODES), 21817) as cluster:
        asked = {**env, "SHAKEDOWN_SUITE": "suite.yaml", "SHAKEDOWN_RULES": "contract.yaml"}
        first = cluster.submit(tmp_path, "--nodes=3", "jobs/full_suite.slurm", env=asked).expect(1)
        assert "FAIL: 4 of 6 GPUs pass; 2 fail" in first.log

        # Both sides accept the slow GPU, and the vendor takes the other back.
        contract.write_text(CONTRACT + WAIVERS + REPLACED)
        waiting = site.shakedown("check", first.results, *rules, status=3)
        assert "; 1 is missing (gpu02, the slot at 0000:28:00.0)" in words_of(waiting)
        site.rescript(SCRIPT.replace(CORRUPT, SPARE) + FAULTS)

        advice = waiting.stdout.splitlines()[-1]
        said = cluster.run("bash", "-c", advice, cwd=tmp_path, env=env).stdout
        retest = Job(cluster, said.split()[-1], tmp_path).expect(0)
        assert "PASS: 2 of 2 GPUs pass" in retest.log and "DRAIN" not in retest.log

    runs = (first.results, retest.results)
    text = words_of(site.shakedown("check", *runs, *rules))
    assert text.startswith("PASS: 6 of 6 GPUs pass")
    assert "waived until 2999-06-30: credit note 77" in text

    site.shakedown("signoff", *runs, *rules, "-o", "accepted")
    shutil.rmtree(tmp_path / "results")
    contract.unlink()
    site.shakedown("verify", "accepted")
    again = site.shakedown("check", "accepted", "--format", "json").stdout
    assert again == (tmp_path / "accepted/verdict.json").read_text()
    (gone,) = json.loads(again)["replaced"]
    assert (gone["device"], gone["successor"]) == (CORRUPT, SPARE)
    assert gone["findings"][0]["rule"] == "wrong_answer"
