"""Telling when a passage says again what another, already chosen, has said."""

from collections import Counter

from .terms import tokens

_FEWEST_WORDS = 6  # Shorter passages repeat by chance, and mean something else in each place.
_DENIALS = frozenset({"no", "not", "never", "t", "cannot", "without"})


class Repeats:
    def __init__(self) -> None:
        self._copies: Counter[tuple[int, str]] = Counter()
        self._known: set[tuple[int, str]] = set()
        self._owner: dict[str, int] = {}
        self._by_long_word: dict[str, list[tuple[int, frozenset[str]]]] = {}

    def is_repeat(self, owner: int, text: str, *, code: bool) -> bool:
        """Within a document only a third copy is one, as the same words may hold for two things there."""
        if (owner, text) not in self._known and self._was_said(owner, text, code):
            self._known.add((owner, text))
        return (owner, text) in self._known

    def _was_said(self, owner: int, text: str, code: bool) -> bool:
        words, key = _words(text, code)
        if len(words) < _FEWEST_WORDS:
            return False
        if self._copies[owner, key] >= 2 or self._owner.get(key, owner) != owner:
            return True
        own = frozenset(words)
        return not code and any(
            other_owner != owner and _says_no_more(own, other)
            for word in _longest(own)
            for other_owner, other in self._by_long_word.get(word, ())[-50:]
        )

    def add(self, owner: int, text: str, *, code: bool) -> None:
        words, key = _words(text, code)
        self._copies[owner, key] += 1
        self._owner.setdefault(key, owner)
        for word in () if code else _longest(own := frozenset(words)):
            self._by_long_word.setdefault(word, []).append((owner, own))


def _words(text: str, code: bool) -> tuple[list[str], str]:
    words = tokens(text.lower())
    # One sign can be the whole difference between two pieces of code. The fence's line is no part of it.
    body = text.partition("\n")[2] if text.lstrip().startswith(("```", "~~~")) else text
    return words, "".join(body.split()) if code else " ".join(words)


def _longest(words: frozenset[str]) -> list[str]:
    return sorted(words, key=lambda word: (len(word), word))[-2:]


def _says_no_more(new: frozenset[str], old: frozenset[str]) -> bool:
    """Sources that differ in a number or a denial disagree, which the reader must see."""
    differs = any(word in _DENIALS or any(map(str.isdigit, word)) for word in new ^ old)
    return len(new - old) <= len(new) // 12 and not differs
