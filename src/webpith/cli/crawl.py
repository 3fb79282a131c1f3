"""`webpith crawl`."""

import click

from ..arguments import tables
from ..arguments.coerce import coerce
from ..arguments.requests import fetch_request
from ..render.page import page_views
from .fetch import fetched, show
from .options import json_option, next_call, options_of
from .output import print_json

_PARAMS = {"tokens": tables.CODE["tokens"]}


@click.command("crawl")
@click.argument("url")
@options_of(_PARAMS)
@json_option
def command(url: str, tokens: str | None, as_json: bool) -> None:
    """Read one page within a budget."""
    arguments = coerce(_PARAMS, {"tokens": tokens})
    arguments["url"] = url
    request = fetch_request(arguments)
    outcomes = fetched(request)
    if as_json:
        view = page_views(outcomes, request.options, next_call)[0]
        print_json({"text": view.pop("markdown", ""), **view})
    else:
        show(outcomes, request.options)
