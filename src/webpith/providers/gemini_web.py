"""Gemini's web app, signed with the user's browser cookies. The protocol is private and unconfirmed."""

import json
import re

from ..errors import Kind, WebpithError
from ..model.search import Hit, Query
from ..net.messages import Request
from .refusals import refusal
from .replies import (
    dig,
    loose_json,
    malformed,
    text_at,
)
from .spec import (
    Context,
    Endpoint,
    Exchange,
    Found,
    Provider,
    Signal,
)

_HOME = "https://gemini.google.com"
_GENERATE = "/_/BardChatUi/data/assistant.lamda.BardFrontendService/StreamGenerate"
_SIGN_IN = "Sign in at gemini.google.com in your browser."
_LINK = re.compile(r"\[([^\[\]\n]{0,300})\]\((https?://(?:[^\s()]|\([^\s()]*\))+)\)")

ENDPOINT = Endpoint(
    name="gemini-web",
    base_url=_HOME,
    headers={"Accept": "*/*", "Origin": _HOME, "Referer": f"{_HOME}/", "X-Same-Domain": "1"},
    signals={
        1037: Signal.CREDIT,
        1060: Signal.BLOCK,
        1013: Signal.BUSY,
        1050: Signal.REQUEST,
        1052: Signal.REQUEST,
    },
    advice={401: _SIGN_IN},
)


def search(query: Query, context: Context) -> Exchange[Found]:
    cookies = {"Cookie": "; ".join(f"{name}={value}" for name, value in context.login.items())}
    page = (yield Request("GET", "/app", cookies)).text
    token = re.search(r'"SNlM0e":\s*"([^"]+)"', page) or re.search(r'"thykhd":\s*"([^"]+)"', page)
    if not token:
        raise WebpithError(f"The browser's Google login was not accepted. {_SIGN_IN}", Kind.AUTH)
    prompt = f"Search the web and answer briefly. Cite each source as a Markdown link.\n\n{query.text}"
    form = {"at": token[1], "f.req": json.dumps([None, json.dumps([[prompt], None, None])])}
    reply = yield Request("POST", _GENERATE, cookies, form=form)

    # After a junk prefix comes one JSON array, or one to a line; each entry holds more JSON as text.
    whole = loose_json(reply.text[reply.text.find("[") :])
    arrays = (
        [whole] if whole else [loose_json(line) for line in reply.text.split("\n") if line.startswith("[")]
    )
    entries = [entry for array in arrays for entry in array or []]
    texts = [text_at(loose_json(text_at(entry, "2") or ""), "4.0.1.0") for entry in entries]
    if text := next(filter(None, reversed(texts)), None):
        links = {url: title for title, url in _LINK.findall(text)}
        notes = [] if links else ["this answer has no sources"]
        return Found([Hit(url=url, title=title) for url, title in links.items()], text, notes=notes)
    if code := next(filter(None, (dig(entry, "5.2.0.1.0") for entry in entries)), None):
        raise refusal(ENDPOINT, reply, {}, int(code))
    raise malformed("no answer")


PROVIDER = Provider(
    endpoint=ENDPOINT, search=search, answer=search, login="google", model=True, patience=20, restricted=True
)
