"""For hosts that run no watcher: the notice of a finished research run comes with the next tool reply."""

from contextlib import suppress

from msgspec.structs import replace

from ..arguments.coerce import Arguments
from ..errors import WebpithError
from ..render.budget import in_tokens, lines
from ..render.frame import NextCall, Reply
from ..render.research import end_notice
from ..research.records import Records
from ..research.watching import ended_here
from ..runtime import Runtime
from .spec import Tool

_MOST = 3


async def with_notices(rt: Runtime, tool: Tool, arguments: Arguments, next_call: NextCall) -> Reply:
    """The notices are part of the budget. Those past a quarter of it wait for another reply."""
    due = {update.id: end_notice(update, next_call) for update in (await ended_here(rt))[:_MOST]}
    budget = arguments["tokens"]
    while budget and in_tokens(lines(*due.values())) > budget // 4:
        due.popitem()
    if budget and due:
        arguments["tokens"] -= in_tokens(lines(*due.values())) + 1
    reply = await tool.run(rt, arguments, next_call)
    text = reply.text
    with suppress(WebpithError):
        # Claimed only now, since this very call may have read the run.
        for run_id, line in due.items():
            text = lines(text, line if await Records(rt).claim_notice(run_id) else None)
    return replace(reply, text=text)
