"""Gemini's generateContent, for text, images and video. https://ai.google.dev/gemini-api/docs"""

import re
from base64 import b64encode
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from ...model.document import Image
from ...net.messages import Request, Response
from ..registry import KEYS
from ..replies import decode, dig, rows, text_at, without_blanks
from ..spec import Endpoint, Exchange, Signal
from . import Generated, no_text

VIDEO_MODEL = "gemini-3.8-flash"


def _retry_delay(reply: Response) -> float | None:
    found = re.search(r'"retryDelay":\s*"(\d{1,6}(?:\.\d+)?)s"', reply.text)
    return float(found[1]) if found else None


ENDPOINT = Endpoint(
    name="gemini",
    base_url="https://generativelanguage.googleapis.com",
    overrides=(("geminiBaseUrl", "GOOGLE_GEMINI_BASE_URL"),),
    key=KEYS["gemini"],
    key_header="x-goog-api-key",
    signals={"API key not valid": Signal.KEY, "PerDay": Signal.CREDIT},
    wait=_retry_delay,
)

Part = dict[str, Any]


def image_parts(images: Sequence[Image]) -> list[Part]:
    return [
        part
        for image in images
        for part in (
            {"text": image.label},
            {"inlineData": {"mimeType": image.mime, "data": b64encode(image.data).decode()}},
        )
    ]


def video_part(uri: str, mime: str | None = None, span: tuple[float, float] | None = None) -> Part:
    """An uploaded file or, with no `mime`, a YouTube address. `span` limits what is watched and billed."""
    clip = span and {"startOffset": f"{span[0]:.1f}s", "endOffset": f"{span[1]:.1f}s"}
    return without_blanks(fileData=without_blanks(fileUri=uri, mimeType=mime), videoMetadata=clip)


def ask(model: str, prompt: str, system: str | None, media: Sequence[Part]) -> Exchange[Generated]:
    request = without_blanks(
        contents=[{"role": "user", "parts": [*media, {"text": prompt}]}],
        systemInstruction=system and {"parts": [{"text": system}]},
    )
    name = quote(model.removeprefix("models/"), safe="")
    body = decode((yield Request("POST", f"/v1beta/models/{name}:generateContent", json=request)), dict)
    candidates = rows(body, "candidates", proof="promptFeedback")
    parts = dig(candidates, "0.content.parts") or []
    text = "".join(part.get("text", "") for part in parts if not part.get("thought")).strip()
    ending = text_at(body, ("promptFeedback.blockReason", "candidates.0.finishReason"))
    if not text:
        raise no_text(ending, refused=ending not in (None, "STOP", "MAX_TOKENS"))
    return Generated(text, cut_short=ending not in (None, "STOP"))
