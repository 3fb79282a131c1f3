"""`webpith search`."""

from typing import Any

import click
from msgspec.structs import replace

from ..arguments import tables
from ..arguments.requests import search_request
from ..client import jobs, replies
from .options import json_option, next_call, options_of
from .output import print_json, print_text
from .results import as_json as result_json
from .running import run


@click.command("search")
@click.argument("words", nargs=-1, metavar="QUERY")
@options_of(tables.SEARCH, leave_out=["query"])
@json_option
def command(words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Search the web, a site or a folder."""
    arguments = {"query": " ".join(words), **options}
    if not as_json:
        print_text(run(lambda rt: replies.search(rt, arguments, next_call)).text)
        return
    request = search_request(arguments)
    request = replace(request, queries=[replace(query, wants_text=True) for query in request.queries])
    outcomes = run(lambda rt: jobs.search(rt, request))
    share = request.tokens and request.tokens // len(outcomes)
    found = [
        result_json(outcome, query.text, share)
        for outcome, query in zip(outcomes, request.queries, strict=False)
    ]
    print_json(found[0] if len(found) == 1 else found)
