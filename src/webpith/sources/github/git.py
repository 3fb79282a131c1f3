"""Running git so that it asks nobody, runs nothing of a repository's, and dials only through the guard."""

import os
import re
import shutil
from base64 import b64encode
from pathlib import Path

from ...errors import Kind, WebpithError
from ...net.gate import open_gate
from ...programs import Finished, run_program
from ...redaction import remember
from .hub import Hub

_INHERITED = re.compile(
    r"PATH(EXT)?|TMPDIR|TE?MP|SYSTEMROOT|COMSPEC|DEVELOPER_DIR|(DY)?LD_LIBRARY_PATH|GIT_EXEC_PATH"
    r"|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR)"
)
_SETTINGS = {
    "credential.helper": "",
    "core.askPass": "",
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.symlinks": "false",  # A link becomes a file that holds its target's name.
    "core.longpaths": "true",
    "init.templateDir": "",
    "maintenance.auto": "false",
    "gc.auto": "0",
}
_LOGIN_WANTED = re.compile(r"could not read Username|Authentication failed|error: 40[13]")


def find_git(hub: Hub) -> str | None:
    return shutil.which("git", path=hub.rt.config.env.get("PATH"))


def _environment(hub: Hub, home: Path, more: dict[str, str]) -> dict[str, str]:
    """With another home, git reads neither the user's settings and address rewrites nor their .netrc."""
    env = {name: value for name, value in hub.rt.config.env.items() if _INHERITED.fullmatch(name.upper())}
    if certificates := env.get("SSL_CERT_FILE"):
        env.setdefault("GIT_SSL_CAINFO", certificates)
    settings = _SETTINGS | more
    for number, (name, value) in enumerate(settings.items()):
        env |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
    return env | {
        "GIT_CONFIG_COUNT": str(len(settings)),
        "HOME": str(home / ".git" / "no-home"),
        "GIT_CEILING_DIRECTORIES": str(home.parent),
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ALLOW_PROTOCOL": "http:https",
        "LC_ALL": "C",
    }


async def local(hub: Hub, folder: Path, *arguments: str) -> bytes:
    command = [find_git(hub) or "git", *arguments]
    return _checked(
        hub, await run_program(command, env=_environment(hub, folder, {}), cwd=folder, limit=128 << 20)
    )


async def remote(hub: Hub, folder: Path, *arguments: str) -> bytes:
    """The token goes by the environment, which other users cannot list and no clone keeps."""
    async with open_gate(hub.rt.http, [hub.site] if hub.trusts(hub.site) else []) as gate:
        settings = {"http.proxy": gate.url}
        if hub.token:
            remember(login := b64encode(f"x-access-token:{hub.token}".encode()).decode())
            # After a redirect git would send the header to the new host.
            settings |= {"http.extraHeader": f"Authorization: Basic {login}", "http.followRedirects": "false"}
        env = gate.env(_environment(hub, folder, settings))
        done = await run_program([find_git(hub) or "git", *arguments], env=env, cwd=folder)
    if done.status and gate.errors:
        raise gate.errors[0]
    return _checked(hub, done)


def _checked(hub: Hub, done: Finished) -> bytes:
    if not done.status:
        return done.output
    if _LOGIN_WANTED.search(done.errors):
        message = f"The repository asks for a login: it is private, or does not exist. {hub.sign_in}"
        raise WebpithError(message, Kind.AUTH, provider="github", status=401)
    if re.search("repository .*not found", done.errors, re.IGNORECASE):
        message = f"GitHub has no such repository. Check the address. {hub.sign_in}"
        raise WebpithError(message, Kind.NOT_FOUND, provider="github", status=404)
    if "not our ref" in done.errors:
        raise WebpithError("The repository has no such commit. Check the address.", Kind.NOT_FOUND)
    said = " ".join(done.errors.split())[-240:].rstrip(".")
    raise WebpithError(f"git failed ({said}). A retry may help.", Kind.TRANSIENT)
