"""A real `webpith mcp --http` process, and requests to it in both eras of the protocol."""

import json
import os
import re
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx2

from tests.support.faces import COMMAND
from tests.support.processes import wait_until

MODERN, LEGACY = "2026-07-28", "2025-11-25"


class Team:
    def __init__(self, process, log):
        self.process, self._log = process, log
        wait_until(lambda: "/mcp" in self.log or process.poll() is not None)
        assert process.poll() is None, self.log
        self.url = re.search(r"http://\S+/mcp", self.log)[0]
        self.port = httpx2.URL(self.url).port

    @property
    def log(self):
        return self._log.read_text()


@contextmanager
def team_server(*args, **env):
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        # A server may outlive a test, so it takes nothing from the user and has a home of its own.
        own = {"HOME": folder, "WEBPITH_HOME": folder, "PATH": os.environ["PATH"]}
        own["PYTHONPATH"] = str(Path(__file__).parents[1] / "support" / "loopback")
        with log.open("w") as errors:
            process = subprocess.Popen(
                [*COMMAND, "mcp", "--http", "127.0.0.1:0", *args], env=own | env, stderr=errors
            )
        try:
            team = Team(process, log)
            team.home = Path(folder)
            yield team
        finally:
            process.terminate()
            try:
                process.wait(10)
            finally:
                process.kill()


def request(method, params=None, era=MODERN, **headers):
    """The keyword arguments of a POST."""
    params = dict(params or {})
    sent = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": era}
    if era == MODERN:
        sent |= {"Mcp-Method": method} | ({"Mcp-Name": params["name"]} if "name" in params else {})
        params["_meta"] = {
            "io.modelcontextprotocol/protocolVersion": era,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
    return {
        "json": {"jsonrpc": "2.0", "id": 1, "method": method, "params": params},
        "headers": sent | headers,
    }


def fetching(url, era=MODERN, **arguments):
    return request("tools/call", {"name": "web_fetch", "arguments": {"url": url, **arguments}}, era)


def post(url, sending):
    return httpx2.post(url, **sending, timeout=60, verify=False, trust_env=False)


def result_of(response):
    assert response.status_code == 200, response.text
    events = re.findall(r"^data: (.+)", response.text, re.MULTILINE)
    return json.loads(events[-1] if events else response.text)["result"]


def text_of(response):
    result = result_of(response)
    assert not result.get("isError"), result
    return result["content"][0]["text"]
