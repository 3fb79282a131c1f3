"""Every search vendor's stand-in, by name. A name that ends in -free is the form without a key.

brave = stand_in("brave")      # in a test that imports this fixture; it sets the environment
"""

import os

import pytest

from tests.standins import search_keyed as keyed
from tests.standins import search_keyless as keyless
from tests.standins import search_models as models
from tests.standins.search_server import StandIn, Wire, between
from tests.support.server import Reply

# Exa's keyed API has a fuller stand-in of its own; this one serves the contract that all providers share.
_EXA = Wire(
    "exa",
    {
        "POST /search": (
            {"query!": str, "numResults": between(1, 100), "type": str, "category": str, "contents.*": object}
            | dict.fromkeys(("includeDomains", "excludeDomains"), list)
            | dict.fromkeys(("startPublishedDate", "endPublishedDate"), str),
            lambda values, pages: {
                "results": keyed.table(pages, text="text", day="publishedDate"),
                "costDollars": {"total": 0.007},
            },
        ),
        "POST /answer": (
            {"query!": str, "text": bool},
            lambda values, pages: {"answer": models.ANSWER, "citations": keyed.table(pages)},
        ),
    },
    lambda status, text: Reply({"requestId": "r", "error": text, "tag": "ERROR"}, status),
    "EXA_API_KEY",
    "x-api-key",
)

_KEYED = [wire for wire in vars(keyed).values() if isinstance(wire, Wire) and wire.key_variable]
_FREE = (keyless.EXA, keyless.PARALLEL, keyed.TAVILY_KEYLESS, keyed.FIRECRAWL_KEYLESS)
WIRES = {
    wire.provider: wire
    for wire in (keyless.SEARXNG, keyless.DUCKDUCKGO, _EXA, models.OPENAI, models.GEMINI, *_KEYED)
}
WIRES |= {f"{wire.provider}-free": wire for wire in _FREE}


@pytest.fixture
def stand_in(monkeypatch):
    """Starts stand-ins, and makes them the only providers, in the order of their starting."""
    started = []

    def start(wire, fault=None):
        started.append(server := StandIn(WIRES[wire] if isinstance(wire, str) else wire))
        server.fault = fault
        names = [os.environ.get("WEBPITH_PROVIDERS"), server.wire.provider]
        for name, value in (server.env | {"WEBPITH_PROVIDERS": ",".join(filter(None, names))}).items():
            monkeypatch.setenv(name, value)
        return server

    yield start
    for server in started:
        server.close()
