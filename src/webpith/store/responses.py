"""The table of whole responses that the pi-web-access tool set serves by id."""

from .database import Schema

SCHEMA = Schema(
    "responses",
    (("CREATE TABLE responses (id TEXT PRIMARY KEY, rules TEXT, at REAL, body BLOB)",),),
)
