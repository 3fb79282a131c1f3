"""`webpith auth`."""

import os
import sys
from getpass import getpass
from typing import Any

import click

from ..config.keys import KeySpec, checked_key, locate_key, pasted_key
from ..config.load import Config, save_setting
from ..errors import WebpithError
from ..providers import registry
from .options import json_option
from .output import print_json, print_text


def _spec(name: str | None) -> KeySpec:
    """Exa's when none is named: it is the one key that every feature can use."""
    name = (name or "exa").strip().lower()
    by_variable = {variable.lower(): key for key in registry.KEYS.values() for variable in key.variables}
    keys = [by_variable.get(name), *(form.key or form.load().endpoint.key for form in registry.forms(name))]
    if spec := next(filter(None, keys), None):
        return spec
    # What was typed is not repeated: it may be the key itself.
    raise WebpithError(
        f"Name a provider that takes a key: {', '.join(registry.KEYS)}. The key is asked for, or read from "
        "standard input."
    )


def _state(config: Config, spec: KeySpec) -> dict[str, Any]:
    source = locate_key(config, spec)
    return {"name": spec.name, "set": source is not None, "source": source and source.origin}


def _line(state: dict[str, Any]) -> str:
    return f"{state['name']}: " + (f"key from {state['source']}" if state["set"] else "no key")


@click.group("auth", invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """Store, find or remove providers' keys. A key is never shown."""
    if context.invoked_subcommand is None:
        context.invoke(status, name=None, as_json=as_json)


@command.command("status")
@click.argument("name", required=False)
@json_option
def status(name: str | None, as_json: bool) -> None:
    """Say where each key comes from."""
    config = Config()
    states = [_state(config, spec) for spec in ([_spec(name)] if name else registry.KEYS.values())]
    if as_json:
        print_json(states[0] if name else states)
    else:
        lines = [_line(state) for state in states if name or state["set"]]
        print_text(
            "\n".join(lines) or "No key is set, and search needs none. To add one: webpith auth set NAME"
        )


@command.command("set", context_settings={"allow_extra_args": True})
@click.argument("name", required=False)
@json_option
@click.pass_context
def set_(context: click.Context, name: str | None, as_json: bool) -> None:
    """Store the key of NAME (default: exa), typed at a prompt or read from standard input.

    It may also be $VARIABLE, or !COMMAND for a command that prints it.
    """
    spec = _spec(name)
    if context.args:
        raise WebpithError("A key in a command would stay in the shell's history. Leave it out to be asked.")
    typed = getpass(f"Key for {spec.name}: ") if sys.stdin.isatty() else sys.stdin.read(65536)
    if not (key := pasted_key(typed)):
        raise WebpithError("No key was given, so nothing was changed.")
    save_setting(os.environ, spec.setting, key if key[0] in "$!" else checked_key(key, "The key"))
    config = Config()
    state = _state(config, spec)
    overruled = "" if state["source"] == str(config.path) else f" The key from {state['source']} comes first."
    _say(state, f"Stored the key for {spec.name} in {config.path}.{overruled}", as_json)


@command.command("clear")
@click.argument("name", required=False)
@json_option
def clear(name: str | None, as_json: bool) -> None:
    """Remove the stored key of NAME (default: exa)."""
    spec, before = _spec(name), Config()
    if removed := spec.setting in before.files[before.path]:
        save_setting(os.environ, spec.setting, None)
    state = _state(Config(), spec)
    done = f"Removed the stored key for {spec.name}." if removed else f"No key for {spec.name} was stored."
    left = f" The key from {state['source']} is still in use." if state["set"] else ""
    _say({**state, "removed": removed}, done + left, as_json)


def _say(state: dict[str, Any], sentence: str, as_json: bool) -> None:
    if as_json:
        print_json(state)
    else:
        print_text(sentence)
