"""The skill and the example agent, run as written."""

import ast
import json
import os
import re
import runpy
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import webpith
from tests.standins.chat import Chat, completion
from tests.standins.exa import Exa
from tests.support import needs
from webpith.hosts.installation import skill

ROOT = Path(__file__).parents[2]


@pytest.fixture
def exa(monkeypatch):
    server = Exa()
    for name, value in (server.env | {"WEBPITH_PROVIDERS": "exa"}).items():
        monkeypatch.setenv(name, value)
    yield server
    server.close()


def test_the_skill_is_short_and_named_as_hosts_require():
    head = re.match(r"---\nname: webpith\ndescription: (.+)\n---\n", skill().decode())
    assert len(head[1]) <= 1024 and ": " not in head[1] and len(skill()) < 2500


@pytest.mark.anyio
async def test_every_example_of_the_skill_runs_with_listed_parameters(exa, site):
    page = (
        "<title>WAL</title><p>In WAL mode readers do not block writers, and a writer does not block them.</p>"
    )
    url = site.add("/wal.html", page)
    exa.add_page("https://sqlite.org/wal.html", "SQLite WAL:\n```python\nsqlite3.connect(path)\n```")
    examples = "".join(re.findall(r"```tool\n(.*?)```", skill().decode(), re.DOTALL))
    called = set()
    async with webpith.Client() as web:
        toolbox = webpith.Toolbox(web)
        listed = {tool["name"]: tool["parameters"]["properties"] for tool in toolbox.definitions()}
        for example in examples.replace("https://sqlite.org/wal.html", url).splitlines():
            call = ast.parse(example, mode="eval").body
            arguments = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
            if "id" in arguments:
                arguments["id"] = next(iter(exa.agent.runs))
                exa.agent.finish(arguments["id"])
            assert arguments.keys() <= listed[call.func.id].keys(), example
            reply = await toolbox.call(call.func.id, arguments)
            assert not reply.failed, (example, reply.text)
            called.add(call.func.id)
    assert called == listed.keys() and "Findings on" in reply.text


@pytest.mark.sdk
def test_the_example_loop_hands_replies_and_failures_to_the_model(exa, serve):
    needs(module="openai")
    functions = [
        {"name": "web_search", "arguments": json.dumps({"query": "tides"})},
        {"name": "web_fetch", "arguments": "{not json"},
    ]
    calls = [{"id": f"call{n}", "type": "function", "function": each} for n, each in enumerate(functions)]
    turns = iter([completion("", "tool_calls", tool_calls=calls), "The moon causes them."])
    chat = Chat(serve(), key="sk-test-key", answer=lambda body: next(turns))
    example = ROOT / "examples" / "tool_loop.py"
    done = subprocess.run(
        [sys.executable, example, "m", "Why?"], env=os.environ | chat.env, capture_output=True
    )
    assert done.stdout.strip() == b"The moon causes them.", done.stderr
    *_, found, failed = chat.requests[1]["messages"]
    assert found["tool_call_id"] == "call0" and "Page 1 on tides" in found["content"]
    assert failed["content"].startswith("⟫ Failed (usage)")
    assert runpy.run_path(str(example))["SYSTEM"] in (ROOT / "docs" / "own-agent.md").read_text()


def test_the_wheel_holds_what_the_pi_manifest_names(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    with zipfile.ZipFile(
        next(WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"]))
    ) as wheel:
        assert wheel.read("webpith/bundle/skills/webpith/SKILL.md") == skill()
        (extension,) = json.loads(wheel.read("webpith/bundle/package.json"))["pi"]["extensions"]
        assert b"registerMcpServer" in wheel.read(f"webpith/bundle/{extension.removeprefix('./')}")
