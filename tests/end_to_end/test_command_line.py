"""Finding one's way to a command."""

from programs import shakedown


def test_help_is_a_command_too():
    assert shakedown("help").stdout == shakedown("--help").stdout
    assert shakedown("help", "check").stdout == shakedown("check", "--help").stdout


def test_no_command_is_bad_usage_and_lists_them():
    done = shakedown(status=2)
    assert "Give the acceptance verdict" in done.stderr and not done.stdout


def test_mistyped_command_gets_the_nearest():
    assert "the nearest is `check`" in shakedown("chekc", "results/1", status=2).stderr
