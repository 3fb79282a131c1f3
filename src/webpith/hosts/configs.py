"""A host's config file, in JSON or TOML. An edit is written only if it changes just what was meant."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from msgspec import Struct

from ..errors import Kind, WebpithError
from . import jsonc
from .steps import Step, write_file


def _put_toml(text: str, keys: Sequence[str], value: Any) -> str:
    import tomlkit
    from tomlkit.items import Comment, Table, Whitespace

    document = tomlkit.parse(text)
    table: Any = document
    for key in keys[:-1]:
        if key not in table:
            table[key] = tomlkit.table(is_super_table=True)
        table = table[key]
    if value is not None:
        table[keys[-1]] = value
        return tomlkit.dumps(document)
    # tomlkit counts the comments that follow a table as its own, though they head whatever comes next.
    gone, kept = table[keys[-1]], ""
    while isinstance(gone, Table) and gone.value.body and isinstance(gone.value.body[-1][1], Table):
        gone = gone.value.body[-1][1]
    for _, item in reversed(gone.value.body if isinstance(gone, Table) else []):
        if not isinstance(item, Comment | Whitespace):
            break
        kept = item.as_string() + kept
    del table[keys[-1]]
    changed = tomlkit.dumps(document)
    if not kept.strip():
        return changed
    rest = text[text.rindex(kept) + len(kept) :]
    return changed.removesuffix(rest).rstrip("\r\n") + "\n" + kept + rest


def _pruned(values: Any) -> Any:
    """An empty section and no section mean the same."""
    if not isinstance(values, dict):
        return values
    return {name: kept for name, value in values.items() if (kept := _pruned(value)) != {}}


class Place(Struct, frozen=True):
    """The member at `keys` of the file at `path`."""

    path: Path
    keys: tuple[str, ...]

    @property
    def _is_toml(self) -> bool:
        return self.path.suffix == ".toml"

    def _text(self) -> str:
        return self.path.read_bytes().decode() if self.path.exists() else ""

    def _parse(self, text: str) -> Any:
        return tomllib.loads(text) if self._is_toml else jsonc.parse(text)

    def _put(self, text: str, keys: Sequence[str], value: Any) -> str:
        return (_put_toml if self._is_toml else jsonc.put)(text, keys, value)

    def has_comments(self) -> bool:
        return "#" in self._text() if self._is_toml else jsonc.has_comments(self._text())

    def found(self) -> tuple[int, Any]:
        """How many of the keys the file has, and the member if it has them all."""
        try:
            value = self._parse(self._text())
        except (ValueError, RecursionError, OSError) as error:
            raise WebpithError(f"Cannot read {self.path}: {error}.", Kind.CONFIG) from None
        for depth, key in enumerate(self.keys):
            if not isinstance(value, dict):
                what = ".".join(self.keys[:depth]) or "its content"
                raise WebpithError(f"Cannot use {self.path}: {what} is not an object.", Kind.CONFIG)
            if key not in value:
                return depth, None
            value = value[key]
        return len(self.keys), value

    @property
    def value(self) -> Any:
        return self.found()[1]

    def snippet(self, value: Any) -> str:
        return self._put("", self.keys, value).strip()

    def set(self, value: Any) -> Step:
        return Step(f"Add to {self.path}:\n{self.snippet(value)}", lambda: self._edit({self.keys: value}))

    def update(self, members: Mapping[str, Any]) -> Step:
        """Only these members of it change, so keys and options that the user added stay."""
        shown = "\n".join(f"  {name}: {json.dumps(value)}" for name, value in members.items())
        changes = {(*self.keys, name): value for name, value in members.items()}
        return Step(f"Set in {'.'.join(self.keys)} of {self.path}:\n{shown}", lambda: self._edit(changes))

    def remove(self) -> Step:
        return Step(f"Remove {'.'.join(self.keys)} from {self.path}", lambda: self._edit({self.keys: None}))

    def _edit(self, changes: Mapping[tuple[str, ...], Any]) -> None:
        text = self._text()
        meant = self._parse(text)
        try:
            for keys, value in changes.items():
                text, section = self._put(text, keys, value), meant
                for key in keys[:-1]:
                    section = section.setdefault(key, {})
                section[keys[-1]] = {} if value is None else deepcopy(value)
            exact = _pruned(self._parse(text)) == _pruned(meant)
        except ValueError:
            exact = False
        if not exact:
            raise WebpithError(f"{self.path} cannot be changed safely, so it is as it was.", Kind.CONFIG)
        write_file(self.path, text.encode())
