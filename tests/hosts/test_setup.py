import json
import os
import sys
import tomllib

import pytest
from click.testing import CliRunner

from tests.support.faces import cli
from webpith.cli.root import root
from webpith.errors import WebpithError
from webpith.hosts import jsonc
from webpith.hosts.installation import bundle, program, skill

pytestmark = pytest.mark.usefixtures("programs")

SERVER = [*program(), "mcp"]
ENTRY = {"command": SERVER[0], "args": SERVER[1:]}
CODEX_OWN = {"required": True, "env_vars": ["WEBPITH_HOME"]}
WRITTEN = {
    "claude": (".claude.json", {"mcpServers": {"webpith": ENTRY}}),
    "codex": (".codex/config.toml", {"mcp_servers": {"webpith": ENTRY | CODEX_OWN}}),
    "cursor": (".cursor/mcp.json", {"mcpServers": {"webpith": ENTRY}}),
    "vscode": (".copilot/mcp-config.json", {"mcpServers": {"webpith": ENTRY}}),
    "gemini": (".gemini/settings.json", {"mcpServers": {"webpith": ENTRY}}),
    "opencode": (
        ".config/opencode/opencode.json",
        {"mcp": {"webpith": {"type": "local", "command": SERVER}}},
    ),
    "pi": (".pi/agent/settings.json", {"packages": [str(bundle())]}),
}


def set_up(*args):
    return CliRunner().invoke(root, ["setup", *args], catch_exceptions=False).output


def files(user):
    return {path: path.read_bytes() for path in user.rglob("*") if path.is_file()}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def stand_in(programs, name, code=""):
    """A host's command that logs its arguments."""
    log = programs / f"{name}.log"
    script = f"import json, sys\nprint(json.dumps(sys.argv[1:]), file=open({str(log)!r}, 'a'))\n{code}"
    write(programs / name, f"#!{sys.executable}\n{script}").chmod(0o755)
    return lambda: [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


@pytest.mark.parametrize("host", WRITTEN)
def test_print_set_up_repeat_and_remove(user, host):
    name, expected = WRITTEN[host]
    assert str(user / name) in set_up(host, "--print")
    assert not files(user)

    assert str(user / name) in set_up(host)
    assert (tomllib.loads if host == "codex" else json.loads)((user / name).read_text()) == expected
    if host != "pi":
        folder = ".claude" if host == "claude" else ".agents"
        assert (user / folder / "skills/webpith/SKILL.md").read_bytes() == skill()

    before = files(user)
    assert "already set up" in set_up(host)
    assert "Remove" in set_up(host, "--remove", "--print")
    assert files(user) == before

    set_up(host, "--remove")
    assert list(files(user)) == [user / name]
    assert "webpith" not in (user / name).read_text() and str(bundle()) not in (user / name).read_text()
    assert "not set up" in set_up(host, "--remove")


@pytest.mark.anyio
async def test_the_registered_command_serves_the_chosen_tools_from_any_folder(user, tmp_path):
    from mcp import Client, StdioServerParameters

    write(tmp_path / "click.py", "raise SystemExit('a module of the project was run')")
    set_up("cursor")
    entry = json.loads((user / ".cursor/mcp.json").read_text())["mcpServers"]["webpith"]
    async with Client(StdioServerParameters(**entry, env=dict(os.environ), cwd=tmp_path)) as client:
        assert "web_search" in [tool.name for tool in (await client.list_tools()).tools]


@pytest.mark.parametrize(
    ("host", "name", "arguments"),
    [
        ("claude", "claude", ["mcp", "add", "--scope", "user", "webpith", "--", *SERVER]),
        ("codex", "codex", ["mcp", "add", "webpith", "--", *SERVER]),
        ("gemini", "gemini", ["mcp", "add", "-s", "user", "webpith", SERVER[0], "--", *SERVER[1:]]),
        ("vscode", "code", ["--add-mcp", json.dumps({"name": "webpith"} | ENTRY)]),
        ("pi", "pi", ["install", str(bundle())]),
    ],
)
def test_the_hosts_own_command_is_used(programs, host, name, arguments):
    calls = stand_in(programs, name)
    assert f"Run: {name}" in set_up(host, "--print") and not calls()
    set_up(host)
    assert calls() == [arguments]


def test_a_failing_command_is_a_failure_with_the_snippet(programs):
    stand_in(programs, "claude", "sys.exit('not logged in')")
    done = cli("setup", "claude")
    assert done.returncode == 1 and "not logged in" in done.stderr and '"mcpServers"' in done.stderr


def test_a_file_with_comments_is_not_left_to_the_hosts_command(user, programs):
    calls = stand_in(programs, "gemini")
    text = '{\n  // mine\n  "mcpServers": {\n    "other": {"command": "x"}\n  }\n}\n'
    path = write(user / ".gemini/settings.json", text)
    set_up("gemini")
    assert jsonc.parse(path.read_text())["mcpServers"] == {"other": {"command": "x"}, "webpith": ENTRY}
    set_up("gemini", "--remove")
    assert path.read_text() == text and not calls()


@pytest.mark.parametrize(
    "data",
    [
        b'{"mcpServers": {',
        b"[]",
        b'{"mcpServers": []}',
        "{}".encode("utf-16"),
        b'{"mcpServers": {"webpith": {"url": "u"}}}',
    ],
)
def test_a_file_that_cannot_be_changed_safely_stays_and_the_snippet_is_given(user, data):
    (path := write(user / ".cursor/mcp.json", "")).write_bytes(data)
    with pytest.raises(WebpithError, match=r'(?s)mcp\.json.*by hand.*"args"'):
        set_up("cursor")
    assert files(user) == {path: data}


def test_an_old_entry_keeps_the_users_keys_options_link_and_mode(user):
    old = {"command": "/gone/webpith", "args": ["mcp", "--toolset", "seltz"], "env": {"K": "private-key"}}
    real = write(user / "dotfiles/mcp.json", json.dumps({"mcpServers": {"webpith": old}}))
    real.chmod(0o640)
    (user / ".cursor").mkdir()
    (user / ".cursor/mcp.json").symlink_to(real)
    for arguments, toolset in (((), "seltz"), (("--toolset", "pi-exa"), "pi-exa")):
        assert "private-key" not in set_up("cursor", *arguments)
        now = old | {"command": SERVER[0], "args": [*SERVER[1:], "--toolset", toolset]}
        assert json.loads(real.read_text())["mcpServers"]["webpith"] == now
    assert (user / ".cursor/mcp.json").is_symlink() and real.stat().st_mode & 0o777 == 0o640


def test_opencode_gets_the_entry_where_its_other_servers_are(user):
    path = write(user / ".config/opencode/opencode.jsonc", '{"mcp": {"servers": {"a": {}}}} // version 2')
    set_up("opencode")
    assert list(jsonc.parse(path.read_text())["mcp"]["servers"]) == ["a", "webpith"]
    assert not path.with_suffix(".json").exists()


def test_the_shared_skill_stays_while_in_use_and_edits_are_never_lost(user):
    path = write(user / ".agents/skills/webpith/SKILL.md", "my edits")
    set_up("cursor")
    set_up("codex")
    assert "codex still uses it" in set_up("cursor", "--remove") and path.read_bytes() == skill()
    assert path.with_name("SKILL.md.1.bak").read_text() == "my edits"
    path.write_text("more edits")
    set_up("codex", "--remove")
    assert path.read_text() == "more edits"


def test_pi_is_not_given_a_second_copy_of_the_package(user):
    packages = {"packages": ["npm:other", {"source": "git:example.org/team/webpith@v1"}]}
    path = write(user / ".pi/agent/settings.json", json.dumps(packages))
    set_up("pi")
    assert json.loads(path.read_text()) == packages
    set_up("pi", "--remove")
    assert json.loads(path.read_text()) == {"packages": ["npm:other"]}


def test_codex_is_told_the_names_of_the_keys_and_proxies_in_use(user, monkeypatch):
    for name in ("EXA_API_KEY", "https_proxy", "UNRELATED_API_KEY"):
        monkeypatch.setenv(name, "private-value")
    shown, text = set_up("codex"), (user / ".codex/config.toml").read_text()
    assert tomllib.loads(text)["mcp_servers"]["webpith"]["env_vars"] == [
        "EXA_API_KEY",
        "WEBPITH_HOME",
        "https_proxy",
    ]
    assert "private-value" not in shown + text
