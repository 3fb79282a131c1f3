"""`webpith library`."""

import click

from ..library.filling import counted
from ..library.manage import Library
from ..render.frame import one_line
from .options import json_option
from .output import print_json, print_text
from .running import run


@click.group("library")
def command() -> None:
    """List or remove what has been read and indexed."""


@command.command("list")
@json_option
def list_sources(as_json: bool) -> None:
    """Show the stored sites, folders and pages."""
    sources = run(lambda rt: Library(rt).list())
    if as_json:
        print_json(sources)
        return
    lines = [
        f"{each.kind:6} {counted(each.pages, 'page'):>12} {each.bytes / 2**20:7.1f} MB  {each.updated[:10]}  "
        f"{one_line(each.source, 2000)}{'' if each.complete else '  (crawl not finished)'}"
        for each in sources
    ]
    print_text("\n".join(lines) or "Nothing is stored. Fetch a page, or search with --within.")


def _report(removed: int, as_json: bool) -> None:
    if as_json:
        print_json({"removed": removed})
    else:
        print_text(f"Removed {counted(removed, 'page')}.")


@command.command()
@click.argument("target")
@json_option
def forget(target: str, as_json: bool) -> None:
    """Remove a page, site, file or folder from the store and the index."""
    _report(run(lambda rt: Library(rt).forget(target)), as_json)


@command.command()
@json_option
def clear(as_json: bool) -> None:
    """Remove all stored pages, clones and the index. Keys, settings and research runs stay."""
    _report(run(lambda rt: Library(rt).clear()), as_json)
