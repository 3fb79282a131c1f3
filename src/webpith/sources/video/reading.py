"""One fetch of a video, wherever it is: its transcript, its frames, or an answer about it."""

from msgspec.structs import replace

from ...calls import stage
from ...errors import WebpithError
from ...model.document import Document
from ...model.fetch import FetchOptions
from ...readers.video.times import Moments, clock, moments_of
from ...readers.video.transcript import spoken_during
from ...runtime import Runtime
from .parts import Video, need_decoder

_FRAME_SECONDS = 120


async def read(rt: Runtime, video: Video, options: FetchOptions) -> Document:
    moments = moments_of(options.timestamp, options.frames)
    if options.prompt and options.prompt.strip():
        from .asking import ask

        return await ask(rt, video, options, moments)
    if moments:
        return await with_frames(
            rt, video, moments, whole=bool(options.query or options.find or options.section)
        )
    return await video.transcript(listen=True)


def blank(video: Video) -> Document:
    return Document(markdown="", url=video.url, title=video.title, kind="video", served_by=video.served_by)


async def with_frames(
    rt: Runtime, video: Video, moments: Moments, *, whole: bool, listen: bool = False
) -> Document:
    """Frames, and the words that are spoken at them or the `whole` transcript, if there is one."""
    from ...readers.video.frames import take_frames

    need_decoder("Taking frames")
    rt.allow_time(_FRAME_SECONDS)
    async with video.picture() as media:
        stage("decoding frames")
        times, images, duration = await rt.workers.heavy.run(take_frames, media, moments)
    notes = [
        f"{'frames' if times[1:] else 'frame'} at {', '.join(clock(time, exact=True) for time in times)}"
    ]
    if len(times) < moments.count:
        notes.append(f"no more fit: {moments.count} were asked for")
    try:
        document = await video.transcript(listen=listen)
    except WebpithError as error:
        return replace(
            blank(video), images=images, notes=[f"{clock(duration)} long", *notes, f"no transcript: {error}"]
        )
    if not whole:
        spans = [(times[0], times[-1])] if moments.start is not None else [(time, time) for time in times]
        document = spoken_during(document, spans)
        notes.append("with the words spoken then" if document.markdown else "nothing is said then")
    return replace(document, images=images, anchors={}, notes=[*document.notes, *notes])
