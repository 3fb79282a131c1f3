"""Calling tools as a model does: by the calls that it reads."""

import ast
import json
import re

from webpith import Toolbox

GUIDE = (
    "".join(f"## Part {n}\n\nStep {n} of the guide, für 漢字 readers.\n\n" for n in range(900)) + "limit = 7"
)


class Tools:
    def __init__(self, rt, toolset):
        self.box = Toolbox(rt, toolset)
        self.schemas = {tool["name"]: tool["parameters"] for tool in self.box.definitions()}

    async def text(self, name, /, **arguments):
        reply = await self.box.call(name, arguments)
        assert not reply.failed, reply.text
        calls_in(reply.text, self.schemas)
        return reply.text

    async def error(self, name, /, **arguments):
        reply = await self.box.call(name, arguments)
        assert reply.failed, reply.text
        return reply.text

    async def follow(self, text):
        """The reply to the last call that `text` gives."""
        name, arguments = calls_in(text, self.schemas)[-1]
        return await self.text(name, **arguments)

    async def read_on(self, text):
        """`text`, and every reply that continues it."""
        texts = [text]
        while "continue: " in texts[-1]:
            texts.append(await self.follow(texts[-1]))
        return texts


def calls_in(text, schemas):
    """The calls in our lines. Each must be one that the set lists, with all that it requires."""
    calls = []
    for line in re.findall(r"(?m)^⟫.*", text):
        for written in re.findall(r"\b\w+\(\w+=.*\)", line):
            call = ast.parse(written, mode="eval").body
            arguments = {
                each.arg: json.loads(ast.get_source_segment(written, each.value)) for each in call.keywords
            }
            schema = schemas[call.func.id]
            assert set(schema.get("required", ())) <= arguments.keys() <= schema["properties"].keys(), written
            calls.append((call.func.id, arguments))
    return calls


def page_text(*texts):
    return "".join(re.sub(r"(?m)\A⟫.*\n|\n⟫.*", "", text) for text in texts)
