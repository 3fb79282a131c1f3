"""What each agent needs: where it lists servers, the form of an entry, its own commands, its skill folder."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import platformdirs
from msgspec import Struct

from ..config.paths import Env, expand
from ..providers.registry import KEYS
from .configs import Place
from .installation import NAME

_GENERAL_VARIABLES = re.compile(
    r"WEBPITH_\w+|(?i:(https?|all|no)_proxy)|SSL_CERT_(FILE|DIR)|XDG_(CONFIG|DATA|CACHE)_HOME"
)


class Agent(Struct, frozen=True, kw_only=True):
    places: Sequence[Place]
    """The first is for a new file."""
    skills: Path
    fixed: dict[str, Any] = {}
    """What an entry has besides the command."""
    one_list: bool = False
    """The program and its arguments are one list."""
    add: Callable[[list[str]], list[str]] | None = None
    remove: list[str] | None = None

    def entry(self, command: list[str]) -> dict[str, Any]:
        return {"command": command} if self.one_list else {"command": command[0], "args": command[1:]}

    def command_of(self, entry: dict[str, Any]) -> list[str]:
        command = entry["command"]
        return command if isinstance(command, list) else [command, *entry.get("args", [])]


def _our_variables(env: Env) -> list[str]:
    """The names, never the values, of those now set that the server reads. Codex passes on no others."""

    known = {name for key in KEYS.values() for name in key.variables}
    known |= {f"{vendor.upper()}_BASE_URL" for vendor in (*KEYS, "searxng")}
    return sorted(name for name in env if name in known or _GENERAL_VARIABLES.fullmatch(name))


def agents(env: Env) -> dict[str, Agent]:
    def folder(variable: str, default: str) -> Path:
        return expand(env.get(variable) or default)

    servers, shared_skills = ("mcpServers", NAME), expand("~/.agents/skills")
    opencode = folder("XDG_CONFIG_HOME", "~/.config") / "opencode"
    vscode = platformdirs.user_config_path("Code", appauthor=False, roaming=True) / "User"
    return {
        "claude": Agent(
            places=[Place(folder("CLAUDE_CONFIG_DIR", "~") / ".claude.json", servers)],
            skills=folder("CLAUDE_CONFIG_DIR", "~/.claude") / "skills",
            add=lambda command: ["claude", "mcp", "add", "--scope", "user", NAME, "--", *command],
            remove=["claude", "mcp", "remove", "--scope", "user", NAME],
        ),
        "codex": Agent(
            places=[Place(folder("CODEX_HOME", "~/.codex") / "config.toml", ("mcp_servers", NAME))],
            skills=shared_skills,
            # Unless a server is required, Codex waits one second and starts the turn without it.
            fixed={"required": True} | ({"env_vars": needed} if (needed := _our_variables(env)) else {}),
            add=lambda command: ["codex", "mcp", "add", NAME, "--", *command],
            remove=["codex", "mcp", "remove", NAME],
        ),
        "cursor": Agent(places=[Place(expand("~/.cursor/mcp.json"), servers)], skills=shared_skills),
        "vscode": Agent(
            places=[
                Place(expand("~/.copilot/mcp-config.json"), servers),
                Place(vscode / "mcp.json", ("servers", NAME)),
            ],
            skills=shared_skills,
            add=lambda command: [
                *("code", "--add-mcp"),
                json.dumps({"name": NAME, "command": command[0], "args": command[1:]}),
            ],
        ),
        "gemini": Agent(
            places=[Place(folder("GEMINI_CLI_HOME", "~") / ".gemini" / "settings.json", servers)],
            skills=shared_skills,
            add=lambda command: ["gemini", "mcp", "add", "-s", "user", NAME, command[0], "--", *command[1:]],
            remove=["gemini", "mcp", "remove", "-s", "user", NAME],
        ),
        "opencode": Agent(
            places=[
                Place(opencode / name, keys)
                for keys in (("mcp", NAME), ("mcp", "servers", NAME))  # Version 1, version 2.
                for name in ("opencode.json", "opencode.jsonc")
            ],
            skills=shared_skills,
            fixed={"type": "local"},
            one_list=True,
        ),
    }
