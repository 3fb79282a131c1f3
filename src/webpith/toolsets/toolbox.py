"""A tool set at work: which tools are on, and a call from raw arguments to a reply that never raises."""

import logging
import os
import re
import traceback
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from ..arguments.coerce import Arguments, coerce, folded
from ..config import paths
from ..config.schema import Settings
from ..errors import Kind, WebpithError
from ..redaction import mask_secrets, redact, remember
from ..render.frame import Reply, notice, one_line
from ..runtime import Runtime
from .spec import DEFAULT_TOOLSET, RESEARCH, Tool, Toolset, load_toolset

if TYPE_CHECKING:
    from ..client.facade import Client

_ERROR_BYTES = 4000


def switched_on(settings: Settings, tool: Tool) -> bool:
    switches = {"websearch": settings.web_search} | {folded(name): on for name, on in settings.tools.items()}
    switch = switches.get(folded(tool.switch)) or switches.get(folded(tool.name))
    return tool.on if switch is None else switch.enabled


def _read(tool: Tool, given: Mapping[str, Any]) -> Arguments:
    try:
        arguments = coerce(tool.params, given)
    except WebpithError as error:
        if "api_key" in tool.params:  # The wrong value that the message quotes may hold the key.
            error.args = (re.sub(r", not .*(?=\. Example)", "", str(error), flags=re.DOTALL),)
        raise
    remember(arguments["api_key"] or "")
    return arguments


class Toolbox:
    """The tools that `webpith mcp` serves, for a tool loop of your own."""

    def __init__(self, client: "Client | Runtime", toolset: str | None = None) -> None:
        self._rt = client if isinstance(client, Runtime) else client.runtime
        with suppress(WebpithError):  # Broken settings are reported by each call, where someone sees it.
            toolset = toolset or self._rt.config.settings.toolset
        self._plain = load_toolset(toolset or DEFAULT_TOOLSET)

    @property
    def toolset(self) -> Toolset:
        """As the settings in force make it."""
        with suppress(WebpithError):
            if self._plain.configured:
                return self._plain.configured(self._rt.config)
        return self._plain

    def tools(self) -> list[Tool]:
        """Those that are switched on and can be used now."""
        try:
            config = self._rt.config
            return [
                tool
                for tool in self.toolset.tools
                if switched_on(config.settings, tool) and (not tool.available or tool.available(config))
            ]
        except WebpithError:
            return [tool for tool in self.toolset.tools if not tool.available]

    def definitions(self) -> list[dict[str, Any]]:
        """Each tool's `name`, `description` and `parameters`, a JSON schema."""
        return [
            {"name": tool.name, "description": tool.description, "parameters": tool.schema()}
            for tool in self.tools()
        ]

    async def call(self, name: str, arguments: Mapping[str, Any] | str) -> Reply:
        """Run a tool on a model's arguments, as an object or as JSON text. A failure is a reply too."""
        toolset = self.toolset
        try:
            tool = self._find(toolset, name)
            given = {"arguments": arguments} if isinstance(arguments, str) else arguments
            reply = await self._run(toolset, tool, _read(tool, given))
            return replace(reply, text=mask_secrets(reply.text))
        except WebpithError as error:
            failure = error
        except Exception as error:
            logging.getLogger("webpith").error("%s", redact(traceback.format_exc()))
            failure = WebpithError(f"A fault in webpith: {error!r}. Please report it.", Kind.UNSUPPORTED)
        text = notice(f"Failed ({failure.kind})", one_line(str(failure), _ERROR_BYTES))
        text = toolset.failure(failure) if toolset.failure else text
        return Reply(text, failed=True, details={"error": failure.as_dict()})

    async def _run(self, toolset: Toolset, tool: Tool, arguments: Arguments) -> Reply:
        recorded = os.path.exists(paths.folder(self._rt.env, "data") / "runs.db")
        if not (recorded and any(each.group == RESEARCH for each in self.tools())):
            return await tool.run(self._rt, arguments, toolset.next_call)
        from .notices import with_notices

        return await with_notices(self._rt, tool, arguments, toolset.next_call)

    def _find(self, toolset: Toolset, name: str) -> Tool:
        tool = next((tool for tool in toolset.tools if tool.name == name), None)
        if tool is None:
            raise WebpithError(
                f"Unknown tool {name[:80]!r}. Valid ones: {', '.join(t.name for t in self.tools())}."
            )
        if not switched_on(self._rt.config.settings, tool):
            advice = f"The user can switch it on with: webpith config enable {tool.switch}"
            raise WebpithError(f"{name} is disabled. {advice}", Kind.GUARDED)
        return tool
