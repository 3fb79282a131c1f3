"""Where given words stand in a document: exactly, in any case, or nearly."""

import re
from bisect import bisect_right
from difflib import get_close_matches
from itertools import islice
from operator import attrgetter

from ..model.fetch import FindMode
from .split import Passage
from .terms import BORDER, plain, token_terms, tokens

MOST_MATCHES = 10_000

# What Markdown may have put between two words of the page: the end of a link, emphasis, a line break.
_BETWEEN_WORDS = r"[*_`]{0,3}(?:\]\([^\s)]{0,500}\))?[*_`]{0,3}\s+[*_`\[]{0,4}"
_MOST_WORDS = 0.75
_MOST_FUZZY_WORDS = 32


def find(text: str, passages: list[Passage], term: str, mode: FindMode) -> list[tuple[int, int]]:
    """The ranges of `text` that match, in order and within `passages`; at most `MOST_MATCHES`."""
    if not (passages and term.strip()):
        return []
    pattern = _BETWEEN_WORDS.join(
        "".join(re.escape(char) if char.isalnum() else rf"\\?{re.escape(char)}" for char in word)
        for word in term.split()
    )
    search = re.compile(pattern, 0 if mode == "exact" else re.IGNORECASE)
    found = search.finditer(text, passages[0].start, passages[-1].end)
    spans = [match.span() for match in islice(found, MOST_MATCHES)]
    if mode == "fuzzy":
        matched = {passage_at(passages, start) for start, _ in spans}
        near = [passages[at] for at in _nearly(text, passages, term) if at not in matched]
        spans = sorted(spans + [(passage.start, passage.end) for passage in near])[:MOST_MATCHES]
    return spans


def passage_at(passages: list[Passage], offset: int) -> int:
    return max(bisect_right(passages, offset, key=attrgetter("start")) - 1, 0)


def _nearly(text: str, passages: list[Passage], term: str) -> list[int]:
    """The passages with most of the term's words, each perhaps misspelled, inflected or without accents."""
    wanted = list(dict.fromkeys(tokens(term.replace(BORDER, " "))))[:_MOST_FUZZY_WORDS]
    held = [set(tokens(text[passage.start : passage.end])) for passage in passages]
    forms: dict[str, set[str]] = {}
    for token in set().union(*held):
        for form in (plain(token), *token_terms(token), *plain(token).split("_")):
            forms.setdefault(form, set()).add(token)
    alike = []
    for word in wanted:
        close = (
            get_close_matches(plain(word), forms, n=50, cutoff=0.8) if word[3:] and not word.isdigit() else []
        )
        alike.append({token for form in (token_terms(word)[0], *close) for token in forms.get(form, ())})
    needed = max(_MOST_WORDS * len(wanted), 1)
    return [
        at for at, words in enumerate(held) if sum(not words.isdisjoint(each) for each in alike) >= needed
    ]
