"""`webpith exa`."""

from typing import TYPE_CHECKING, Any

import click
import msgspec

from ..arguments.coerce import Params, coerce
from ..arguments.tables import SEARCH
from ..research import tables
from .inputs import schema_option
from .options import json_option, next_call, options_of
from .output import print_json, print_text
from .results import as_json as result_json
from .running import run

if TYPE_CHECKING:
    from ..research.exa import Exa
    from ..runtime import Runtime

_BUDGET: Params = {"tokens": SEARCH["tokens"]}


def _exa(rt: "Runtime") -> "Exa":
    from ..research.exa import Exa

    return Exa(rt)


def _next_call(action: str, arguments: Any) -> str:
    return next_call(action if action == "fetch" else f"exa {action}", arguments)


@click.group("exa")
def command() -> None:
    """Exa's search, contents and answer calls, with every parameter. Needs EXA_API_KEY."""


@command.command("search")
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@options_of({**tables.SEARCH, **_BUDGET}, leave_out=["query", "output_schema", "summary_schema"])
@schema_option("output_schema")
@schema_option("summary_schema")
@json_option
def search(words: tuple[str, ...], as_json: bool, tokens: str | None, **options: Any) -> None:
    """Search. Results have highlights unless text or a summary is asked for."""
    from ..render.exa import render_exa_search

    budget = coerce(_BUDGET, {"tokens": tokens})["tokens"]
    result = run(lambda rt: _exa(rt).search(" ".join(words), **options))
    if as_json:
        print_json(result_json(result, result.query, budget))
    else:
        print_text(render_exa_search(result, budget, _next_call).text)


@command.command("contents")
@click.argument("urls", nargs=-1, required=True, metavar="URL...")
@options_of(tables.CONTENTS, leave_out=["urls", "summary_schema"])
@schema_option("summary_schema")
@json_option
def contents(urls: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Read pages through Exa's crawler, with a status for each."""
    from ..model.search import SearchResult
    from ..render.exa import render_contents

    found = run(lambda rt: _exa(rt).contents(urls, **options))
    if as_json:
        results = result_json(SearchResult(query="", results=found.results), "")["results"]
        facts = msgspec.structs.asdict(found) | {"results": results}
        print_json({"requestId": found.extra.get("requestId"), **facts})
    else:
        print_text(render_contents(found).text)


@command.command("answer")
@click.argument("words", nargs=-1, required=True, metavar="QUESTION")
@options_of({**tables.ANSWER, **_BUDGET}, leave_out=["query", "output_schema"])
@schema_option("output_schema")
@json_option
def answer(words: tuple[str, ...], as_json: bool, tokens: str | None, **options: Any) -> None:
    """Answer a question, with numbered sources."""
    from ..render.exa import render_cited

    budget = coerce(_BUDGET, {"tokens": tokens})["tokens"]
    result = run(lambda rt: _exa(rt).answer(" ".join(words), **options))
    if as_json:
        print_json(result_json(result, result.query, budget))
    else:
        print_text(render_cited(result, budget, _next_call).text)
