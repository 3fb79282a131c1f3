"""`webpith answer`."""

from typing import Any

import click

from ..arguments import tables
from ..arguments.coerce import Params
from ..arguments.requests import search_request
from ..client import jobs, replies
from .options import json_option, next_call, options_of
from .output import print_json, print_text
from .results import as_json as result_json
from .running import run


def single_query_command(name: str, params: Params, help: str) -> click.Command:
    """A command that runs the client's job of the same name on one query."""

    @click.command(name, help=help)
    @click.argument("words", nargs=-1, required=True, metavar="QUERY")
    @options_of(params, leave_out=["query"])
    @json_option
    def command(words: tuple[str, ...], as_json: bool, **options: Any) -> None:
        arguments = {"query": " ".join(words), **options}
        if as_json:
            request = search_request(arguments, params)
            print_json(result_json(run(lambda rt: getattr(jobs, name)(rt, request)), arguments["query"]))
        else:
            print_text(run(lambda rt: getattr(replies, name)(rt, arguments, next_call)).text)

    return command


command = single_query_command("answer", tables.ANSWER, "Answer a question, with numbered sources.")
