"""The optional parameters that we add to other systems' tools, so that whatever is cut can be had."""

from collections.abc import Mapping

from ..arguments.coerce import Param, Params
from ..render.frame import spell_call

MAX_TOKENS = 50_000
MAX_CHARACTERS = 200_000

OFFSET = Param("integer", "Read on from here, as a cut reply says", low=0)
PAGING: Params = {"offset": OFFSET, "rev": Param("string", "As given with offset")}
WAIT = Param("boolean", "Wait for the run to end")


def tokens(default: int | None = None) -> Param:
    return Param(
        "integer",
        "Reply budget in tokens",
        default=default,
        low=100,
        high=MAX_TOKENS,
        aliases=("max_tokens",),
    )


def spell_as(tool: str, names: Mapping[str, str], arguments: Mapping[str, object]) -> str:
    """A call of `tool` with those of our `arguments` that it has, under its `names` for them."""
    return spell_call(tool, {theirs: arguments[ours] for ours, theirs in names.items() if ours in arguments})
