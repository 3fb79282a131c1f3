"""The settings in force: the caller's, then the environment, our `config.json` and Pi's `web-search.json`."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from ..errors import Kind, WebpithError
from ..redaction import remember
from . import paths
from .files import read_json, update_json
from .schema import Settings

DEFAULT_TIMEOUT = 45.0  # Hosts give up on a tool call at 60 s.

_SECRET_VARIABLE = re.compile(r"_API_KEY$|^(SEARCH1API_KEY|WEBPITH_TOKEN|GH_TOKEN|GITHUB_TOKEN)$")
# Three ways to choose providers. A source that uses one of them overrides all three in those below it.
_PROVIDER_CHOICE = ("provider", "searchProvider", "searchRouting")


def split_list(text: str) -> list[str]:
    return [item for item in re.split(r"[,;\s]+", text) if item]


def _overlay(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """Merge two sources. A blank counts as absent, and text loses the spaces around it."""
    merged = dict(below)
    for name, value in above.items():
        if isinstance(value, Mapping):
            under = merged.get(name)
            merged[name] = _overlay(under if isinstance(under, Mapping) else {}, value)
        elif (value := value.strip() if isinstance(value, str) else value) not in (None, ""):
            merged[name] = value
    return merged


def _checked(source: object, values: Mapping[str, Any]) -> Settings:
    try:
        return msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`$.", "`")
        raise WebpithError(
            f"Wrong setting in {source}: {problem}. docs/settings.md lists what each one takes.", Kind.CONFIG
        ) from None


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


class Config:
    """One reading of every source of settings. `stale` tells when to read again."""

    def __init__(self, given: Mapping[str, Any] | None = None, env: paths.Env | None = None) -> None:
        self.given = _overlay({}, given or {})
        self.env = dict(os.environ if env is None else env)
        self.path = paths.folder(self.env, "config") / "config.json"
        self.pi_path = next(filter(os.path.isfile, paths.pi_settings_files(self.env)), None)
        self._stamps = {path: _stamp(path) for path in (self.pi_path, self.path) if path}

        self.files = {path: _overlay({}, read_json(path)) for path in self._stamps}
        """What each file holds, the weaker first."""
        self.values: dict[str, Any] = {}
        sources = [*self.files.items(), ("the environment", self._from_env()), ("the call", self.given)]
        for source, values in sources:
            if any(name in values for name in _PROVIDER_CHOICE):
                self.values = {k: v for k, v in self.values.items() if k not in _PROVIDER_CHOICE}
            self.values = _overlay(self.values, values)
            self.settings = _checked(source, self.values)
            for name, value in values.items():
                if name.endswith("ApiKey") and isinstance(value, str) and value[0] not in "$!":
                    remember(value)
        for name, value in self.env.items():
            if _SECRET_VARIABLE.search(name):
                remember(value.strip())

    def _from_env(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        if allowed := self.variable("WEBPITH_ALLOW"):
            values["ssrf"] = {"allowRanges": split_list(allowed)}
        if seconds := self.variable("WEBPITH_TIMEOUT"):
            values["timeoutSeconds"] = seconds.removesuffix("s").strip()
            _checked("WEBPITH_TIMEOUT", values)
        return values

    def stale(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self._stamps.items())

    @property
    def timeout(self) -> float:
        return self.settings.timeout_seconds or DEFAULT_TIMEOUT

    def variable(self, *names: str) -> str | None:
        """The first of these environment variables that is not blank."""
        return next(filter(None, (self.env.get(name, "").strip() for name in names)), None)

    def value(self, setting: str, *variables: str) -> Any:
        """A setting outside the schema, from the caller, else these variables, else the files; or None."""
        if setting in self.given:
            return self.given[setting]
        return self.variable(*variables) or self.values.get(setting)


def save_setting(env: paths.Env, name: str, value: Any) -> None:
    """Store a setting in our `config.json`, or remove it with None. Dots in `name` reach into sections."""
    path = paths.folder(env, "config") / "config.json"

    def change(values: dict[str, Any]) -> None:
        *sections, last = name.split(".")
        section = values
        for step in sections:
            if not isinstance(section.get(step), dict):
                section[step] = {}
            section = section[step]
        if value is None:
            section.pop(last, None)
        else:
            section[last] = value
            _checked("this change", _overlay({}, {name.split(".")[0]: values[name.split(".")[0]]}))

    update_json(path, change)
