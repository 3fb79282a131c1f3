"""`webpith fetch`."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import click

from ..arguments import tables
from ..arguments.requests import FetchRequest, fetch_request
from ..client import jobs
from ..model.document import Image
from ..model.fetch import FetchOptions, Outcome
from ..render.frame import notice
from ..render.page import page_views, render_pages
from .options import json_option, next_call, options_of
from .output import harmless, print_json, print_text, warn
from .running import run


def _save(images: list[Image], folder: Path | None) -> list[dict[str, str]]:
    """Write images under names that are not taken, in a new temporary folder unless one is given."""
    saved = []
    for number, image in enumerate(images, 1):
        folder = folder or Path(tempfile.mkdtemp(prefix="webpith-"))
        folder.mkdir(parents=True, exist_ok=True)
        suffix = "." + image.mime.partition("/")[2].replace("jpeg", "jpg")
        with tempfile.NamedTemporaryFile(
            dir=folder, prefix=f"{number:02}-", suffix=suffix, delete=False
        ) as file:
            file.write(image.data)
        saved.append({"label": image.label, "path": file.name})
    return saved


def fetched(request: FetchRequest) -> list[Outcome]:
    """The outcomes. With one target, a failure is the command's own."""
    outcomes = run(lambda rt: jobs.fetch(rt, request))
    if len(outcomes) == 1:
        outcomes[0].unwrap()
    return outcomes


def show(outcomes: list[Outcome], options: FetchOptions, folder: Path | None = None) -> None:
    reply = render_pages(outcomes, options, next_call)
    (warn if reply.failed else print_text)(reply.text)
    for image in _save(reply.images, folder):
        print_text(notice(f"Saved {image['label']}", image["path"]))
    sys.exit(int(reply.failed))


@click.command("fetch")
@click.argument("targets", nargs=-1, required=True, metavar="URL|PATH...")
@options_of(tables.FETCH, leave_out=["url", "urls"])
@click.option(
    "--save", type=click.Path(file_okay=False, path_type=Path), help="Folder for images and frames."
)
@json_option
def command(targets: tuple[str, ...], save: Path | None, as_json: bool, **options: Any) -> None:
    """Read pages, PDFs, repositories, videos and files.

    The whole document is printed unless --tokens or --query is given.
    """
    request = fetch_request({"urls": targets, **options})
    outcomes = fetched(request)
    if as_json:
        views = page_views(outcomes, request.options, next_call)
        for view, outcome in zip(views, outcomes, strict=True):
            if outcome.document and outcome.document.images:
                view["images"] = _save(outcome.document.images, save)
        print_json(views[0] if len(views) == 1 else views)
        sys.exit(int(all("error" in view for view in views)))
    document = outcomes[0].document
    only_raw = request.options == FetchOptions(mode="raw", fresh=request.options.fresh)
    if only_raw and len(outcomes) == 1 and document and document.markdown:
        # Nothing of ours on standard output, so that the body can be piped on.
        click.echo(notice(document.url, *document.notes), err=True)
        click.echo(harmless(document.markdown), nl=False)
    else:
        show(outcomes, request.options, save and save.expanduser())
