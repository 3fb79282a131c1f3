"""Options whose value is a schema or rows: JSON on the command line, or a file."""

import codecs
import csv
import io
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

_MOST_BYTES = 20 << 20


def _text(value: str) -> str:
    if value.lstrip().startswith(("{", "[")):
        return value
    try:
        with (
            sys.stdin.buffer
            if value == "-"
            else Path(value.removeprefix("@")).expanduser().open("rb") as file
        ):
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise click.BadParameter(f"{value} is over the limit of 20 MB. Split it.")
        return data.decode(
            "utf-16" if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
        )
    except OSError as error:
        raise click.BadParameter(f"cannot read {value}: {error.strerror}. Give a file, or JSON.") from None
    except UnicodeDecodeError:
        raise click.BadParameter(f"{value} is not UTF-8. Save it as UTF-8.") from None


def _values(text: str) -> list[Any]:
    """Each JSON value in `text`: one, or one a line."""
    values, at, decoder = [], 0, json.JSONDecoder()
    try:
        while at < len(text):
            if text[at].isspace():
                at += 1
            else:
                value, at = decoder.raw_decode(text, at)
                values.append(value)
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"it is not JSON: {error}") from None
    return values


def _schema(context: click.Context, option: click.Parameter, value: str | None) -> Any:
    if value is None:
        return None
    if len(found := _values(_text(value))) != 1 or not isinstance(found[0], dict):
        raise click.BadParameter("it must be one JSON object")
    return found[0]


def _table(text: str) -> list[dict[str, str]]:
    """CSV with a header. Spreadsheets write commas, semicolons or tabs."""
    text = re.sub(r"\Asep=[,;\t]\r?\n", "", text)  # A hint for Excel.
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    try:
        rows = csv.reader(
            io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        header, *rest = [[cell.strip() for cell in row] for row in rows if any(map(str.strip, row))] or [[]]
    except csv.Error as error:
        raise click.BadParameter(f"it is not CSV: {error}") from None
    if len(set(named := [name for name in header if name])) < len(named):
        raise click.BadParameter("two columns have the same name. Rename one.")
    for number, row in enumerate(rest, 2):
        if any(cell and not "".join(header[at : at + 1]) for at, cell in enumerate(row)):
            raise click.BadParameter(
                f"row {number} has a cell under no column name. "
                "The first line must name every column: remove any title above it, and check the quotes."
            )
    return [{name: cell for name, cell in zip(header, row, strict=False) if cell} for row in rest]


def _rows(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[Any]:
    rows: list[Any] = []
    for value in values:
        text = _text(value).lstrip()
        found = _values(text) if text.startswith(("{", "[")) else _table(text)
        if not (found := [row for each in found for row in (each if isinstance(each, list) else [each])]):
            raise click.BadParameter(f"{value} has no rows. CSV needs a header line above them.")
        rows += found
    return rows


def schema_option(name: str) -> Callable[[F], F]:
    help = f"A JSON Schema for the {name.removesuffix('_schema')}."
    return click.option(f"--{name.replace('_', '-')}", metavar="JSON|FILE", callback=_schema, help=help)


def rows_option(flag: str, what: str) -> Callable[[F], F]:
    help = f"{what}: JSON, or a file of JSON, JSON lines or CSV. Repeatable."
    return click.option(flag, metavar="JSON|FILE", multiple=True, callback=_rows, help=help)
