"""The protocol's own checkers, against the real server."""

import json
import os
import subprocess

import pytest

from tests.standins.exa import Exa
from tests.support import needs
from tests.support.server import Reply
from tests.team.serving import LEGACY, MODERN, team_server
from webpith.hosts.installation import program

pytestmark = pytest.mark.system

# The other scenarios call the suite's own fixture tools, or need sessions, prompts, resources or logging.
SCENARIOS = {
    LEGACY: ("server-initialize", "ping", "tools-list", "tools-call-error", "dns-rebinding-protection"),
    MODERN: (
        *("server-stateless", "tools-list", "tools-call-error", "dns-rebinding-protection"),
        *("caching", "http-header-validation", "server-sse-multiple-streams"),
    ),
}
# And so do these checks within the scenarios above.
NOT_APPLICABLE = {
    "sep-2549-prompts-list-caching-hints",
    "sep-2549-resources-list-caching-hints",
    "sep-2549-resources-templates-list-caching-hints",
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
}


@pytest.fixture(scope="module")
def team():
    with team_server() as server:
        yield server


@pytest.mark.parametrize(("era", "scenario"), [(era, name) for era in SCENARIOS for name in SCENARIOS[era]])
def test_conformance_over_http(team, tmp_path, era, scenario):
    options = ["--url", team.url, "--scenario", scenario, "--spec-version", era, "--output-dir", tmp_path]
    subprocess.run([needs(program="conformance"), "server", *options], capture_output=True)
    checks = json.loads(next(tmp_path.rglob("checks.json")).read_text())
    assert any(check["status"] == "SUCCESS" for check in checks)
    assert not [each for each in checks if each["status"] == "FAILURE" and each["id"] not in NOT_APPLICABLE]


def inspect(*args, **env):
    env |= {name: os.environ[name] for name in ("WEBPITH_HOME", "PYTHONPATH")}
    passed = [word for name, value in env.items() for word in ("-e", f"{name}={value}")]
    command = [needs(program="mcp-inspector"), "--cli", *program(), "mcp", *passed, *args]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def test_the_inspector_finds_no_fault_in_the_schemas():
    listed, remarks = inspect("--method", "tools/list", "--strict", EXA_API_KEY="only-to-list-research")
    assert {"web_search", "web_fetch", "web_research"} <= {tool["name"] for tool in listed["tools"]}
    assert not remarks


def test_the_inspector_searches_and_fetches_over_stdio(site):
    url = site.add("/tides.txt", Reply("Spring tides follow the new moon.", type="text/plain"))
    exa = Exa()
    exa.add_page(url, "Spring tides follow the new moon.")
    env = exa.env | {"WEBPITH_PROVIDERS": "exa", "WEBPITH_ALLOW": site.host}
    try:
        for tool, argument, era in (
            ("web_search", "query=tides", "legacy"),
            ("web_fetch", f"url={url}", "modern"),
        ):
            call = ["--method", "tools/call", "--tool-name", tool, "--tool-arg", argument]
            text = inspect("--protocol-era", era, *call, **env)[0]["content"][0]["text"]
            assert url in text and "Spring tides follow the new moon." in text
    finally:
        exa.close()
