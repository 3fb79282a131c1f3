"""A table of parameters gives both a flat JSON schema and a forgiving reader of arguments."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal

from msgspec import Struct

from ..errors import WebpithError

_WRAPPERS = ("arguments", "args", "parameters", "params", "input")
_YES, _NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")
_MAX_TEXT = 100_000
_MAX_ITEMS = 1200


class Param(Struct, frozen=True):
    type: Literal["string", "integer", "number", "boolean", "array", "object"]
    help: str = ""
    required: bool = False
    default: Any = None
    choices: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None
    """A number outside the bounds is clamped, with a note. With no default, a 0 below them means absent."""
    aliases: tuple[str, ...] = ()
    several: bool = False
    """Text that may also come as a list, and is read as one. Brackets that are no list stay text."""
    separator: str | None = None
    """A pattern that parts the items of a list given as one text."""

    def schema(self) -> dict[str, Any]:
        """Only keywords that every model vendor takes. No bounds, or a host would refuse what we clamp."""
        facts = {
            "items": {"type": "string"} if self.type == "array" else None,
            "enum": list(self.choices),
            "description": self.help,
        }
        return {"type": self.type, **{name: fact for name, fact in facts.items() if fact}}


Params = Mapping[str, Param]


class Arguments(dict[str, Any]):
    """Exact values under their proper names. One that was not given and has no default reads as None."""

    def __init__(self, values: Mapping[str, Any] = {}, notes: list[str] | None = None) -> None:
        super().__init__(values)
        self.notes = list(notes or ())
        """What was changed on the way, for the reply."""

    def __missing__(self, name: str) -> Any:
        return None


def folded(name: str) -> str:
    """`numResults`, `num_results` and `num-results` are one name."""
    return re.sub(r"[\s_-]", "", name).lower()


def _is_blank(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(item is None or (isinstance(item, str) and not item.strip()) for item in value)
    return value is None or value == {} or (isinstance(value, str) and not value.strip())


def _decoded(value: Any) -> Any:
    """What a list or object sent as text stands for, in JSON or with Python's quotes; else `value`."""
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
        if re.fullmatch(r"\s*\[\s*(?:'[^'\\]*'\s*(?:,\s*|(?=\])))+\]\s*", value):
            return re.findall(r"'([^']*)'", value)
    return value


def coerce(params: Params, given: Mapping[str, Any]) -> Arguments:
    names = {folded(alias): name for name, param in params.items() for alias in param.aliases}
    names |= {folded(name): name for name in params}
    arguments = Arguments(notes=getattr(given, "notes", None))
    flat = dict(given)
    for wrapper in _WRAPPERS:
        if wrapper not in names and isinstance(inner := _decoded(flat.get(wrapper)), dict):
            del flat[wrapper]
            flat = inner | {name: value for name, value in flat.items() if not _is_blank(value)}
    for written, value in flat.items():
        if _is_blank(value):
            continue
        if (name := names.get(folded(written))) is None:
            raise WebpithError(f"Unknown argument {written[:60]!r}. Valid ones: {', '.join(params)}.")
        if (value := _exact(name, params[name], value, arguments.notes)) is not None:
            arguments[name] = value
    for name, param in params.items():
        if name not in arguments and param.default is not None:
            arguments[name] = param.default
        elif name not in arguments and param.required:
            raise WebpithError(f'{name} is missing. Example: {{"{name}": {_example(param)}}}')
    return arguments


def _example(param: Param) -> str:
    if param.choices:
        return json.dumps(param.choices[0])
    numbers = f"{param.default or param.low or 5:.0f}" if param.type in ("integer", "number") else ""
    examples = {
        "string": '"some text"',
        "boolean": "true",
        "array": '["a", "b"]',
        "object": '{"name": "value"}',
    }
    return numbers or examples[param.type]


def _exact(name: str, param: Param, value: Any, notes: list[str]) -> Any:
    try:
        if param.type in ("integer", "number"):
            return _number(name, param, value, notes)
        if param.type == "boolean":
            return (_YES + _NO).index(str(value).strip().lower()) < len(_YES)
        if param.type == "object":
            json.dumps(value := {**_decoded(value)}, ensure_ascii=False, default=str).encode()  # Sendable.
            return value or None
        if param.type == "array" or param.several:
            return _texts(param, value) or None
        if isinstance(value, list | tuple) and (len(value) == 1 or param.separator):
            value = ",".join(map(_text, value))
        if param.choices:
            return {folded(choice): choice for choice in param.choices}[folded(_text(value))]
        return _text(value)
    except (ValueError, TypeError, KeyError, OverflowError):
        kind = {"array": "a list of texts", "integer": "a whole number", "boolean": "true or false"}
        wanted = f"one of {', '.join(param.choices)}" if param.choices else kind.get(param.type)
        wanted = wanted or {"string": "text", "number": "a number", "object": "a JSON object"}[param.type]
        raise WebpithError(
            f"{name} must be {wanted}, not {repr(value)[:80]}. Example: {name}={_example(param)}"
        ) from None


def _number(name: str, param: Param, value: Any, notes: list[str]) -> float | None:
    if isinstance(value, bool):
        raise TypeError
    if isinstance(value, str):
        value = re.sub(r"(?<=\d),(?=\d{3}\b)", "", value.strip().lower())
        if value in ("null", "none"):
            return None
        value = float(value[:-1]) * 1000 if value.endswith("k") else value
    if not math.isfinite(number := float(value)):
        raise ValueError
    if number == 0 and (param.low or 0) > 0 and param.default is None:
        return None
    bounded = min(max(number, -1e15 if param.low is None else param.low), param.high or 1e15)
    if bounded != number:
        notes.append(f"{name} {number:g} is out of range; used {bounded:g}")
    return math.floor(bounded) if param.type == "integer" else bounded


def _text(value: Any) -> str:
    if isinstance(value, bool | list | tuple | dict | bytes):
        raise TypeError
    text = str(value).strip()
    if len(text) > _MAX_TEXT:
        raise WebpithError(
            f"An argument has {len(text):,} characters; the limit is {_MAX_TEXT:,}. Shorten it."
        )
    # Under a legacy locale the bytes of a UTF-8 command line arrive as escapes.
    return text if text.isascii() else text.encode(errors="surrogateescape").decode(errors="replace")


def _texts(param: Param, value: Any) -> list[str]:
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0] if isinstance(value[0], str) and value[0].lstrip().startswith('["') else value
    if isinstance(value, str):
        listed = _decoded(value)
        if isinstance(listed, list) and all(isinstance(item, str) for item in listed):
            value = listed
        elif value.lstrip().startswith("[") and not param.several:
            raise ValueError
    items = [
        _text(item)
        for item in (value if isinstance(value, list | tuple | set) else [value])
        if item is not None
    ]
    if param.separator:
        items = [part.strip() for item in items for part in re.split(param.separator, item)]
    if len(items) > _MAX_ITEMS:
        raise WebpithError(f"A list has {len(items):,} items; the limit is {_MAX_ITEMS:,}. Split the call.")
    return list(dict.fromkeys(filter(None, items)))
