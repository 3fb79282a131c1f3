"""Makes small real videos: `make_video(path, scenes=[("red", 4), ("blue", 2)], subtitles=[(0, 2, "Hi")])`."""

import io
from fractions import Fraction

COLOURS = {"red": (220, 30, 30), "green": (30, 200, 30), "blue": (30, 30, 220), "white": (240, 240, 240)}
COLOURS |= {"yellow": (230, 230, 30), "black": (0, 0, 0)}
RATE = 16_000


def stamp(seconds, comma=","):
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{comma}{milliseconds:03}"


def subrip(cues):
    """The text of a .srt file, from (start, end, text)."""
    return "".join(f"{n}\n{stamp(a)} --> {stamp(b)}\n{text}\n\n" for n, (a, b, text) in enumerate(cues, 1))


def make_video(
    path,
    scenes=(("red", 4), ("green", 4), ("blue", 4)),
    *,
    size=(160, 96),
    fps=5,
    codec="libx264",
    key_every=25,
    subtitles=(),
    chapters=(),
    sound=None,
    title=None,
    rotation=0,
    options=None,
):
    """Scenes are (colour, seconds), with a small square that moves. `sound` is 16-bit samples at `RATE`.

    Subtitles, as (start, end, text), need a .mkv path. Chapters are (start, end, title).
    """
    import av
    import numpy as np

    with av.open(str(path), "w", container_options=options or {}) as box:
        if title:
            box.metadata["title"] = title
        box.set_chapters(
            [
                {"id": n, "start": a, "end": b, "time_base": Fraction(1), "metadata": {"title": name}}
                for n, (a, b, name) in enumerate(chapters, 1)
            ]
        )
        quick = {"preset": "veryfast"} if "264" in codec else {}
        picture = box.add_stream(
            codec, fps, options={"g": str(key_every), **quick}, width=size[0], height=size[1]
        )
        if rotation:
            picture.set_display_rotation(rotation)
        voice = None if sound is None else box.add_stream("aac", RATE, layout="mono")
        if subtitles:
            with av.open(io.BytesIO(subrip(subtitles).encode()), format="srt") as source:
                track = box.add_stream_from_template(source.streams[0])
                track.metadata["language"] = "eng"
                for packet in source.demux():
                    if packet.size:
                        packet.stream = track
                        box.mux(packet)
        colours = (colour for colour, seconds in scenes for _ in range(round(seconds * fps)))
        for number, colour in enumerate(colours):
            pixels = np.full((size[1], size[0], 3), COLOURS[colour], np.uint8)
            if colour != "black":
                pixels[:8, (left := number * 4 % (size[0] - 8)) : left + 8] = 128
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts = number
            box.mux(picture.encode(frame))
        box.mux(picture.encode())
        if voice:
            frame = av.AudioFrame.from_ndarray(np.frombuffer(sound, np.int16)[None], "s16", "mono")
            frame.sample_rate, frame.pts = RATE, 0
            box.mux([*voice.encode(frame), *voice.encode()])
    return path


def opened(image):
    from PIL import Image

    return Image.open(io.BytesIO(getattr(image, "data", image)))


def colour_of(image):
    """The name of the colour in the middle of an `Image`, or of an image file's bytes."""
    picture = opened(image).convert("RGB")
    middle = picture.getpixel((picture.width // 2, picture.height // 2))
    return min(COLOURS, key=lambda name: sum(abs(a - b) for a, b in zip(COLOURS[name], middle, strict=True)))
