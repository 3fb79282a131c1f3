"""A transcript from a video's sound. Each piece is kept, so a call that is cut short loses little."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path

import msgspec

from ...calls import stage
from ...errors import Kind, WebpithError
from ...model.document import Document
from ...readers.video.container import Media
from ...readers.video.speech import Heard, listen
from ...readers.video.times import clock
from ...runtime import Runtime
from ...store.pages import PageKey
from . import whisper

FRAMES_HINT = "To see it, ask for frames."
_START_SECONDS = 120
_UNKNOWN_LENGTH = 3 * 3600


async def transcribe(
    rt: Runtime, sound: AbstractAsyncContextManager[Media], *, identity: str, lack: str, fresh: bool
) -> tuple[Heard, str]:
    """What is said, and a note on how it was got. `lack` says why there are no captions to use."""
    try:
        folder = whisper.installed(rt.config)
        heard = await _heard(rt, sound, folder, identity, fresh)
    except WebpithError as error:
        raise WebpithError(f"{lack} {FRAMES_HINT} {error}", error.kind) from None
    if not heard.cues:
        raise WebpithError(f"{lack} No speech was heard in it. {FRAMES_HINT}", Kind.UNREADABLE)
    return heard, f"speech-to-text ({heard.language}) by {folder.name.rpartition('--')[2]}, which can mishear"


async def _heard(
    rt: Runtime, sound: AbstractAsyncContextManager[Media], folder: Path, identity: str, fresh: bool
) -> Heard:
    key = PageKey(f"{folder} {identity}", "speech")
    kept = None if fresh else await rt.pages.get(key)
    heard = msgspec.json.decode(kept.validators["heard"], type=Heard) if kept else Heard()
    rt.allow_time(2 * _START_SECONDS)
    async with sound as media:
        while heard.resume is not None:
            rt.allow_time(_START_SECONDS + 2 * (heard.duration or _UNKNOWN_LENGTH))
            whole = f" of {clock(heard.duration)}" if heard.duration else ""
            stage(f"transcribing speech at {clock(heard.resume)}{whole} (the same call goes on from there)")
            heard = await rt.workers.heavy.run(listen, media, str(folder), heard)
            await rt.pages.put(key, Document(markdown=""), 0, {"heard": msgspec.json.encode(heard).decode()})
    return heard
