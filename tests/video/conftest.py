import os
import sys

import pytest

from tests.standins.youtube import YouTube
from tests.support import needs
from tests.support.videos import make_video
from webpith import sources
from webpith.model.fetch import FetchOptions


@pytest.fixture
def youtube(serve, monkeypatch):
    standin = YouTube(serve())
    monkeypatch.setenv("YOUTUBE_BASE_URL", standin.server.url)
    return standin


@pytest.fixture
def fetch(runtime):
    """`await fetch(target, prompt=...)`. Calls with the same settings and `env` share a runtime."""
    made = {}

    def fetch(target, settings=None, env=None, **options):
        key = repr((settings, env))
        made[key] = made.get(key) or runtime(settings, env=os.environ | (env or {}))
        return sources.fetch(made[key], str(target), FetchOptions(**options))

    return fetch


@pytest.fixture
def make(tmp_path):
    needs(module="av")
    return lambda name="clip.mp4", *args, **options: make_video(tmp_path / name, *args, **options)


@pytest.fixture
def without(monkeypatch, tmp_path):
    """`without("av")` makes modules look uninstalled to this process."""
    monkeypatch.setenv("PATH", str(tmp_path))
    return lambda *names: [monkeypatch.setitem(sys.modules, name, None) for name in names]


@pytest.fixture
def lecture():
    """Ten minutes of cues, in which one thing is said only at 7:30."""
    cues = [(5 * n, 5 * n + 4.5, f"Point {n} is about gardening in general.") for n in range(120)]
    cues[90] = (450, 454.5, "Prune the quince in late February.")
    return cues
