"""How much a file of a repository counts for a question, by its path."""

import re

_MADE_OR_BORROWED = re.compile(
    r"(^|/)(vendor|third.party|node_modules|dist|build|fixtures|testdata|__snapshots__|locales?)/"
    r"|\.(min\.\w+|map|lock|svg|snap|po|sum)$|-lock\.\w+$"
)
# Files that count for less, and the words with which a question asks for them.
_SECONDARY = (
    ("tests?|specs?|bench(?:marks?)?", r"\b(?:test|spec\b|bench)"),
    ("change(?:s|log)|news|history", r"\b(?:change[dl]|changes|release|version|deprecat|added|removed)"),
)


def standing(path: str, query: str) -> float:
    if _MADE_OR_BORROWED.search(path):
        return 0.3
    for kind, asked_for in _SECONDARY:
        if re.search(asked_for, query, re.IGNORECASE):
            continue
        if re.search(f"(?i:(?:^|[/_.-])(?:{kind})(?:[/_.-]|$))", path):
            return 0.6
    return 1.0
