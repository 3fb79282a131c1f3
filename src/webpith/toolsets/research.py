"""The research tools' calls, from arguments under our names to replies."""

from collections.abc import Iterable
from typing import Any

from ..arguments.coerce import Arguments
from ..errors import WebpithError
from ..render.frame import NextCall, Reply
from ..render.research import render_deleted, render_events, render_run, render_runs
from ..research import tables
from ..research.runs import Research
from ..runtime import Runtime


def _part(arguments: Arguments, names: Iterable[str]) -> dict[str, Any]:
    return {name: arguments[name] for name in names if name in arguments}


async def any_action(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
    run_id, research = arguments["id"], Research(rt)
    if run_id and arguments["query"] and arguments["action"] in (None, "start"):
        raise WebpithError(
            "Give id alone to read that run, or query with previous_run_id to continue from it."
        )
    action = arguments["action"] or ("get" if run_id else "start")
    if action == "start" and not arguments["query"]:
        raise WebpithError('Give query to start a run, id to read one, or action "list".')
    if action not in ("start", "list") and not run_id:
        raise WebpithError(f"id is missing. To see the ids: {next_call('research list', {})}")
    shown = (arguments["tokens"], arguments["offset"])
    if action == "list":
        asked = _part(arguments, tables.LISTING)
        return render_runs(await research.list(**asked), *shown, asked, next_call)
    if action == "events":
        asked = _part(arguments, tables.EVENTS)
        return render_events(await research.events(run_id, **asked), *shown, asked, next_call)
    if action == "delete":
        await research.delete(run_id)
        return render_deleted(run_id)
    if action == "cancel":
        run = await research.cancel(run_id, keep_results=bool(arguments["keep_results"]))
        return Reply(render_run(run, *shown, next_call).text)
    if action == "start" or arguments["wait"]:
        # Hosts give up on a call after a minute, and the id would be lost with it.
        arguments.setdefault("timeout", rt.config.timeout)
    if action == "start":
        arguments.setdefault("background", arguments["wait"] is False)
        run, shown = await research.start(**_part(arguments, tables.START)), (shown[0], None)
    else:
        run = await research.get(run_id, **_part(arguments, tables.WAIT))
    run.notes[:0] = arguments.notes
    return render_run(run, *shown, next_call)
