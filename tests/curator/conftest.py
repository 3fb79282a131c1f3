import re
import subprocess

import pytest

from tests.support.faces import COMMAND


class Review:
    """`webpith search --workflow summary-review`, waiting for a person."""

    def __init__(self, *args):
        command = [*COMMAND, "search", *args, "--workflow", "summary-review"]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
        )
        self.url = re.search(r"http://\S+", self.process.stderr.readline())[0]

    def outcome(self):
        output, errors = self.process.communicate(timeout=60)
        return self.process.returncode, output, errors


@pytest.fixture
def review(hits, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SSH_CONNECTION", "as if remote, so that no window opens")
    started = []

    def start(*args):
        started.append(Review(*args))
        return started[-1]

    yield start
    for each in started:
        each.process.kill()
        each.process.communicate()
