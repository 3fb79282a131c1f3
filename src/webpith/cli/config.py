"""`webpith config`."""

import os
from typing import Any

import click
import msgspec

from ..arguments.coerce import folded
from ..config import paths
from ..config.load import Config, save_setting, split_list
from ..config.schema import SearchRouting, Settings
from ..errors import WebpithError
from ..redaction import redact
from ..runtime import Runtime
from ..toolsets.spec import TOOLSETS, load_toolset
from ..toolsets.toolbox import Toolbox, switched_on
from .options import json_option, json_or_text
from .output import print_json, print_text

_PROVIDER_SETTING_ENDINGS = ("BaseUrl", "Url", "Model", "Headers", "Depth")


def _masked(name: str, value: Any) -> Any:
    if name.endswith(("ApiKey", "Headers", "Token")):
        return "********"
    if isinstance(value, dict):
        return {key: _masked(key, inner) for key, inner in value.items()}
    if name == "proxy" and isinstance(value, str) and "://" not in value:
        value = f"http://{value}"
    return redact(value) if isinstance(value, str) else value


def settings_in_force(config: Config) -> dict[str, Any]:
    """Defaults included, secrets masked."""
    shown: dict[str, Any] = _masked("", config.values | msgspec.to_builtins(config.settings))
    return shown


def _flat(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in values.items():
        flat |= (
            _flat(value, f"{prefix}{name}.") if isinstance(value, dict) and value else {prefix + name: value}
        )
    return flat


@click.group("config", invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """Show or change settings, and switch tools on and off."""
    if context.invoked_subcommand is None:
        values = settings_in_force(Config())
        if as_json:
            print_json(values)
        else:
            print_text(
                "\n".join(f"{k} = {msgspec.json.encode(v).decode()}" for k, v in _flat(values).items())
            )


@command.command("path")
@json_option
def path(as_json: bool) -> None:
    """Print where the settings file is."""
    _say({"path": str(paths.folder(os.environ, "config") / "config.json")}, "{path}", as_json)


@command.command("get")
@click.argument("name")
@json_option
def get(name: str, as_json: bool) -> None:
    """Print one setting."""
    value: Any = settings_in_force(Config())
    for step in _proper_name(name).split("."):
        value = value.get(step) if isinstance(value, dict) else None
    (print_text if isinstance(value, str) and not as_json else print_json)(value)


def _defaults() -> dict[str, Any]:
    return _flat(msgspec.to_builtins(Settings(search_routing=SearchRouting())))


def _proper_name(name: str) -> str:
    """A typing mistake is refused here, or it would be stored and never used."""
    known = {folded(step): step for full in _defaults() for step in (full, full.partition(".")[0])}
    if (
        folded(name) in known
        or name.startswith("tools.")
        or name.endswith((*_PROVIDER_SETTING_ENDINGS, "ApiKey"))
    ):
        return known.get(folded(name), name)
    from difflib import get_close_matches

    near = "".join(f" Did you mean {known[match]}?" for match in get_close_matches(folded(name), known, 1))
    raise WebpithError(f"Unknown setting {name!r}.{near} 'webpith config' lists them.")


@command.command("set")
@click.argument("name")
@click.argument("value")
@json_option
def set_(name: str, value: str, as_json: bool) -> None:
    """Store a setting, such as: set githubClone.enabled false. VALUE is JSON or plain text."""
    name, parsed = _proper_name(name), json_or_text(value)
    if isinstance(parsed, str) and _defaults().get(name) == []:
        parsed = split_list(parsed)
    save_setting(os.environ, name, parsed)
    _say({"name": name, "value": _masked(name, parsed)}, "Set {name}.", as_json)


@command.command("unset")
@click.argument("name")
@json_option
def unset(name: str, as_json: bool) -> None:
    """Remove a stored setting."""
    save_setting(os.environ, name := _proper_name(name), None)
    _say({"name": name}, "Unset {name}.", as_json)


@command.command("tools")
@click.option("--toolset", type=click.Choice(list(TOOLSETS)), help="The tool set to list.")
@json_option
def tools(toolset: str | None, as_json: bool) -> None:
    """List the switches of a tool set. Research tools share one."""
    settings = Config().settings
    switches: dict[str, dict[str, Any]] = {}
    for tool in Toolbox(Runtime(), toolset).toolset.tools:
        entry = {"name": tool.switch, "enabled": switched_on(settings, tool), "tools": []}
        switches.setdefault(tool.switch, entry)["tools"].append(tool.name)
    if as_json:
        print_json(list(switches.values()))
    else:
        print_text("\n".join(f"{'on ' if s['enabled'] else 'off'}  {s['name']}" for s in switches.values()))


def _switch_command(verb: str, enabled: bool) -> None:
    @command.command(
        verb, help=f"Switch a tool {'on' if enabled else 'off'}. Running servers follow at once."
    )
    @click.argument("tool")
    @json_option
    def switch(tool: str, as_json: bool) -> None:
        every = [each for name in TOOLSETS for each in load_toolset(name).tools]
        switches = {folded(name): each.switch for each in every for name in (each.name, each.switch)}
        if folded(tool) not in switches:
            raise WebpithError(
                f"Unknown tool {tool!r}. Valid ones: {', '.join(dict.fromkeys(switches.values()))}."
            )
        name = switches[folded(tool)]
        save_setting(os.environ, f"tools.{name}.enabled", enabled)
        _say({"name": name, "enabled": enabled}, f"{{name}} is {'on' if enabled else 'off'}.", as_json)


_switch_command("enable", True)
_switch_command("disable", False)


def _say(facts: dict[str, Any], sentence: str, as_json: bool) -> None:
    if as_json:
        print_json(facts)
    else:
        print_text(sentence.format_map(facts))
