"""What commands print: coloured on a terminal, plain in a pipe, and never able to control the terminal."""

import os
import re
import sys
from typing import Any, TextIO

import click
import msgspec

from ..redaction import mask_secrets
from ..render.frame import MARK

_CONTROLS = re.compile("[\0-\x08\x0b\x0e-\x1f\x7f-\x9f]|\r(?!\n)")
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
_UNESCAPED_BY_JSON = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NUMBERED = re.compile(r"\[\d+\] ")


def harmless(text: str) -> str:
    return _CONTROLS.sub("?", mask_secrets(text))


def in_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _notice(line: str) -> str:
    first, *rest = line.removeprefix(f"{MARK} ").split(" · ")
    failed = first.startswith(("Failed", "Search failed"))
    parts = [click.style(first, fg="red" if failed else "cyan", bold=failed or bool(_NUMBERED.match(first)))]
    for part in rest:
        is_address = re.fullmatch(r"(https?://|/)\S+", part)
        parts.append(click.style(part, fg="green") if is_address else click.style(part, dim=not failed))
    gap = "\n" if _NUMBERED.match(first) else ""
    return f"{gap}{click.style(MARK, dim=True)} {click.style(' · ', dim=True).join(parts)}"


def _coloured(text: str) -> str:
    lines, fenced = [], False
    for line in _REORDERING.sub("?", text).split("\n"):
        fence = line.lstrip().startswith("```")
        if line.startswith(MARK):
            line, fenced = _notice(line), False
        elif fence or fenced:
            line, fenced = click.style(line, fg="yellow", dim=fence), fenced != fence
        elif re.match("#{1,6} ", line):
            line = click.style(line, bold=True)
        lines.append(line)
    return "\n".join(lines)


def print_text(text: str) -> None:
    text = harmless(text)
    click.echo(_coloured(text) if in_colour(sys.stdout) else text, nl=not text.endswith("\n"))


def print_json(data: Any, *, one_line: bool = False) -> None:
    """Anything that msgspec can encode. `one_line` is for JSON lines."""
    encoded = msgspec.json.encode(data)
    text = (encoded if one_line else msgspec.json.format(encoded)).decode()
    click.echo(_UNESCAPED_BY_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", mask_secrets(text)))


def warn(text: str) -> None:
    click.secho(harmless(text), err=True, fg="red" if in_colour(sys.stderr) else None)
