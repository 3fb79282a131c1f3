"""`webpith research`."""

import sys
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import click
import msgspec

from ..arguments.coerce import Arguments, Params, coerce
from ..arguments.tables import FETCH
from ..calls import reporting
from ..model.run import Run
from ..render.research import end_notice, render_deleted, render_events, render_run, render_runs
from ..research import tables
from ..toolsets.spec import RESEARCH, TOOLSETS
from .inputs import rows_option, schema_option
from .options import json_option, next_call, options_of
from .output import print_json, print_text
from .running import run

if TYPE_CHECKING:
    from ..research.runs import Research
    from ..runtime import Runtime

T = TypeVar("T")

_SHOWN: Params = {"tokens": FETCH["tokens"], "offset": FETCH["offset"]}
_id_argument = click.argument("run_id", metavar="ID")


def _ask(call: Callable[["Research"], Awaitable[T]]) -> T:
    from ..research.runs import Research

    return run(lambda rt: call(Research(rt)))


def _shown(options: dict[str, Any]) -> Arguments:
    """Takes the options that say how much to print out of `options`."""
    return coerce(_SHOWN, {name: options.pop(name, None) for name in _SHOWN})


def _show_run(found: Run, as_json: bool, shown: Arguments) -> None:
    if as_json:
        print_json(msgspec.structs.asdict(found) | {"done": found.done})
    else:
        print_text(render_run(found, shown["tokens"], shown["offset"], next_call).text)


@click.group("research")
def command() -> None:
    """Long research runs on Exa's Agent API. Needs EXA_API_KEY."""


@command.command("start")
@click.argument("words", nargs=-1, required=True, metavar="TASK")
@options_of({**tables.START, "tokens": _SHOWN["tokens"]}, leave_out=["query", "output_schema", "input"])
@schema_option("output_schema")
@rows_option("--rows", "Rows to enrich")
@rows_option("--exclude", "Rows to leave out")
@json_option
def start(words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Start a run and wait for its result. The run goes on if the wait ends first."""
    shown = _shown(options)
    _show_run(found := _ask(lambda research: research.start(" ".join(words), **options)), as_json, shown)
    sys.exit(int(found.fruitless))


@command.command("get")
@_id_argument
@click.option("--wait", is_flag=True, help="Wait for the run to end.")
@options_of({**tables.WAIT, **_SHOWN})
@json_option
def get(run_id: str, as_json: bool, **options: Any) -> None:
    """Show a run and its result."""
    shown = _shown(options)
    _show_run(found := _ask(lambda research: research.get(run_id, **options)), as_json, shown)
    sys.exit(int(found.fruitless))


@command.command("list")
@options_of(tables.LISTING)
@json_option
def list_(as_json: bool, **options: Any) -> None:
    """List the team's runs, newest first."""
    page = _ask(lambda research: research.list(**options))
    if as_json:
        print_json(page)
    else:
        print_text(render_runs(page, None, None, options, next_call).text)


@command.command("cancel")
@_id_argument
@click.option("--keep-results", is_flag=True, help="Keep what was found so far; for effort ultra.")
@json_option
def cancel(run_id: str, keep_results: bool, as_json: bool) -> None:
    """End a run. Its work so far is billed."""
    _show_run(_ask(lambda research: research.cancel(run_id, keep_results=keep_results)), as_json, Arguments())


@command.command("delete")
@_id_argument
@json_option
def delete(run_id: str, as_json: bool) -> None:
    """Remove a run from Exa and from the store. One that goes on is cancelled first."""
    _ask(lambda research: research.delete(run_id))
    if as_json:
        print_json({"id": run_id, "deleted": True})
    else:
        print_text(render_deleted(run_id).text)


@command.command("events")
@_id_argument
@options_of(tables.EVENTS)
@json_option
def events(run_id: str, as_json: bool, **options: Any) -> None:
    """Show the events of a run so far."""
    page = _ask(lambda research: research.events(run_id, **options))
    if as_json:
        print_json(page)
    else:
        print_text(render_events(page, None, None, options, next_call).text)


def _spelling(rt: "Runtime", toolset: str | None) -> Callable[[str, Mapping[str, object]], str]:
    """That of the tool set; the command's own where the set has no research tools."""
    from ..toolsets.toolbox import Toolbox

    tools = Toolbox(rt, toolset).toolset
    return tools.next_call if any(tool.group == RESEARCH for tool in tools.tools) else next_call


@command.command("watch")
@click.argument("run_ids", nargs=-1, metavar="[ID]...")
@click.option(
    "--toolset", type=click.Choice(list(TOOLSETS)), help="Spell the notice's call as this set does."
)
@click.option(
    "--agent", is_flag=True, help="Only runs that an agent started here, with the configured tool set."
)
@options_of({"poll_interval": tables.WAIT["poll_interval"]})
@click.option("--json", "as_json", is_flag=True, help="The output is JSON lines with or without this.")
def watch(
    run_ids: tuple[str, ...], toolset: str | None, agent: bool, poll_interval: Any, as_json: bool
) -> None:
    """Print JSON lines about runs until they end. With no ID, about all that are not yet announced."""
    from ..research.runs import Research

    async def follow(rt: "Runtime") -> None:
        spell = _spelling(rt, toolset) if toolset or agent else next_call
        with reporting(None):  # The lines are the progress.
            async for update in Research(rt).watch(*run_ids, poll_interval=poll_interval, agent_only=agent):
                facts = msgspec.structs.asdict(update)
                said = end_notice(update, spell) if facts.pop("announce") else None
                print_json(facts | {"notice": said}, one_line=True)

    run(follow)
