"""What a run is asked to do, and what it may cost. Whatever Exa would refuse is settled here first."""

import json
from typing import Any

from ..arguments.coerce import Arguments
from ..errors import WebpithError
from ..providers.exa.agent import PRICES, checked_id
from ..providers.replies import loose_json, without_blanks

DEFAULT_EFFORT = "medium"
"""Exa's own default is metered, at up to $5 a run."""

_LEAST_CAP, _MOST_CAP = 1, 100
_INPUT_NAMES = {"data": "data", "rows": "data"} | dict.fromkeys(
    ("exclusion", "exclusions", "exclude"), "exclusion"
)


def order(given: Arguments) -> dict[str, Any]:
    """The body of the create. Notes on what was changed go to `given.notes`."""
    effort, cap = _effort(given)
    if given["max_duration"] and effort != "ultra":
        raise WebpithError("max_duration is for effort ultra only. To limit the wait, give timeout.")
    labels = (given["metadata"] or {}).items()
    return without_blanks(
        query=given["query"],
        effort=effort,
        budget=without_blanks(maxCostDollars=cap, maxDurationSeconds=given["max_duration"]),
        systemPrompt=given["system_prompt"],
        outputSchema=given["output_schema"],
        input=_input(given["input"] or {}),
        previousRunId=given["previous_run_id"] and checked_id(given["previous_run_id"]),
        metadata={name: v if isinstance(v, str) else json.dumps(v, default=str) for name, v in labels},
        dataSources=[{"provider": name} for name in given["data_sources"] or ()],
    )


def _effort(given: Arguments) -> tuple[str, float | None]:
    """The effort, and the cap that Exa is told. No run may cost more than the caller's cap."""
    effort, cap = given["effort"], given["max_cost"]
    if cap is None:
        return effort or DEFAULT_EFFORT, None
    affordable = [name for name, price in PRICES.items() if price <= min(cap, PRICES[DEFAULT_EFFORT])]
    effort = effort or ("auto" if cap >= _LEAST_CAP else affordable[-1] if affordable else "minimal")
    if cap < PRICES.get(effort, _LEAST_CAP):
        least = f"costs ${PRICES[effort]:g}" if effort in PRICES else f"needs a cap of ${_LEAST_CAP} or more"
        lower = f", or choose effort {affordable[-1]}" if affordable else " or leave it out"
        raise WebpithError(f"Effort {effort} {least}, and max_cost is {cap:g}. Raise it{lower}.")
    if effort in PRICES:
        given.notes.append(f"effort {effort} has a fixed price of ${PRICES[effort]:g}, within max_cost")
        return effort, None
    if cap > _MOST_CAP:
        given.notes.append(f"max_cost {cap:g} is out of range; used {_MOST_CAP}")
    return effort, min(cap, _MOST_CAP)


def _input(given: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    made: dict[str, list[dict[str, Any]]] = {}
    for written, rows in without_blanks(**given).items():
        rows = loose_json(rows) or rows if isinstance(rows, str) else rows
        rows = rows if isinstance(rows, list | tuple) else [rows]
        if written not in _INPUT_NAMES or not all(isinstance(row, dict | str) for row in rows):
            raise WebpithError(
                'input takes lists of objects, as in {"data": [{"name": "A"}], "exclusion": []}.'
            )
        made.setdefault(_INPUT_NAMES[written], []).extend(
            row if isinstance(row, dict) else {"name": row} for row in rows
        )
    return made
