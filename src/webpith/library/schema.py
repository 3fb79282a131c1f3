"""The index's tables."""

from ..store.database import Schema

RUN_BITS = 20
"""A run's row number is its page's id, shifted by this much, plus its place in the page."""

# The runs hold terms as `passages.terms` made them. A change to that needs a migration which empties
# `runs`, `pages`, `sites` and `backlog`; they fill again.
SCHEMA = Schema(
    "index",
    (
        (
            """CREATE TABLE pages (
                id INTEGER PRIMARY KEY,
                address TEXT NOT NULL,
                rules TEXT NOT NULL,
                audience INTEGER NOT NULL,
                version TEXT NOT NULL,
                read_at REAL NOT NULL,
                bytes INTEGER NOT NULL,
                facts BLOB NOT NULL,
                problem TEXT,
                UNIQUE (address, rules)
            )""",
            "CREATE INDEX pages_by_age ON pages (read_at, bytes)",
            """CREATE VIRTUAL TABLE runs USING fts5 (
                title, heading, body, links, run UNINDEXED, tokenize = "ascii tokenchars '_'"
            )""",
            """CREATE TABLE sites (
                id INTEGER PRIMARY KEY AUTOINCREMENT,
                asked TEXT NOT NULL,
                rules TEXT NOT NULL,
                prefix TEXT NOT NULL,
                robots TEXT NOT NULL,
                started_at REAL NOT NULL,
                finished_at REAL,
                not_before REAL NOT NULL DEFAULT 0,
                notes BLOB,
                UNIQUE (asked, rules)
            )""",
            """CREATE TABLE frontier (
                site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
                address TEXT NOT NULL,
                role TEXT NOT NULL,
                state TEXT NOT NULL,
                problem TEXT,
                UNIQUE (site, address)
            )""",
            "CREATE TABLE folders (path TEXT PRIMARY KEY) WITHOUT ROWID",
            "CREATE TABLE backlog (stored_id INTEGER NOT NULL, key BLOB NOT NULL)",
        ),
    ),
)
