"""Times in a video, as we write them and as people do."""

import re

from msgspec import Struct

from ...errors import WebpithError

MAX_FRAMES = 12
_RANGE_FRAMES = 6
_STEP_SECONDS = 5

_NUMBER = r"(\d{1,7}(?:[.,]\d{1,9})?)"
_CLOCK = re.compile(rf"(?:(?:(\d{{1,4}}):)?(\d{{1,5}}):)?{_NUMBER}")
_UNITS = re.compile(
    rf"(?:{_NUMBER} ?h(?:ours?|rs?)? ?)?(?:{_NUMBER} ?m(?:in(?:ute)?s?)? ?)?"
    rf"(?:{_NUMBER} ?(?:s(?:ec(?:ond)?s?)?)?)?"
)
_RANGE = re.compile(r"\s*(?:-->|[-–—]|\.\.|\bto\b)\s*")


def clock(seconds: float, *, exact: bool = False) -> str:
    """As 1:05 or 1:02:03; if `exact`, with tenths where there are any."""
    whole, tenths = divmod(int(max(seconds, 0) * 10 + 1e-6), 10)
    hours, minutes = divmod(whole // 60, 60)
    text = f"{hours}:{minutes:02}:{whole % 60:02}" if hours else f"{minutes}:{whole % 60:02}"
    return f"{text}.{tenths}" if exact and tenths else text


def seconds_of(text: str) -> float | None:
    """The time that "1:02:03", "2:03.5", "123" or "2m3s" means; None for anything else."""
    text = text.strip("[]() \t").lower()
    found = _CLOCK.fullmatch(text) or _UNITS.fullmatch(text)
    if not found or not found.lastindex:
        return None
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in found.groups())
    if ":" in text and (seconds >= 60 or (found[1] and minutes >= 60)):
        return None
    return hours * 3600 + minutes * 60 + seconds


class Moments(Struct, frozen=True):
    """Which frames are wanted. With no `start`, they are chosen from the whole video."""

    count: int
    start: float | None = None
    end: float | None = None

    def times(self, duration: float | None) -> list[float]:
        """The times from `start` on, cut to the video's length."""
        start, last = self.start or 0.0, float("inf") if duration is None else duration
        if start > last:
            raise WebpithError(
                f"{clock(start, exact=True)} is past the end: the video lasts {clock(last, exact=True)}. "
                "Give an earlier timestamp."
            )
        if self.end is None:
            return [at for step in range(self.count) if (at := start + step * _STEP_SECONDS) <= last]
        span = min(self.end, last) - start
        if self.count == 1:
            return [start + span / 2]
        return [start + span * step / (self.count - 1) for step in range(self.count)]


def moments_of(timestamp: str | None, frames: int | None) -> Moments | None:
    """What the two options ask for; None if neither is given."""
    if frames is not None and not 0 <= frames <= MAX_FRAMES:
        raise WebpithError(f"frames takes a number from 1 to {MAX_FRAMES}, not {frames}.")
    if not timestamp or not timestamp.strip():
        return Moments(frames) if frames else None
    times = [seconds_of(part) for part in _RANGE.split(timestamp[:100])]
    known = [time for time in times if time is not None]
    if len(known) != len(times) or len(times) > 2:
        raise WebpithError(
            f"Cannot read the timestamp {timestamp[:60]!r}. Write 1:23, 1:02:03, 83 (seconds), "
            "or a range such as 1:00-2:00."
        )
    if len(known) == 1:
        return Moments(frames or 1, known[0])
    if known[1] < known[0]:
        raise WebpithError(
            f"The range {timestamp[:60]!r} ends before it starts. Give the earlier time first."
        )
    return Moments(frames or _RANGE_FRAMES, *known)
