"""What a tool and a tool set are."""

from collections.abc import Awaitable, Callable, Mapping
from importlib import import_module
from typing import Any

from msgspec import Struct

from ..arguments.coerce import Arguments, Params
from ..config.load import Config
from ..errors import WebpithError
from ..render.frame import NextCall, Reply
from ..runtime import Runtime

DEFAULT_TOOLSET = "webpith"
TOOLSETS = {
    DEFAULT_TOOLSET: ".native",
    "pi-exa": ".pi_exa",
    "exa-search": ".exa_search",
    "deepsearch": ".deepsearch",
    "pi-web-access": ".pi_web_access",
    "seltz": ".seltz",
}

RESEARCH = "research"
"""The group of the research tools."""

Run = Callable[[Runtime, Arguments, NextCall], Awaitable[Reply]]


class Tool(Struct, frozen=True, kw_only=True):
    name: str
    description: str
    params: Params
    run: Run
    listed: Mapping[str, str] | None = None
    """The parameters that the schema shows, with their descriptions. The others work all the same."""
    group: str | None = None
    """The name under which it is switched on and off together with others."""
    available: Callable[[Config], bool] | None = None
    """Whether to list it at all, as when it needs a key."""
    read_only: bool = True
    on: bool = True
    """Where our settings have no switch for it."""

    @property
    def switch(self) -> str:
        return self.group or self.name

    def schema(self) -> dict[str, Any]:
        properties = {name: param.schema() for name, param in self.params.items()}
        if self.listed is not None:
            properties = {
                name: {key: fact for key, fact in (properties[name] | {"description": text}).items() if fact}
                for name, text in self.listed.items()
            }
        required = [name for name, param in self.params.items() if param.required]
        return {"type": "object", "properties": properties, **({"required": required} if required else {})}


class Toolset(Struct, frozen=True):
    tools: tuple[Tool, ...]
    next_call: NextCall
    configured: Callable[[Config], "Toolset"] | None = None
    """Gives the set as these settings make it."""
    failure: Callable[[WebpithError], str] | None = None
    """Writes a failure, for a system whose errors have a form of their own."""


def later(target: str) -> Run:
    """The function `module:name`, loaded at its first call: listing tools must not wait for their code."""
    module, _, name = target.partition(":")

    async def run(rt: Runtime, arguments: Arguments, next_call: NextCall) -> Reply:
        reply: Reply = await getattr(import_module(module, __package__), name)(rt, arguments, next_call)
        return reply

    return run


def load_toolset(name: str) -> Toolset:
    if name not in TOOLSETS:
        raise WebpithError(f"Unknown tool set {name!r}. Valid ones: {', '.join(TOOLSETS)}.")
    toolset: Toolset = import_module(TOOLSETS[name], __package__).TOOLSET
    return toolset
