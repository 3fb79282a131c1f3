"""The runs that are worth ranking for a question, found by FTS5."""

import re
import sqlite3
from collections import Counter

import msgspec
from msgspec import Struct

from ..model.search import Query
from ..passages.terms import is_syllable, query_terms, telling_tokens, token_terms
from .filters import filtered
from .index import Facts
from .runs import Run
from .schema import RUN_BITS
from .scope import Scope

_WEIGHTS = "2.0, 4.0, 1.0, 0.1"  # Title, heading, body, links.
_MOST_TERMS = 48
_SCORED = 6000
"""Only runs that have one of the rarest terms are scored, and terms are added until there are this many."""
_LOOKED_AT = 600
_RUNS, _RUNS_A_PAGE = 36, 6
_LINK_TARGET = re.compile(r"\]\([^\s)]*")
_RUN = msgspec.msgpack.Decoder(Run)
_FACTS = msgspec.msgpack.Decoder(Facts)


class Candidate(Struct):
    address: str
    facts: Facts
    runs: list[tuple[float, Run]] = []
    """With their scores, best first."""


class Candidates(Struct):
    pages: list[Candidate] = []
    searched: int = 0
    """How many pages were in scope."""
    missing: list[str] = []
    """The question's words that no page in scope has."""
    mostly_missing: bool = False
    notes: list[str] = []


def _quoted(term: str) -> str:
    """Inside quotes, nothing is an operator to FTS5."""
    return '"' + term.replace('"', '""') + '"'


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
    for term in [term for term, count in counts.items() if not count and term[5:] and term.isalpha()]:
        # The stemmer is English, so another language's form of a word is found by its start.
        start = f"{_quoted(term[: max(5, len(term) - 3)])}*"
        if not is_syllable(term) and (count := matching.count(start)):
            phrases[start] = count
    words = [word for word in dict.fromkeys(telling_tokens(query.text)) if not is_syllable(word)]
    found.missing = [word for word in words if counts.get(token_terms(word)[0]) == 0]
    found.mostly_missing = len(phrases) * 2 <= len(counts)
    if phrases:
        found.pages = _distinct(db, matching.best(phrases), query.count)
    return found


class _Matching:
    def __init__(self, db: sqlite3.Connection, pages: list[int]) -> None:
        self._db = db
        self._where = (
            f"runs MATCH ? AND rowid BETWEEN {min(pages) << RUN_BITS} AND {(max(pages) + 1 << RUN_BITS) - 1}"
        )
        between = "SELECT count(*) FROM pages WHERE id BETWEEN ? AND ?"
        if db.execute(between, (min(pages), max(pages))).fetchone()[0] > len(pages):
            self._where += f" AND rowid >> {RUN_BITS} IN (SELECT value FROM json_each('{pages}'))"

    def count(self, phrase: str) -> int:
        return int(
            self._db.execute(f"SELECT count(*) FROM runs WHERE {self._where}", (phrase,)).fetchone()[0]
        )

    def best(self, counts: dict[str, int]) -> list[tuple[int, float]]:
        rare: list[str] = []
        for phrase in sorted(counts, key=counts.__getitem__):
            if not rare or sum(counts[each] for each in [*rare, phrase]) <= _SCORED:
                rare.append(phrase)
        where, values = self._where, [" OR ".join(counts)]
        if common := [phrase for phrase in counts if phrase not in rare]:
            # A run can also win by having many common terms together.
            pairs = [f"({a} AND {b})" for at, a in enumerate(common[:4]) for b in common[at + 1 : 4]]
            where += " AND +rowid IN (SELECT rowid FROM runs WHERE runs MATCH ?)"
            values.append(" OR ".join([*rare, *pairs]))
        return self._db.execute(
            f"SELECT rowid, -bm25(runs, {_WEIGHTS}) AS score FROM runs WHERE {where} "
            f"ORDER BY score DESC, rowid LIMIT {_LOOKED_AT}",
            values,
        ).fetchall()


def _distinct(db: sqlite3.Connection, scored: list[tuple[int, float]], wanted: int) -> list[Candidate]:
    """The best runs by page. Of a text that several pages have, one copy is kept."""
    pages: dict[int, Candidate] = {}
    copies: dict[str, list[tuple[int, float, Run]]] = {}
    taken: Counter[int] = Counter()
    for number, score in scored:
        page = number >> RUN_BITS
        enough = len(copies) >= _RUNS
        if enough and len(taken) >= wanted + 2:
            break
        if taken[page] >= (1 if enough else _RUNS_A_PAGE):
            continue
        run = _RUN.decode(db.execute("SELECT run FROM runs WHERE rowid = ?", (number,)).fetchone()[0])
        if page not in pages:
            address, facts = db.execute("SELECT address, facts FROM pages WHERE id = ?", (page,)).fetchone()
            pages[page] = Candidate(address, _FACTS.decode(facts))
        same = copies.setdefault(f"{run.entry} {run.path[-1:]} {_LINK_TARGET.sub('', run.text)}", [])
        if not same:
            taken[page] += 1
        same.append((page, score, run))
    for same in copies.values():
        page, _, run = min(same, key=lambda copy: _preference(pages[copy[0]]))
        pages[page].runs.append((same[0][1], run))
    return [page for page in pages.values() if page.runs]


def _preference(page: Candidate) -> tuple[bool, int, str]:
    """Sites fill the gaps of a translation with the original, so the copy under its own language is best."""
    return f"/{page.facts.language}/" not in page.address, len(page.address), page.address
