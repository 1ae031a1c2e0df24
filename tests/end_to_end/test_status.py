"""`status`, and what `check` and `show` say of a run that is still being measured."""

import json
import time

from scripted_site import TASKS, Site, gpus, wait_for, words_of

HOLD = f"at=point task={TASKS[1]} point=1 do=hold\n"


def status_when_held(site):
    def status():
        text = words_of(site.shakedown("status", "out", status=None))
        return site.log(at="point", task=TASKS[1], point=1) and "results 4" in text and text

    return wait_for(status)


def test_a_run_is_followed_to_its_end(tmp_path):
    site = Site(tmp_path, gpus(1) + HOLD)
    with site.start() as job:
        text = status_when_held(site)
        assert text.startswith("RUNNING for ") and " left" in text
        assert "nodes 0 of 1 done benchmarks 1 of 3 done" in text
        assert f"running {TASKS[1]} (cuda) on n0" in text
        for command in ("check", "show"):
            said = words_of(site.shakedown(command, "out", status=3))
            assert "INCOMPLETE: still running" in said
            assert "DRAIN" not in said and "no report" not in said and "collect" not in said
        verdict = json.loads(site.shakedown("check", "out", "--format=json", status=3).stdout)
        assert verdict["exclude"] == ""
        site.release()
        job.finish(0)
    text = words_of(site.shakedown("status", "out"))
    assert text.startswith("ENDED Run") and "nodes 1 of 1 done benchmarks 3 of 3 done" in text
    assert not list(site.out.glob(".*"))
    site.shakedown("check", "out")


def test_a_running_run_fails_once_a_result_is_wrong(tmp_path):
    wrong = f"at=point task={TASKS[0]} point=1 do=wrong_answer\n"
    site = Site(tmp_path, gpus(1) + wrong + HOLD)
    with site.start() as job:
        wait_for(lambda: site.log(at="point", task=TASKS[1], point=1))
        assert "FAILED 1 result" in words_of(site.shakedown("status", "out"))
        said = words_of(site.shakedown("check", "out", status=1))
        assert said.startswith("FAIL") and "still running" in said and "DRAIN" not in said
        site.release()
        job.finish(1)
    assert "DRAIN" in site.shakedown("check", "out", status=1).stdout


def test_a_killed_run_has_ended_here_at_once_and_elsewhere_by_its_silence(tmp_path):
    site = Site(tmp_path, gpus(1) + HOLD)
    with site.start() as job:
        status_when_held(site)
        job.kill()
        job.finish()
    text = words_of(site.shakedown("status", "out"))
    assert text.startswith("ENDED before all was measured") and "shakedown collect out" in text
    assert "DRAIN" in site.shakedown("check", "out", status=3).stdout

    file = site.out / ".running"
    for silence, state in ((0, "RUNNING"), (3600, "ENDED")):
        sign = json.loads(file.read_text())
        file.write_text(json.dumps({**sign, "space": "elsewhere", "time": time.time() - silence}))
        assert site.shakedown("status", "out").stdout.startswith(state)
    site.shakedown("collect", "out", status=3)
    assert not file.exists()


def test_a_folder_without_a_run_is_refused(tmp_path):
    site = Site(tmp_path, gpus(1))
    assert "tmp" in site.shakedown("status", "tmp", status=2).stderr
