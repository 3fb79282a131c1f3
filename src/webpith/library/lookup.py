"""The runs that are worth ranking for a question, found by FTS5."""

import re
import sqlite3
from itertools import accumulate, combinations, pairwise

import msgspec
from msgspec import Struct

from ..model.search import Query
from ..passages.terms import is_syllable, query_terms, telling_tokens, token_terms
from .copies import NearCopies, family_of, locale_of, without_links
from .filters import filtered
from .index import Facts
from .runs import Run, stored_run
from .schema import RUN_BITS
from .scope import Scope

_WEIGHTS = "3.0, 3.0, 1.0, 0.1"  # Title, heading, body, links.
_MOST_TERMS, _MOST_PAIRS = 48, 12
_SCORED = 6000
"""About the most runs that are scored for their rare terms, and again for their common ones."""
_COMMON_TERMS = 4
_LOOKED_AT = 600
_RUNS_A_PAGE, _FEWEST_RUNS, _SPARE_PAGES = 7, 2, 3
_JOINERS = (".", "/", "-", "::")
_SUPPORT = (0.2, 0.15, 0.1, 0.1)  # What a page's second to fifth runs add to its best.
_OF_HISTORY, _OF_TRANSLATION = 0.8, 0.9
_HISTORY = re.compile(r"whats-?new|change-?log|release[-_]?notes|[/\\](?:changes|news|history)\b", re.I)
_ASKS_FOR_HISTORY = re.compile(
    r"\d\.\d|\b(?:new in|changed|added|removed|deprecated|releas|since|what.s new|changelog)", re.I
)
_FACTS = msgspec.msgpack.Decoder(Facts)


class Candidate(Struct):
    address: str
    facts: Facts
    runs: list[tuple[float, Run]] = []
    """With their scores, best first."""
    weight: float = 1.0


class Candidates(Struct):
    pages: list[Candidate] = []
    searched: int = 0
    """How many pages were in scope."""
    missing: list[str] = []
    """The question's words that no page in scope has."""
    weak: bool = False
    """None of the best runs has even half of the question's terms."""
    notes: list[str] = []


def _quoted(term: str) -> str:
    """Inside quotes, nothing is an operator to FTS5."""
    return '"' + term.replace('"', '""') + '"'


def _compounds(question: str) -> list[str]:
    """Each two words in a row as one name, and as a phrase if they are joined as in HTTP/2 or os.path."""
    words = [word for word in telling_tokens(question)[:_MOST_PAIRS] if not is_syllable(word)]
    forms = []
    for first, second in pairwise(words):
        forms.append(token_terms((first + second).lower())[0])
        if any(f"{first}{mark}{second}" in question for mark in _JOINERS):
            forms.append(" ".join([*token_terms(first), *token_terms(second)]))
    return list(map(_quoted, dict.fromkeys(forms)))


def look_up(db: sqlite3.Connection, scope: Scope, query: Query) -> Candidates:
    where, values = scope.condition
    where += " AND problem IS NULL"
    ids = [page for (page,) in db.execute(f"SELECT id FROM pages WHERE {where}", values)]
    found = Candidates(searched=len(ids))
    rows = db.execute(f"SELECT id, address, facts FROM pages WHERE {where}", values)
    kept, found.notes = filtered(query, ((page, at, _FACTS.decode(facts)) for page, at, facts in rows))
    ids = ids if kept is None else kept
    if not ids:
        return found
    matching = _Matching(db, ids)
    counts = {term: matching.count(_quoted(term)) for term in query_terms(query.text)[:_MOST_TERMS]}
    phrases = {_quoted(term): count for term, count in counts.items() if count}
    asked = {term: f" {term} " for term in counts}
    for term in [term for term, count in counts.items() if not count and term[5:] and term.isalpha()]:
        # The stemmer is English, so another language's form of a word is found by its start.
        start = term[: max(5, len(term) - 3)]
        if not is_syllable(term) and (count := matching.count(phrase := f"{_quoted(start)}*")):
            phrases[phrase], asked[term] = count, f" {start}"
    words = [word for word in dict.fromkeys(telling_tokens(query.text)) if not is_syllable(word)]
    found.missing = [word for word in words if counts.get(token_terms(word)[0]) == 0]
    if phrases:
        scored = matching.best(phrases, [*filter(matching.count, _compounds(query.text))])
        found.pages = _by_page(db, scored, query)
        found.weak = not any(_has_half(db, number, [*asked.values()]) for number, _ in scored[:_RUNS_A_PAGE])
    return found


def _has_half(db: sqlite3.Connection, number: int, needles: list[str]) -> bool:
    columns = db.execute("SELECT title, heading, body, links FROM runs WHERE rowid = ?", (number,)).fetchone()
    terms = f" {' '.join(columns)} "
    return 2 * sum(needle in terms for needle in needles) >= len(needles)


class _Matching:
    def __init__(self, db: sqlite3.Connection, pages: list[int]) -> None:
        self._db = db
        first, end = min(pages) << RUN_BITS, (max(pages) + 1) << RUN_BITS
        self._where = f"runs MATCH ? AND rowid >= {first} AND rowid < {end}"
        between = "SELECT count(*) FROM pages WHERE id BETWEEN ? AND ?"
        if db.execute(between, (min(pages), max(pages))).fetchone()[0] > len(pages):
            self._where += f" AND rowid >> {RUN_BITS} IN (SELECT value FROM json_each('{pages}'))"

    def count(self, phrase: str) -> int:
        return int(
            self._db.execute(f"SELECT count(*) FROM runs WHERE {self._where}", (phrase,)).fetchone()[0]
        )

    def _worth_scoring(self, counts: dict[str, int]) -> list[str] | None:
        """Runs with a rare term, or with several common ones together. None if all can be scored."""
        rarest = sorted(counts, key=counts.__getitem__)
        rare = sum(total <= _SCORED for total in accumulate(map(counts.__getitem__, rarest)))
        common = rarest[rare:][:_COMMON_TERMS]
        if not common:
            return None
        together = [] if rare else common[:1]
        for number in range(2, len(common) + 1):
            groups = [f"({' AND '.join(group)})" for group in combinations(common, number)]
            if (count := self.count(" OR ".join(groups))) < _LOOKED_AT and together:
                break
            together = groups
            if count <= _SCORED:
                break
        return rarest[:rare] + together

    def best(self, counts: dict[str, int], compounds: list[str]) -> list[tuple[int, float]]:
        where, values = self._where, [" OR ".join([*counts, *compounds])]
        if len(counts) > 1 and (worth := self._worth_scoring(counts)):
            # The plus keeps SQLite from running the whole search again for each row.
            where += " AND +rowid IN (SELECT rowid FROM runs WHERE runs MATCH ?)"
            values.append(" OR ".join(worth + compounds))
        return self._db.execute(
            f"SELECT rowid, -bm25(runs, {_WEIGHTS}) AS score FROM runs WHERE {where} "
            f"ORDER BY score DESC, rowid LIMIT {_LOOKED_AT}",
            values,
        ).fetchall()


def _by_page(db: sqlite3.Connection, scored: list[tuple[int, float]], query: Query) -> list[Candidate]:
    """The best pages, each with its best runs. What a better page says too is left out."""
    runs: dict[int, list[tuple[float, int]]] = {}
    for number, score in scored:
        runs.setdefault(number >> RUN_BITS, []).append((score, number))
    pages = []
    select = "SELECT id, address, facts FROM pages WHERE id IN (SELECT value FROM json_each(?))"
    for page, address, facts in db.execute(select, (str(list(runs)),)):
        candidate = Candidate(address, _FACTS.decode(facts))
        scores = [score for score, _ in runs[page]]
        support = sum(share * score / scores[0] for share, score in zip(_SUPPORT, scores[1:], strict=False))
        candidate.weight = (1 + support) * _standing(candidate, query.text)
        pages.append((-scores[0] * candidate.weight, len(address), address, page, candidate))
    found: list[Candidate] = []
    families, texts, near = set(), set(), NearCopies()
    for *_, page, candidate in sorted(pages, key=lambda each: each[:4]):
        if (family := family_of(candidate.address)) in families:
            continue
        for score, number in runs[page][: max(_RUNS_A_PAGE - len(found), _FEWEST_RUNS)]:
            run = stored_run(db.execute("SELECT run FROM runs WHERE rowid = ?", (number,)).fetchone()[0])
            if (text := (run.entry, run.path[-1:], without_links(run.text))) not in texts:
                texts.add(text)
                candidate.runs.append((score, run))
        if candidate.runs and near.admits(candidate.runs[0][1].text):
            families.add(family)
            found.append(candidate)
        if len(found) >= query.count + _SPARE_PAGES:
            break
    return found


def _standing(page: Candidate, question: str) -> float:
    """What a page is worth whatever its words."""
    standing = 1.0
    if _HISTORY.search(page.address[-80:]) and not _ASKS_FOR_HISTORY.search(question):
        standing *= _OF_HISTORY
    if locale := locale_of(page.address):
        # A question in a translation's language wins by its words. Names and code match all alike, and
        # sites fill the gaps of a translation with the original.
        standing *= 1.0 if locale == "en" or not question.isascii() else _OF_TRANSLATION
        standing *= 1.0 if (page.facts.language or locale).lower().startswith(locale) else _OF_TRANSLATION
    return standing
