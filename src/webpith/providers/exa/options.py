"""Exa's options as callers write them, deprecated ones included, in the form that Exa takes today."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ...errors import WebpithError
from ..replies import loose_json, without_blanks

CONTENT_OPTIONS = (
    *("text", "highlights", "summary", "context", "extras", "subpages", "subpageTarget"),
    *("maxAgeHours", "livecrawl", "livecrawlTimeout", "snapshotAsOf"),
)

_SCHEMAS = ("outputSchema", "schema")  # Their keys are the caller's own.
_AGE_OF_LIVECRAWL = {"never": -1, "always": 0, "preferred": 0, "fallback": None, "auto": None}
_RANGES = {"maxAgeHours": (-1, 720), "livecrawlTimeout": (1, 90_000), "subpages": (0, 100)}
_LIVE_TEXT = {"verbosity", "includeSections", "excludeSections"}
_HIGHLIGHTS_BETA = "dynamic-highlights-2026-08-28"


def either_case(names: Iterable[str]) -> frozenset[str]:
    """Each name as Exa's API and as its Python SDK write it."""
    return frozenset(form for name in names for form in (name, re.sub("[A-Z]", r"_\g<0>", name).lower()))


def camel(options: Mapping[str, Any], depth: int = 3) -> dict[str, Any]:
    """A copy under the API's names, without blanks, and with JSON that came as text decoded."""
    made = {}
    for written, value in options.items():
        name = re.sub("_([a-z])", lambda letter: letter[1].upper(), written)
        if isinstance(value, str) and re.match(r"\s*([\[{]|(true|false)$)", value):
            value = value if (decoded := loose_json(value)) is None else decoded
        if isinstance(value, Mapping) and name not in _SCHEMAS and depth:
            value = camel(value, depth - 1) or name in CONTENT_OPTIONS[:4] or None
        made[name] = value
    return without_blanks(**made)


def texts(name: str, value: Any) -> list[str]:
    items = [value] if isinstance(value, str) else value or []
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise WebpithError(f'The option {name} must be a list of texts, such as ["a", "b"].')
    return [item.strip() for item in items if item.strip()]


def section(name: str, value: Any) -> dict[str, Any]:
    """The fields of an option that is true or an object."""
    if value is not None and not isinstance(value, bool | dict):
        raise WebpithError(f'The option {name} must be true or an object, such as {{"maxCharacters": 1000}}.')
    return dict(value) if isinstance(value, dict) else {}


def whole_number(name: str, value: Any, low: int, high: int, notes: list[str]) -> int:
    try:
        number = int(float(value))
    except (TypeError, ValueError, OverflowError):
        raise WebpithError(f"The option {name} must be a whole number from {low} to {high}.") from None
    if (bounded := min(max(number, low), high)) != number:
        notes.append(f"{name} {number} is out of range; used {bounded}")
    return bounded


def content_options(given: Mapping[str, Any], notes: list[str]) -> dict[str, Any]:
    """What to return of each page. `context` stays in, for the caller to take out and build."""
    made = {name: value for name, value in given.items() if value is not False}
    if "livecrawl" in made:
        if (mode := str(made.pop("livecrawl")).lower()) not in _AGE_OF_LIVECRAWL:
            raise WebpithError(f"The option livecrawl must be one of {', '.join(_AGE_OF_LIVECRAWL)}.")
        made.setdefault("maxAgeHours", _AGE_OF_LIVECRAWL[mode])
    for name, (low, high) in _RANGES.items():
        if made.get(name) is not None:
            made[name] = whole_number(name, made[name], low, high, notes)
    for name in made.keys() & {"text", "highlights", "context"}:
        fields = section(name, made[name])
        if "maxCharacters" in fields:
            fields["maxCharacters"] = whole_number("maxCharacters", fields["maxCharacters"], 1, 10**6, notes)
        made[name] = {
            k: v for k, v in fields.items() if k not in ("numSentences", "highlightsPerUrl")
        } or True
    if _LIVE_TEXT & section("text", made.get("text")).keys():
        made.setdefault("maxAgeHours", 0)  # Exa applies these only to a live fetch.
    if not made.get("subpages"):
        made |= {"subpages": None, "subpageTarget": None}
    return without_blanks(**made)


def beta_headers(contents: Mapping[str, Any]) -> dict[str, str]:
    dynamic = section("highlights", contents.get("highlights")).keys() & {"dynamic", "verbosity"}
    return {"Exa-Beta": _HIGHLIGHTS_BETA} if dynamic else {}


def crawl_seconds(contents: Mapping[str, Any]) -> float:
    """How long Exa may take over live pages, where the caller asked for more than its usual wait."""
    return float(contents.get("livecrawlTimeout", 0)) / 1000 + (30 if contents.get("subpages") else 0)
