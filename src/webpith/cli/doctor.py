"""`webpith doctor`."""

import os
import shutil
import sys
from importlib.util import find_spec
from typing import Any

import click
import msgspec

from ..config import paths
from ..config.load import Config
from ..errors import WebpithError
from ..net.proxies import Proxies, port_of
from ..routing.inventory import Status, ignored_settings, statuses
from ..runtime import Runtime
from ..version import VERSION
from .config import settings_in_force
from .options import json_option
from .output import print_json, print_text
from .running import run

_PROGRAMS = {
    "git": "repositories",
    "gh": "a GitHub login",
    "yt-dlp": "YouTube's fallback",
    "pi": "the Pi package",
}
_EXTRAS = {"browser": "playwright", "video": "av", "speech": "faster_whisper", "cookies": "rookie_cookies"}


@click.command("doctor")
@click.option(
    "--live", is_flag=True, help="Send one small query to each enabled provider; vendors may bill it."
)
@json_option
def command(live: bool, as_json: bool) -> None:
    """Show the files, settings, providers and proxy in use, with secrets masked."""
    report = run(lambda rt: _examine(rt, live))
    if as_json:
        print_json(report)
    else:
        print_text("\n".join(_lines(report)))
    if report["problems"] or any(status.live and not status.live.ok for status in report["providers"]):
        sys.exit(1)


async def _examine(rt: Runtime, live: bool) -> dict[str, Any]:
    config, problems = rt.config, []
    proxies, proxy = Proxies(config), {}
    try:
        for scheme in ("https", "http"):
            if url := proxies.of_scheme(scheme):
                proxy[scheme] = (
                    f"{url.scheme}://{'***@' if url.username else ''}{url.hostname}:{port_of(url)}"
                )
    except WebpithError as error:
        problems.append(str(error))
    try:
        providers = await statuses(rt, live=live)
    except WebpithError as error:
        providers = []
        problems.append(str(error))
    ignored = ignored_settings(config)
    return {
        "version": VERSION,
        "files": _files(config),
        "settings": _without(
            settings_in_force(config), {name for names in ignored.values() for name in names}
        ),
        "ignored": ignored,
        "providers": providers,
        "proxy": proxy,
        "programs": {name: shutil.which(name) for name in _PROGRAMS},
        "extras": {name: find_spec(module) is not None for name, module in _EXTRAS.items()},
        "warnings": proxies.warnings,
        "problems": problems,
    }


def _without(values: dict[str, Any], names: set[str], prefix: str = "") -> dict[str, Any]:
    """Ignored settings are not in force, and may hold secrets under names that we do not know."""
    return {
        name: _without(value, names, f"{prefix}{name}.") if isinstance(value, dict) else value
        for name, value in values.items()
        if prefix + name not in names
    }


def _files(config: Config) -> dict[str, str]:
    files = {str(config.path): "settings" if config.path.exists() else "settings; not there yet"}
    for path in filter(os.path.isfile, paths.pi_settings_files(config.env)):
        used = path == config.pi_path
        files[str(path)] = "settings of pi-web-access; ours win" if used else f"not read: {config.pi_path} is"
    data, cache = (str(paths.folder(config.env, purpose)) for purpose in ("data", "cache"))
    return files | ({data: "data and cache"} if data == cache else {data: "data", cache: "cache"})


def _provider_line(status: Status) -> str:
    line = f"{status.name:<15}{status.detail}{f', at {status.base_url}' if status.base_url else ''}"
    if probe := status.live:
        line += (
            f" · ok in {probe.seconds} s"
            if probe.ok
            else f" · failed ({probe.kind}) in {probe.seconds} s: {probe.error}"
        )
    return line


def _lines(report: dict[str, Any]) -> list[str]:
    providers = report["providers"]
    settings = {name: value for name, value in report["settings"].items() if value not in (None, {})}
    sections = {
        "Problems": report["problems"] + report["warnings"],
        "Files": [f"{path} ({role})" for path, role in report["files"].items()],
        "Settings in force": [
            f"{name} = {msgspec.json.encode(value).decode()}" for name, value in settings.items()
        ],
        "Ignored settings": [f"{path}: {', '.join(names)}" for path, names in report["ignored"].items()],
        "Providers, in order of use": [_provider_line(status) for status in providers if status.enabled],
        "Other providers": [_provider_line(status) for status in providers if not status.enabled],
        "Proxy": [f"{scheme}: {url}" for scheme, url in report["proxy"].items()] or ["none"],
        "Programs": [
            f"{name:<15}{path or f'not found; for {_PROGRAMS[name]}'}"
            for name, path in report["programs"].items()
        ],
        "Extras": [
            f"{name:<15}{'installed' if there else 'not installed'}"
            for name, there in report["extras"].items()
        ],
    }
    lines = [f"webpith {report['version']}"]
    for title, rows in sections.items():
        lines += ["", f"## {title}", *rows] if rows else []
    return lines
