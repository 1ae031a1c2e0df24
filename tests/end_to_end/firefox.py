"""Headless Firefox, driven over its own Marionette protocol on loopback."""

import contextlib
import json
import shutil
import socket
import subprocess
import time

import pytest

PREFERENCES = {
    "marionette.port": 0,  # any that is free; it is then written to the profile
    "network.dns.disabled": True,  # with the next three, it reaches no other host
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


def port_of(profile, process):
    note = profile / "MarionetteActivePort"
    deadline = time.monotonic() + 120
    while not (note.exists() and note.read_text()):
        assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
        time.sleep(0.1)
    return int(note.read_text())


def next_message(stream):
    """Each is its length, a colon, and JSON."""
    length = b""
    while (digit := stream.read(1)).isdigit():
        length += digit
    return json.loads(stream.read(int(length)))


@contextlib.contextmanager
def firefox(profile):
    """Gives a function that sends a WebDriver command, and returns its result."""
    if not shutil.which("firefox-esr"):
        pytest.skip("firefox-esr is not on PATH")
    profile.mkdir()
    lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    arguments = ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile]
    with contextlib.ExitStack() as stack:
        process = stack.enter_context(subprocess.Popen(["env", f"HOME={profile}", *arguments]))
        stack.callback(process.terminate)
        address = ("127.0.0.1", port_of(profile, process))
        connection = stack.enter_context(socket.create_connection(address, timeout=120))
        stream = stack.enter_context(connection.makefile("rb"))
        next_message(stream)  # its greeting

        def command(name, **parameters):
            request = json.dumps([0, 1, f"WebDriver:{name}", parameters]).encode()
            connection.sendall(b"%d:%s" % (len(request), request))
            _, _, error, result = next_message(stream)
            assert error is None
            return result

        command("NewSession")
        yield command
