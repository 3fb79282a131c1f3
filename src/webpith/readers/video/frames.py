"""Frames of a video as images: at given times, or chosen to show its scenes. Runs in a worker."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...errors import Kind, WebpithError
from ...model.document import Image
from ..image import LONGEST_SIDE, MOST_BYTES, to_image
from .container import Media, duration_of, opened, origin, picture_stream, read_only
from .times import Moments, clock

if TYPE_CHECKING:
    from av import VideoFrame
    from av.container import InputContainer
    from PIL.Image import Image as Picture

_SAMPLES = 60  # Moments that are compared to find the scenes.
_CHEAP_PIXELS = 3e8  # A video with fewer is decoded whole for that; of a longer one, only key frames.
_THUMBNAIL = (64, 36)
_NEW_SCENE = 0.1  # The share of a picture that must differ for it to count as wholly new.
_DARK = 24
_MAX_PIXELS = 8192 * 4352
_SLACK = 1e-3


class _Reel:
    """Decodes forward while that is quicker than seeking."""

    def __init__(self, box: "InputContainer") -> None:
        stream = picture_stream(box)
        if stream is None:
            raise WebpithError("The file has sound but no picture. Ask without frames.", Kind.UNSUPPORTED)
        if (decoder := stream.codec_context) is None:
            raise WebpithError("No decoder knows this video's codec. Save it as H.264.", Kind.UNSUPPORTED)
        self.pixels = decoder.width * decoder.height
        if self.pixels > _MAX_PIXELS:
            raise WebpithError("The video's picture is larger than 8K. Scale it down.", Kind.TOO_LARGE)
        decoder.thread_type = "SLICE"  # Frame threads decode ahead, which is wasted at every seek.
        read_only(box, stream)
        self.box, self.stream, self._origin = box, stream, origin(box)
        self._unit = float(stream.time_base or 1)
        self._frames: Iterator[VideoFrame] = iter(())
        self._shown: VideoFrame | None = None
        self._coming: VideoFrame | None = None
        self.duration = duration_of(box) or self._measure()

    def _measure(self) -> float:
        """A browser's recording does not say how long it is."""
        ends = (p.pts + (p.duration or 0) for p in self.box.demux(self.stream) if p.pts is not None)
        return max(ends, default=0) * self._unit - self._origin

    def time(self, frame: "VideoFrame") -> float:
        return ((frame.dts or 0) if frame.pts is None else frame.pts) * self._unit - self._origin

    def _stamp(self, seconds: float) -> int:
        return int((self._origin + seconds + _SLACK) / self._unit)

    def key_frame(self, seconds: float) -> "VideoFrame | None":
        """The key frame that this time depends on. In formats with no index a seek can land too late."""
        for back in (0, 2, 15, seconds):
            self.box.seek(self._stamp(max(seconds - back, 0)), stream=self.stream)
            self._frames = self._decode()
            self._shown, self._coming = None, next(self._frames, None)
            if back >= seconds or (self._coming and self.time(self._coming) <= seconds + _SLACK):
                break
        return self._coming

    def _decode(self) -> Iterator["VideoFrame"]:
        from av import InvalidDataError

        for packet in self.box.demux(self.stream):
            try:
                yield from self.stream.decode(packet)
            except InvalidDataError:
                continue  # Players, too, go on after a damaged packet.

    def _is_near(self, seconds: float) -> bool:
        if self._shown is None or self.time(self._shown) > seconds + _SLACK:
            return False
        index = self.stream.index_entries
        key = index.search_timestamp(self._stamp(seconds)) if len(index) else -1
        key_time = index[key].timestamp * self._unit - self._origin if key >= 0 else seconds - 2
        return key_time <= self.time(self._shown) + 0.2

    def at(self, seconds: float) -> "VideoFrame":
        """The frame that is on the screen at this time."""
        if not self._is_near(seconds):
            self.key_frame(seconds)
        while self._coming and (self._shown is None or self.time(self._coming) <= seconds + _SLACK):
            self._shown, self._coming = self._coming, next(self._frames, None)
        stated = self.stream.duration and self.stream.duration * self._unit
        end = min(seconds, stated or seconds)
        if self._shown is None or (stated and not self._coming and self._ends(self._shown) < end - 2):
            raise WebpithError(
                f"The video has no picture at {clock(seconds)}: the file is damaged or cut short. "
                "Try an earlier timestamp, or get the file again.",
                Kind.UNREADABLE,
            )
        return self._shown

    def _ends(self, frame: "VideoFrame") -> float:
        return self.time(frame) + frame.duration * self._unit


def _thumbnail(frame: "VideoFrame") -> "Picture":
    return frame.to_image(width=_THUMBNAIL[0], height=_THUMBNAIL[1], interpolation="AREA")


def _survey(reel: _Reel, count: int) -> dict[float, "Picture"]:
    """Small pictures from all over the video, by time."""
    times = [reel.duration * (step + 0.5) / _SAMPLES for step in range(_SAMPLES)]
    if reel.duration * float(reel.stream.guessed_rate or 30) * reel.pixels > _CHEAP_PIXELS:
        keys = (frame for frame in map(reel.key_frame, times) if frame)
        found = {reel.time(frame): _thumbnail(frame) for frame in keys}
        if len(found) >= count:
            return found
        times = [reel.duration * (step + 0.5) / count for step in range(count)]
    return {time: _thumbnail(reel.at(time)) for time in times}


def _difference(one: "Picture", other: "Picture") -> float:
    from PIL import ImageChops

    red, green, blue = ImageChops.difference(one, other).split()
    changed = sum(ImageChops.lighter(ImageChops.lighter(red, green), blue).histogram()[_DARK:])
    return changed / (one.width * one.height)


def _scenes(reel: _Reel, count: int) -> list[float]:
    """Each time, take the moment that is least like those taken: in its picture first, then in time."""
    pictures = _survey(reel, count)
    lit = [time for time, picture in pictures.items() if any(picture.convert("L").histogram()[_DARK:])]
    candidates = lit if len(lit) >= count else list(pictures)
    chosen = [candidates[len(candidates) // 2 if count == 1 else len(candidates) // (4 * count)]]
    novelty = dict.fromkeys(candidates, 1.0)
    while len(chosen) < count and len(novelty) > 1:
        del novelty[chosen[-1]]
        for time, so_far in novelty.items():
            novelty[time] = min(so_far, _difference(pictures[time], pictures[chosen[-1]]) / _NEW_SCENE)
        apart = {time: min(abs(time - other) for other in chosen) / reel.duration for time in novelty}
        chosen.append(max(novelty, key=lambda time: novelty[time] + apart[time]))
    return sorted(chosen)


def _as_shown(frame: "VideoFrame", stretch: float, side: int) -> "Picture":
    """With square pixels and upright, as a player shows what a phone stored on its side."""
    scale = min(side / max(frame.width * stretch, frame.height), 1)
    width, height = (max(round(length * scale), 1) for length in (frame.width * stretch, frame.height))
    picture: Picture = frame.to_image(width=width, height=height, interpolation="BICUBIC")
    return picture.rotate(frame.rotation, expand=True) if frame.rotation else picture


def take_frames(media: Media, moments: Moments) -> tuple[list[float], list[Image], float]:
    """The times and images of the frames, and the video's length."""
    with opened(media) as box:
        reel = _Reel(box)
        times = _scenes(reel, moments.count) if moments.start is None else moments.times(reel.duration)
        times = list({clock(time, exact=True): time for time in times}.values())
        side = LONGEST_SIDE if len(times) <= 3 else 1024  # Images cost tokens by their area.
        stretch = float(reel.stream.sample_aspect_ratio or 1)
        pictures = {f"frame at {clock(t, exact=True)}": _as_shown(reel.at(t), stretch, side) for t in times}
    while True:  # A host's limit is on the whole reply, so the frames share it.
        images = [to_image(picture, label, side=side) for label, picture in pictures.items()]
        if (total := sum(len(image.data) for image in images)) <= MOST_BYTES:
            return times, images, reel.duration
        side = int(side * 0.95 * (MOST_BYTES / total) ** 0.5)
