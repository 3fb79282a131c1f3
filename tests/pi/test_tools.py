import json
import shlex
import sys

import pytest

from tests.pi.driving import ROOT
from tests.support.faces import cli
from tests.support.server import Reply

pytestmark = pytest.mark.system


def test_the_model_searches_and_gets_a_long_page_whole(pi, site):
    page = "\n\n".join(f"Paragraph {n} of a page that is longer than Pi lets through." for n in range(600))
    url = site.add("/long.txt", Reply(page, type="text/plain"))
    pi.model.script = [
        ("web_search", {"query": "spring tides"}),
        ("web_fetch", {"url": url, "tokens": 20_000}),
        ("web_fetch", {"url": f"{site.url}/missing"}),
    ]
    events = [json.loads(line) for line in pi.prompt().stdout.split("\n") if line]
    assert [event["isError"] for event in events if event["type"] == "tool_execution_end"] == [
        False,
        False,
        True,
    ]
    found, fetched, failed = pi.model.said("tool")
    assert "Page 1 on spring tides" in found and "attempts" not in found
    assert page in fetched
    assert failed.startswith("⟫ Failed (not-found)")
    assert pi.model.tools == ["web_search", "web_fetch", "web_answer", "web_code", "web_research"]
    assert "skills/webpith/SKILL.md" in json.dumps(pi.model.requests[0]["messages"][0])


def test_set_up_names_the_program_and_the_tool_set(pi):
    (pi.bin / "webpith").unlink()
    (pi.bin / "pi").symlink_to(pi.program)
    assert cli("setup", "pi", "--toolset", "deepsearch", env=pi.env).returncode == 0
    pi.prompt()
    assert "crawling_exa" in pi.model.tools and "web_fetch" not in pi.model.tools


def test_without_webpith_it_goes_through_uv_or_says_how_to_install(pi):
    (pi.bin / "webpith").unlink()
    assert "webpith is not installed" in pi.prompt().stderr and not pi.model.tools
    log = pi.user / "uv.log"
    note = f'echo "$UV_PROJECT_ENVIRONMENT $*" > {shlex.quote(str(log))}'
    pi.add_program("uv", f'{note}; shift 5; exec {shlex.quote(sys.executable)} -m webpith "$@"')
    pi.prompt()
    assert "web_search" in pi.model.tools
    environment, _, arguments = log.read_text().partition(" run ")
    assert environment.startswith(str(pi.user)) and f"--project {ROOT}/ webpith mcp" in arguments


def test_slash_commands_without_a_terminal(pi):
    with pi.rpc() as rpc:
        workflows = [rpc.command(f"/curator {word}").split()[-1] for word in ("", "", "auto-summary")]
        assert workflows == ["summary-review", "none", "auto-summary"]
        assert cli("config", "get", "workflow").stdout == "auto-summary\n"
        assert "Use: /curator" in rpc.command("/curator sometimes")
        assert "web_search" in rpc.command("/exa-settings")
        status = rpc.command("/exa-auth")
        assert "EXA_API_KEY" in status and pi.env["EXA_API_KEY"] not in status
        assert "pasted-key" not in rpc.command("/exa-auth status pasted-key")
        assert "webpith auth set" in rpc.command("/web-auth set brave")
    assert not pi.model.requests
