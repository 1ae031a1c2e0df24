"""docs/commands.md against the program's own help."""

import re

from programs import SOURCE, shakedown


def documented_options():
    """A command's row starts with its name; rows that start with an option belong to `run`."""
    options = {}
    page = (SOURCE / "docs/commands.md").read_text().partition("\n## Exit status")[0]
    for usage in re.findall(r"^\| `([^`]+)`", page, re.M):
        command = "run" if usage.startswith("-") else usage.split()[0]
        named = re.findall(r"--[a-z-]+", re.sub(r"(?<!\w)-o ", "--output ", usage))
        options.setdefault(command, set()).update(named)
    for command in re.findall(r"^\| `([a-z-]+) [^`]*\[OPTIONS\]", page, re.M):
        options[command] = options["run"] - (set() if command == "run" else {"--mpi-allreduce"})
    return options


def offered_options(command):
    text = shakedown(command, "--help").stdout
    return set(re.findall(r"^ +(?:-\w, *)?(--[a-z-]+)", text.partition("Examples:")[0], re.M))


def test_the_reference_has_exactly_the_commands_and_options_of_the_program():
    listed = shakedown("--help").stdout.partition("Subcommands:")[2]
    commands = re.findall(r"^  ([a-z][a-z-]+) ", listed, re.M)
    assert documented_options() == {name: offered_options(name) - {"--help"} for name in commands}
