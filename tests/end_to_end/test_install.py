"""The installed tree, its module file and its completion. .ci/prove-install runs jobs from it."""

import os
import re
import shutil

import pytest
from programs import BIN, BUILD, SOURCE, run, shakedown


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved tree")


def complete(*words):
    """What Bash offers for the last of these words after `shakedown`."""
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _shakedown "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}" """
    completion = SOURCE / "packaging/completion.bash"
    return set(run("bash", "-c", script, completion, BIN / "shakedown", *words).stdout.split())


def test_every_program_is_installed_and_no_test_program(prefix):
    assert sorted(os.listdir(prefix / "bin")) == sorted(os.listdir(BIN))


def test_scripts_stay_executable(prefix):
    for folder in ("jobs", "slurm"):
        for script in (SOURCE / folder).iterdir():
            installed = prefix / "share/shakedown" / folder / script.name
            assert installed.exists()
            assert os.access(installed, os.X_OK) == os.access(script, os.X_OK)


def test_a_moved_tree_finds_its_own_workers(prefix):
    listed = run(prefix / "bin/shakedown", "devices", cwd="/").stdout
    assert "opencl" in listed


@pytest.mark.skipif(not shutil.which("modulecmd"), reason="Environment Modules is not installed")
@pytest.mark.parametrize("linked", [False, True])
def test_the_module_file_follows_the_tree(prefix, tmp_path, linked):
    modules = prefix / "share/modulefiles"
    if linked:
        (tmp_path / "shakedown").mkdir()
        (tmp_path / "shakedown/1").symlink_to(next((modules / "shakedown").iterdir()))
    script = """eval "$(modulecmd bash load shakedown)"; type -P shakedown; echo "$SHAKEDOWN_ROOT" """
    said = run("bash", "-c", script, env={"MODULEPATH": tmp_path if linked else modules}).stdout
    assert said.splitlines() == [str(prefix / "bin/shakedown"), str(prefix)]


def test_completion_offers_commands_suites_and_choices():
    assert complete("co") == {"collect", "compare"}
    assert complete("--v") == {"--version"}
    assert complete("run", "") == {"quick", "full", "soak", "fabric"}
    assert complete("run", "--device-type", "") == {"gpu", "cpu", "auto"}
    assert complete("run", "--only", "mem") == {"memory.bandwidth", "memory.errors"}
    assert complete("export", "--format", "=", "p") == {"prometheus"}
    assert complete("show", "res") == set()


def test_completion_offers_every_option_of_every_command():
    commands = complete("")
    assert len(commands) >= 13
    for command in commands:
        usage = shakedown(command, "--help").stdout.split("Examples:")[0]
        offered = complete(command, "--")
        assert offered >= set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", usage, re.MULTILINE))
        assert all(option in usage for option in offered) and "--help" in offered


def test_quickstart_refuses_an_unknown_word():
    assert "usage:" in run(SOURCE / "quickstart", "tset", status=2).stderr
