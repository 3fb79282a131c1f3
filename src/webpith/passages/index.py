"""Where each term occurs in the passages of some documents. The last few indexes are kept."""

import re
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Hashable, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from ..model.document import Document
from .definitions import Definition, definitions
from .languages import language_of
from .split import Passage, split
from .terms import BORDER, is_syllable, plain, token_terms, tokens

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

_KEPT_INDEXES = 64
_KEPT_CHARACTERS = 8_000_000
_LANGUAGE_SAMPLE = 4000
_GRAM = 4
_DIGIT = re.compile(r"\d")


def groups(keys: Sequence[Hashable]) -> Ints:
    """A number for each run of equal keys, given for each of its members."""
    return np.cumsum([index > 0 and key != keys[index - 1] for index, key in enumerate(keys)], dtype=np.int64)


class Index:
    """Positions count tokens through all passages of all documents. Never changed once built."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.passages: list[Passage] = []
        owners: list[int] = []
        texts: list[str] = []
        for number, document in enumerate(documents):
            found = split(document)
            text = document.markdown.replace(BORDER, " ")
            self.passages += found
            owners += [number] * len(found)
            texts += [text[passage.start : passage.end] for passage in found]
        self.document: Ints = np.array(owners, dtype=np.int64)
        self.block = groups([(owner, each.block) for owner, each in zip(owners, self.passages, strict=True)])
        self.part = groups([(owner, each.part) for owner, each in zip(owners, self.passages, strict=True)])
        self.entry = groups(
            list(zip(self.part.tolist(), (each.entry for each in self.passages), strict=True))
        )
        self.kind = np.array([passage.kind for passage in self.passages], dtype="U7")
        body = np.flatnonzero(~np.isin(self.kind, ("heading", "term", "header")))
        self.leads = np.zeros(len(texts), dtype=bool)
        """The first passage under each heading or term."""
        self.leads[body[np.diff(self.entry[body], prepend=-1) > 0]] = True
        self.bytes: Ints = np.array([len(text.encode(errors="replace")) for text in texts], dtype=np.int64)
        self.has_number = np.array([_DIGIT.search(text) is not None for text in texts], dtype=bool)
        self.characters = sum(len(document.markdown) for document in documents)

        words = tokens(BORDER.join(texts))
        self.language = language_of(words[:: len(words) // _LANGUAGE_SAMPLE + 1])
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        numbers[BORDER]
        ids = np.fromiter(map(numbers.__getitem__, words), np.int64, len(words))
        self.passage_at: Ints = np.cumsum(ids == 0)
        self.length: Floats = np.bincount(self.passage_at[ids > 0], minlength=len(texts)).astype(float)
        self._by_token = np.argsort(ids.astype(np.uint16) if len(numbers) < 1 << 16 else ids, kind="stable")
        self._first: Ints = np.concatenate(([0], np.cumsum(np.bincount(ids, minlength=len(numbers)))))

        self._tokens_of: dict[str, list[int]] = {}
        for number, token in enumerate(numbers):
            for term in token_terms(token, self.language) if number else ():
                self._tokens_of.setdefault(term, []).append(number)
        spelled = [" " if is_syllable(token) else f"<{plain(token)}>" for token in numbers]
        self._spelled = "".join(spelled)
        self._spelled_ends = np.cumsum([len(word) for word in spelled])

        self._titled: dict[str, list[int]] = {}
        self._above: dict[str, list[int]] = {}
        self.files: dict[int, str] = {}
        """The path of each part that is a file of a repository."""
        self._index_titles(documents)
        self.defined = self._definitions(documents, owners) if self.files else []

    def _definitions(
        self, documents: Sequence[Document], owners: list[int]
    ) -> list[tuple[Definition, int, int]]:
        """What a repository's code defines, each with its passages up to the next function or type."""
        found = [
            (definition, at)
            for at, (owner, passage) in enumerate(zip(owners, self.passages, strict=True))
            if passage.kind == "code" and documents[owner].kind == "github"
            for definition in definitions(documents[owner].markdown, passage.start, passage.end)
        ]
        ranges, following = [], len(owners)
        for definition, at in reversed(found):
            end = min(following, int(np.searchsorted(self.block, self.block[at], side="right")))
            ranges.append((definition, at, at if definition.is_value else end))
            following = following if definition.is_value and definition.indent else at
        return ranges

    def _index_titles(self, documents: Sequence[Document]) -> None:
        """Which entries stand under each term: by their own name or heading, and by those further up."""
        marks = [{mark.offset: mark.label for mark in document.marks} for document in documents]
        known: dict[str, set[str]] = {}
        for entry, first in enumerate(np.flatnonzero(np.diff(self.entry, prepend=-1)).tolist()):
            passage, number = self.passages[first], self.document[first]
            file = marks[number].get(passage.part, "") if documents[number].kind == "github" else ""
            if file:
                self.files[int(self.part[first])] = file.partition("#L")[0]
            path = (*passage.path, passage.entry.name) if passage.entry else passage.path
            for table, titles in ((self._titled, (*path[-1:], file)), (self._above, path[:-1])):
                for title in titles:
                    if title not in known:
                        known[title] = {t for word in tokens(title) for t in token_terms(word, self.language)}
                    for term in known[title]:
                        table.setdefault(term, []).append(entry)

    def positions(self, term: str) -> Ints:
        """Where the tokens that have `term` stand, in order."""
        return np.sort(self._positions_of(self._tokens_of.get(term, [])))

    def gram_positions(self, token: str) -> list[Ints]:
        """For each short run of the letters of `token`, where the words that hold it stand."""
        word = f"<{plain(token)}>"
        # Arabic and Hebrew leave their vowels out, so fewer letters say as much.
        length = _GRAM - 1 if "\u05d0" <= word[1:2] <= "\u06d3" else _GRAM
        found = []
        for gram in dict.fromkeys(word[at : at + length] for at in range(max(len(word) - length, 0) + 1)):
            places = [match.start() for match in re.finditer(re.escape(gram), self._spelled)]
            found.append(self._positions_of(np.searchsorted(self._spelled_ends, places, side="right")))
        return found

    def entries_under(self, term: str) -> tuple[list[int], list[int]]:
        """The entries whose own title has `term`, and those with it in a heading further up."""
        return self._titled.get(term, []), self._above.get(term, [])

    def _positions_of(self, numbers: Sequence[int] | Ints) -> Ints:
        chosen = np.asarray(numbers, dtype=np.int64)
        first = self._first[chosen]
        counts = self._first[chosen + 1] - first
        slots = np.arange(counts.sum()) + np.repeat(first - np.cumsum(counts) + counts, counts)
        found: Ints = self._by_token[slots]
        return found


_kept: OrderedDict[Hashable, Index] = OrderedDict()
_lock = threading.Lock()


def index_of(documents: Sequence[Document]) -> Index:
    key = tuple((each.markdown, each.kind, tuple(each.headings), tuple(each.marks)) for each in documents)
    with _lock:
        index = _kept.pop(key, None)
    index = index or Index(documents)
    with _lock:
        _kept[key] = index
        while len(_kept) > 1 and (
            len(_kept) > _KEPT_INDEXES or sum(each.characters for each in _kept.values()) > _KEPT_CHARACTERS
        ):
            _kept.popitem(last=False)
    return index
