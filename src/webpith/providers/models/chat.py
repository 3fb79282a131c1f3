"""Chat completions, as OpenAI and the many servers that copy it take them."""

import re
from base64 import b64encode
from collections.abc import Sequence
from typing import Any

from ...model.document import Image
from ...net.messages import Request
from ..registry import KEYS
from ..replies import decode, dig, malformed, rows, text_at
from ..spec import Endpoint, Exchange, Signal
from . import Generated, no_text

ENDPOINT = Endpoint(
    name="openai",
    base_url="https://api.openai.com/v1",
    key=KEYS["openai"],
    signals={"insufficient_quota": Signal.CREDIT},
    advice={404: "Check the model's name, and that the base URL ends in /v1."},
)

# Local reasoning models put their thoughts first. With no closing tag, they never got to the answer.
_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.S)


def ask(model: str, prompt: str, system: str | None, images: Sequence[Image]) -> Exchange[Generated]:
    parts: list[dict[str, Any]] = []
    for image in images:
        url = f"data:{image.mime};base64,{b64encode(image.data).decode()}"
        parts += [{"type": "text", "text": image.label}, {"type": "image_url", "image_url": {"url": url}}]
    content = [*parts, {"type": "text", "text": prompt}] if parts else prompt
    messages = [
        *([{"role": "system", "content": system}] if system else []),
        {"role": "user", "content": content},
    ]
    # No limit on tokens and no temperature: for each, some model refuses the whole request.
    reply = yield Request("POST", "/chat/completions", json={"model": model, "messages": messages})
    choices = rows(decode(reply, dict), "choices")
    if not isinstance(message := dig(choices, "0.message"), dict):
        raise malformed("no `choices[0].message`")
    written = message.get("content") or ""
    if isinstance(written, list):
        written = "".join(part["text"] for part in written if part["type"] == "text")
    ending, refusal = text_at(choices, "0.finish_reason"), text_at(message, "refusal")
    if not (text := _THOUGHTS.sub("", written).strip()):
        raise no_text(refusal or ending, refused=bool(refusal) or ending == "content_filter")
    return Generated(text, cut_short=ending in ("length", "content_filter", "error"))
