"""The names that source code defines, in any common language, and how well one fits a question."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

from .terms import name_parts, stem

_MODIFIERS = (
    r"(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract|async"
    r"|override|unsafe|extern|inline|readonly|const|var|let|val) +)*"
)
_DEFINITION = re.compile(
    rf"^(?P<indent>[ \t]{{0,12}}+){_MODIFIERS}(?:"
    r"(?:def|class|function\*?|func(?: \([^)\n]{0,80}\))?|fn|fun|type|struct|enum|interface|trait|module"
    r"|# *define) +(?:self\.)?(?P<declared>\w+)"
    r"|(?:[\w$]+\.){0,3}(?P<assigned>\w+) *[=:] *(?:async +)?(?:function\b|\([^()\n]{0,200}\) *=>)"
    r"|(?!(?:if|for|while|switch|catch|else|return|new|case|do)\b)(?:[\w:<>,\[\]*&]+ [*&]*){0,4}(?:\w+::)?"
    r"(?P<headed>\w+)\([^;\n]{0,200}\)(?:[ :][\w ,<>\[\]|]{0,60})?\r?\n?[ \t]*\{"
    r"|(?:\w+ )?(?P<valued>[A-Za-z_]\w*)(?:: [^=\n]{1,60})? += ."
    r")",
    re.MULTILINE,
)
_PREAMBLE = ("#", "//", "/*", "*", "@")
# Short forms that are no mere start of their word, or that a search for the whole word would miss.
SHORT_FORMS = {
    "argument": "arg", "buffer": "buf", "configuration": "config", "context": "ctx", "directory": "dir",
    "environment": "env", "error": "err", "length": "len", "maximum": "max", "message": "msg",
    "minimum": "min", "number": "num", "parameter": "param",
}  # fmt: skip


class Definition(Struct, frozen=True):
    name: str
    start: int
    """Of its line."""
    indent: int
    is_value: bool
    """A constant or setting, not a function or type."""


def definitions(text: str, start: int, stop: int) -> Iterator[Definition]:
    for found in _DEFINITION.finditer(text, start, stop):
        name, indent = found[found.lastgroup or 0], len(found["indent"].expandtabs(4))
        # Further in, a name with a value is mostly a function's own variable.
        if not found["valued"] or indent <= 4 or name.isupper():
            yield Definition(name, found.start(), indent, bool(found["valued"]))


def with_comment(text: str, at: int, start: int) -> int:
    """Where the comments and decorators above the line at `at` begin."""
    while at > start:
        line = max(text.rfind("\n", start, at - 1) + 1, start)
        if not text[line:at].lstrip().startswith(_PREAMBLE):
            break
        at = line
    return at


class Asked:
    """A question's words, each with the weight that it has in telling one place from another."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        self._total = sum(weights.values()) or 1.0
        self._words = [
            (part.lower(), stem(part), weight / len(parts))
            for word, weight in weights.items()
            for parts in [name_parts(word)]
            for part in parts
        ]
        self._spelled = {word for word in weights if name_parts(word)[1:]}
        self._known: dict[str, float] = {}

    def fit(self, definition: Definition) -> float:
        """From 0 to about 1: how much of the question the name says, and how little else."""
        if (name := definition.name) not in self._known:
            self._known[name] = self._fit(name)
        local = definition.is_value and definition.indent and not name.isupper() and name.isalpha()
        return self._known[name] * (0.4 if local else 1)

    def _fit(self, name: str) -> float:
        parts = [part.lower() for part in name_parts(name)]
        said, used = 0.0, set()
        for word, root, weight in self._words:
            short = SHORT_FORMS.get(word.removesuffix("s"))
            if matching := {
                part
                for part in parts
                if part in (word, short)
                or (len(part) > 2 and word.startswith(part))
                or (len(root) > 3 and root in part)
                or (short and len(part) > 5 and part.startswith(short))
                or (part[0] == word[0] and stem(part) == root)
            }:
                said += weight
                used |= matching
        if not said:
            return 0.0
        return said / self._total * (0.3 + 0.7 * len(used) / len(set(parts))) + 0.3 * (name in self._spelled)
