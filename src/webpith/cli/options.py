"""Command-line options made from the parameter tables, and follow-up calls spelled as commands."""

import json
import shlex
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

import click

from ..arguments.coerce import Param, Params

F = TypeVar("F", bound=Callable[..., Any])

_FLAGS = {
    "count": ("--num-results", "-n", "--count"),
    "domains": ("--domain", "--include-domain"),
    "exclude_domains": ("--exclude-domain",),
    "options": ("--option",),
    "query": ("--query", "-q"),
    "queries": ("--also",),
}

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def json_or_text(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text


def _pairs(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if isinstance(whole := json_or_text(pair), dict):
            values |= whole
        elif equals:
            values[name] = json_or_text(value)
        else:
            raise click.BadParameter("write it as NAME=VALUE, or as a JSON object")
    return values


def _flags(name: str) -> tuple[str, ...]:
    return _FLAGS.get(name, ("--" + name.replace("_", "-"),))


def _option(name: str, param: Param) -> Callable[[F], F]:
    """Values pass as text: the table reads them, as it does for the library and the tools."""
    declared = (*_flags(name), name)
    if param.type == "boolean":
        return click.option(*declared, is_flag=True, default=None, help=f"{param.help}.")
    if param.type in ("array", "object"):
        form: dict[str, Any] = {"metavar": "NAME=VALUE", "callback": _pairs} if param.type == "object" else {}
        return click.option(*declared, multiple=True, help=f"{param.help}. Repeatable.", **form)
    metavar = "|".join(param.choices) or ("TEXT" if param.type == "string" else "N")
    return click.option(*declared, metavar=metavar, help=f"{param.help}.")


def options_of(params: Params, *, leave_out: Iterable[str] = ()) -> Callable[[F], F]:
    def add(command: F) -> F:
        for name in reversed([name for name in params if name not in leave_out]):
            command = _option(name, params[name])(command)
        return command

    return add


def next_call(action: str, arguments: Mapping[str, object]) -> str:
    first = "url" if "url" in arguments else "query" if "query" in arguments else "id"
    words = ["webpith", *action.split()]
    for name, value in arguments.items():
        for item in value if isinstance(value, list | tuple) else [value]:
            flag = [] if name == first else [_flags(name)[0]]
            words += flag if item is True else [*flag, str(item)]
    return shlex.join(words)
