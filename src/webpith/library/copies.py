"""Keeping the copies of a page, and its translations, from filling the results."""

import re

from ..passages.terms import tokens

_LANGUAGES = (
    "ar|bg|bn|ca|cs|da|de|el|en|es|fa|fi|fr|he|hi|hu|id|it|ja|ko|nb|nl|no|pl|pt|ro|ru|sk|sr|sv|th|tr|uk|vi|zh"
)
_LOCALE = re.compile(rf"[/\\]({_LANGUAGES})(?:[-_][a-z]{{2,4}})?(?=[/\\])", re.I)
_TWIN = re.compile(r"(?:/index)?(?:\.html?)?(?:\.md)?/?$")
_LINK_TARGET = re.compile(r"\]\([^\s)]*")
_ALIKE = 0.85


def family_of(address: str) -> str:
    """What a web page shares with its Markdown twin, and any page with its translations."""
    return _TWIN.sub("", _LOCALE.sub("", address))


def locale_of(address: str) -> str | None:
    found = _LOCALE.findall(address)
    return found[-1].lower() if found else None


def without_links(text: str) -> str:
    """Copies of a text link to their own neighbours."""
    return _LINK_TARGET.sub("", text)


class NearCopies:
    """Two of a kind may stand: two versions of a manual can differ in just the number asked for."""

    def __init__(self) -> None:
        self._seen: list[frozenset[str]] = []

    def admits(self, text: str) -> bool:
        words = frozenset(tokens(text))
        if sum(len(words & other) >= _ALIKE * len(words | other) for other in self._seen) >= 2:
            return False
        self._seen.append(words)
        return True
