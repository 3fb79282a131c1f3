"""How likely each passage is to hold the answer to a question.

BM25 at several scales: the passage, its neighbours and headings, its paragraph, its stretch of the page.
A question's word counts twice, as a stem and as runs of four letters, which find compounds, misspellings
and the forms of languages that have no stemmer. The weights are rounded from a fit to the sets that
`bench/passages.py` reads.
"""

import re
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from msgspec import Struct

from ..model.document import Document
from .definitions import Asked
from .index import Floats, Ints, index_of
from .languages import ASKS_FOR_NUMBER
from .split import Passage
from .standing import standing
from .terms import is_cluster, is_syllable, telling_tokens, token_terms, tokens


class _Weights(Struct, frozen=True):
    own: float
    around: float = 0.0
    paragraph: float = 0.0
    stretch: float = 0.0


_STEM = _Weights(own=0.4, around=0.6, paragraph=0.1, stretch=0.2)
_GRAM = _Weights(own=0.25, around=0.65, paragraph=0.5)
_PAIR = _Weights(own=0.12, around=0.2)

# What a word lends to the passages from three before its own to three after. Answers follow their subject.
_AROUND = np.array([0.0, 0.12, 0.35, 1.0, 0.6, 0.35, 0.2])
_STRETCH = np.exp(-np.abs(np.arange(-10, 11)) / 4)
_OWN_HEADING, _HEADING_ABOVE = 0.6, 0.3
_NAMED = 0.5  # For all of a section whose heading has the word.
_NAME_PARTS = 0.6
_LONGEST_QUERY = 128  # Words or syllables.
_NEARLY = 0.6  # The share of its letter runs that a word must have in one word of the page.

_DEFINED = 1.3  # Of the best score, for defining a name that says all the question.
_VALUE, _BODY = 1.4, 0.6  # Of that, for a constant, which answers in one line, and further into a function.

_ARTICLE = 300  # Passages.
_LEAD = 0.5  # A section or entry starts by saying what its subject is.
_NUMBER, _LATE, _LONG = 0.7, -1.0, -0.5


class Ranking(Struct):
    """The passages that match, the best value for its size first."""

    documents: Sequence[Document]
    query: str
    passages: list[Passage]
    """All passages of all documents, in page order."""
    owners: list[int]
    """For each of `passages`, the number of its document."""
    order: list[int] = []
    """Positions in `passages`."""
    relevance: list[float] = []
    """For each of `order`, from 0 to 1 for the best match."""
    missing: list[str] = []
    """The question's words that occur nowhere, when they are most of it."""


def rank(
    documents: Sequence[Document],
    query: str,
    *,
    weights: Sequence[float] | None = None,
    within: tuple[int, int] | None = None,
) -> Ranking:
    """Ranks all documents together. `weights` favours some of them; `within` keeps to a range of offsets."""
    scorer = _Scorer(documents)
    index = scorer.index
    ranking = Ranking(documents, query, index.passages, index.document.tolist())
    allowed = np.ones(len(index.passages), dtype=bool)
    if within:
        allowed = np.array([within[0] <= passage.start < within[1] for passage in index.passages], dtype=bool)
    words = telling_tokens(query, index.language)[:_LONGEST_QUERY]
    if not (allowed.any() and words):
        return ranking
    present = scorer.add_words(words, allowed)
    if not any(present.values()):
        return ranking
    scorer.add_pairs(tokens(query.replace("\0", " "))[:_LONGEST_QUERY])
    score = scorer.as_code(scorer.score(), query) if index.files else scorer.score()
    score *= np.asarray(weights)[index.document] if weights else 1.0

    # A heading is shown above its section's passages, so it is a passage only where there is no other.
    allowed &= (index.kind != "heading") | (np.bincount(index.part, index.kind != "heading") == 0)[index.part]
    allowed &= index.kind != "header"  # It lends its words to the first rows, and comes with any row.
    matching = np.flatnonzero(allowed & (score > 0))
    first = np.searchsorted(index.document, index.document)
    lengths = np.bincount(index.document)[index.document]
    # An article says its main things first; a book or a manual does not.
    place = (np.arange(len(score)) - first) / lengths * np.minimum(_ARTICLE / lengths, 1)
    value = score + _LATE * place + _LONG * np.log(index.bytes + 60.0) + _LEAD * index.leads
    if re.search(ASKS_FOR_NUMBER, query.lower()):
        value += _NUMBER * index.has_number
    # A passage that barely matches is no better for being short or early.
    relevance = score / max(score[matching].max(initial=0.0), 1e-9)
    value += np.log(np.clip(relevance * 2, 1e-9, 1.0))
    order = matching[np.argsort(-value[matching], kind="stable")]
    ranking.order, ranking.relevance = order.tolist(), relevance[order].tolist()
    missing = [word for word, found in present.items() if not found]
    if len(missing) * 2 >= len(present) and not any(map(is_syllable, missing)):
        ranking.missing = missing
    return ranking


class _Scorer:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.index = index = index_of(documents)
        self.count = len(index.passages)
        # Empty slots at each heading and document keep a word from lending across them.
        self.slot = np.arange(self.count) + 3 * index.entry + 10 * index.document
        self.block_length = np.bincount(index.block, index.length).astype(float)
        self.own_damping = 0.5 * (0.6 + 0.4 * index.length / max(index.length.sum() / max(self.count, 1), 1))
        mean_block = max(self.block_length.sum() / max(len(self.block_length), 1), 1)
        self.block_damping = 0.4 + 0.6 * self.block_length / mean_block
        self.total = np.zeros(self.count)
        self.block_total = np.zeros(len(self.block_length))
        self.rarities: dict[str, float] = {}

    def add_words(self, words: list[str], allowed: np.ndarray) -> dict[str, bool]:
        """Scores the words, and says for each whether the allowed passages have it, or nearly."""
        index = self.index
        present: dict[str, bool] = {}
        for word in dict.fromkeys(words):
            term, *parts = token_terms(word, index.language)
            places = [index.positions(term)]
            self.rarities[word] = self._add(places[0], _STEM, 0.5 if is_cluster(word) else 1.0, term)
            for part in parts:
                places.append(index.positions(part))
                self._add(places[-1], _STEM, (_NAME_PARTS if len(places[0]) else 1.5) / len(parts), part)
            if is_syllable(word):
                continue
            grams = index.gram_positions(word) if not word.isdigit() else []
            for gram in grams:
                self._add(gram, _GRAM, len(grams) ** -0.7)
            found = [bool(allowed[index.passage_at[each]].any()) for each in places]
            titled = np.isin(index.entry, list(chain(*index.entries_under(term))))
            present[word] = found[0] or (len(found) > 2 and all(found[1:])) or bool(allowed[titled].any())
            if not present[word] and grams:
                at, shared = np.unique(np.concatenate(grams), return_counts=True)
                present[word] = bool(
                    allowed[
                        index.passage_at[at[shared >= min(max(_NEARLY * len(grams), 3), len(grams))]]
                    ].any()
                )
        return present | self._add_syllables(words, allowed)

    def _add_syllables(self, words: list[str], allowed: np.ndarray) -> dict[str, bool]:
        """Two syllables in a row stand in for a word, and in Thai three as well."""
        index = self.index
        places = {word: index.positions(token_terms(word)[0]) for word in words if is_syllable(word)}
        found: dict[str, Ints] = {}
        for at, (first, second) in enumerate(pairwise(words)):
            if first in places and second in places and first + second not in found:
                found[first + second] = pair = _followed(places[first], places[second])
                self._add(pair, _GRAM, 1.0)
                if is_cluster(first) and (third := "".join(words[at + 2 : at + 3])) in places:
                    self._add(_followed(pair, places[third] - 1), _GRAM, 0.5)
        return {name: bool(allowed[index.passage_at[at]].any()) for name, at in (found or places).items()}

    def add_pairs(self, words: list[str]) -> None:
        """Words that stand together in the question count for more where they do so in the page."""
        terms = [token_terms(word, self.index.language)[0] for word in words]
        places = {term: self.index.positions(term) for term in terms}
        for first, second in dict.fromkeys(pairwise(terms)):
            self._add(_followed(places[first], places[second]), _PAIR, 1.0)

    def score(self) -> Floats:
        """Divided so that long and short questions weigh alike against a passage's size and place."""
        score: Floats = (self.total + self.block_total[self.index.block]) / np.sqrt(
            sum(self.rarities.values()) + 1
        )
        return score

    def as_code(self, score: Floats, query: str) -> Floats:
        """In a repository, definitions count for more than mentions, and sources for more than tests."""
        index = self.index
        asked = Asked({word: rarity + 1 for word, rarity in self.rarities.items()})
        fits = np.zeros(self.count)
        for definition, first, end in index.defined:
            if fit := asked.fit(definition):
                fits[first] = max(fits[first], fit * (_VALUE if definition.is_value else 1))
                fits[first:end] = np.maximum(fits[first:end], fit * _BODY)
        files = np.ones(index.part[-1] + 1)
        for part, path in index.files.items():
            files[part] = standing(path, query)
        ranked: Floats = (score + _DEFINED * score.max() * fits) * files[index.part]
        return ranked

    def _add(self, positions: Ints, weights: _Weights, share: float, term: str | None = None) -> float:
        index = self.index
        titled, above = index.entries_under(term) if term else ([], [])
        if not (len(positions) or titled):
            return 0.0
        counts = np.bincount(index.passage_at[positions], minlength=self.count)
        holders = np.flatnonzero(counts)
        own = counts[holders]
        rarity = share * float(np.log1p((self.count - len(holders) + 0.5) / (len(holders) + 0.5)))
        self.total[holders] += rarity * weights.own * 1.5 * own / (own + self.own_damping[holders])
        if weights.paragraph:
            blocks = np.bincount(index.block[holders], own, minlength=len(self.block_length))
            self.block_total += rarity * weights.paragraph * 2 * blocks / (blocks + self.block_damping)
        around = self._spread(holders, own, _AROUND)
        if titled or above:
            lent = np.zeros(index.entry[-1] + 1)
            lent[above], lent[titled] = _HEADING_ABOVE, _OWN_HEADING
            around += lent[index.entry]
            self.total += rarity * _NAMED * (lent == _OWN_HEADING)[index.entry]
        self.total += rarity * weights.around * 1.4 * around / (around + 0.4)
        if weights.stretch:
            stretch = self._spread(holders, own, _STRETCH)
            self.total += rarity * weights.stretch * 2 * stretch / (stretch + 1)
        return rarity

    def _spread(self, holders: Ints, counts: Ints, kernel: Floats) -> Floats:
        slots = (self.slot[holders, None] + np.arange(len(kernel))).ravel()
        spread = np.bincount(slots, np.outer(counts, kernel).ravel(), minlength=self.slot[-1] + len(kernel))
        lent: Floats = spread[self.slot + len(kernel) // 2].astype(float, copy=False)
        return lent


def _followed(first: Ints, second: Ints) -> Ints:
    """The positions of `first` that have one of `second` right after them. Both are in order."""
    if not len(second):
        return second
    found: Ints = first[second[np.minimum(np.searchsorted(second, first + 1), len(second) - 1)] == first + 1]
    return found
