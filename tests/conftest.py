"""Every test gets an empty home, no keys, no proxy, and loopback as its whole network."""

import json
import os
import re
import runpy
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from tests.support.server import Server
from webpith.runtime import Runtime

LOOPBACK = Path(__file__).parent / "support" / "loopback"
USERS_OWN = re.compile(
    r"^(WEBPITH|PI|XDG|CODEX|GH|GITHUB|GOOGLE|SERPDIVE|SSL_CERT)_|_(KEY|BASE_URL|PROXY)$", re.IGNORECASE
)

runpy.run_path(str(LOOPBACK / "sitecustomize.py"))
hypothesis_settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
hypothesis_settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI: {report.longrepr}"
    return report


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """webpith's folder. The user's home is its parent."""
    user = tmp_path_factory.mktemp("user")
    for name in filter(USERS_OWN.search, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.setenv("USERPROFILE", str(user))
    monkeypatch.setenv("WEBPITH_HOME", str(user / "webpith"))
    monkeypatch.setenv("PYTHONPATH", str(LOOPBACK))
    monkeypatch.syspath_prepend(LOOPBACK)  # Workers are given our `sys.path`.
    monkeypatch.setattr("webpith.redaction._secrets", frozenset())
    return user / "webpith"


@pytest.fixture
def write_config(home):
    def write(**values):
        home.mkdir(exist_ok=True)
        (home / "config.json").write_text(json.dumps(values))

    return write


@pytest.fixture
def dns(monkeypatch):
    """`dns({"docs.test": "127.0.0.1"})` makes names resolve, here and in child processes."""
    return lambda hosts: monkeypatch.setenv("TEST_HOSTS", json.dumps(hosts))


@pytest.fixture
def serve():
    """Starts loopback servers that the guard does not allow."""
    servers = []

    def start(**options):
        servers.append(Server(**options))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def site(serve, monkeypatch):
    """A loopback server that may be fetched from."""
    server = serve()
    monkeypatch.setenv("WEBPITH_ALLOW", server.host)
    return server


@pytest.fixture
async def runtime():
    """Makes runtimes and closes them afterwards. One reads the environment when it is made."""
    made = []

    def make(settings=None, **options):
        made.append(Runtime(settings, **options))
        return made[-1]

    yield make
    for rt in made:
        await rt.aclose()


@pytest.fixture
def hits(serve, monkeypatch):
    """The only provider is a SearXNG that answers from this dict: query to (url, title, snippet) rows."""
    rows = {}

    def search(seen):
        found = rows.get(seen.params["q"], [])
        if not isinstance(found, list):
            return found() if callable(found) else found
        results = [dict(zip(("url", "title", "content"), row, strict=True)) for row in found]
        return {"query": seen.params["q"], "results": results, "unresponsive_engines": []}

    server = serve()
    server["/search"] = search
    monkeypatch.setenv("SEARXNG_BASE_URL", server.url)
    monkeypatch.setenv("WEBPITH_PROVIDERS", "searxng")
    return rows
