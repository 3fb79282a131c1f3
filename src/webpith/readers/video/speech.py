"""Speech to timed text with Whisper, a piece of the recording at a time. Runs in a worker."""

from functools import lru_cache
from typing import Any

from msgspec import Struct

from ...errors import Kind, WebpithError
from .captions import Cue
from .container import Media, duration_of, opened, origin, read_only

_RATE = 16_000
_PAUSE_SECONDS = 4
PIECE_SECONDS = 180


class Heard(Struct, frozen=True):
    cues: list[Cue] = []
    language: str | None = None
    resume: float | None = 0.0
    """Where the next piece starts; None after the last."""
    duration: float | None = None


@lru_cache(maxsize=1)
def _model(folder: str) -> Any:
    import os

    from faster_whisper import WhisperModel  # type: ignore[import-untyped]

    threads = min(os.cpu_count() or 1, 4)
    try:
        return WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=threads, local_files_only=True)
    except (RuntimeError, ValueError) as error:
        raise WebpithError(
            f"The speech model in {folder} cannot be loaded ({error}). Install it again.", Kind.CONFIG
        ) from None


def _samples(media: Media, start: float, seconds: float) -> tuple[Any, bool, float | None]:
    """Mono samples from `start` on, whether the sound goes on after them, and the recording's length."""
    import av
    import numpy as np

    samples = np.zeros(int(seconds * _RATE), np.float32)
    filled = 0
    with opened(media) as box:
        sound = next((s for s in box.streams.audio if s == box.streams.best("audio")), None)
        if sound is None:
            return samples[:0], False, None
        read_only(box, sound)
        if start:
            box.seek(int((origin(box) + start - 1) / (sound.time_base or 1)), stream=sound)
        resampler = av.AudioResampler("flt", "mono", _RATE)
        for frame in box.decode(sound):
            for part in resampler.resample(frame):
                # Placed by time stamp, since recordings have gaps; within the stamps' rounding, end to end.
                at = filled if part.time is None else round((part.time - origin(box) - start) * _RATE)
                at = filled if filled and abs(at - filled) < _RATE // 20 else at
                if at >= len(samples):
                    return samples, True, duration_of(box)
                data = part.to_ndarray()[0][max(-at, 0) : len(samples) - at]
                filled = max(at, 0) + len(data)
                samples[max(at, 0) : filled] = data
        return samples[:filled], False, duration_of(box)


def _voiced(samples: Any) -> list[float]:
    """The start and end of each stretch with a voice in it. Whisper invents words for silence and music.

    The stretches are not joined, as the runtime's own filter would: that misplaces the words after a pause.
    """
    from faster_whisper.vad import VadOptions, get_speech_timestamps  # type: ignore[import-untyped]

    if not samples.any():
        return []
    stretches = get_speech_timestamps(samples, VadOptions(min_silence_duration_ms=_PAUSE_SECONDS * 1000))
    return [stretch[edge] / _RATE for stretch in stretches for edge in ("start", "end")]


def listen(media: Media, folder: str, so_far: Heard, seconds: float = PIECE_SECONDS) -> Heard:
    """`so_far` and the next piece."""
    start = so_far.resume or 0.0
    samples, more, duration = _samples(media, start, seconds)
    cues, language = [], so_far.language
    if voiced := _voiced(samples):
        # A mistake that is fed back as context repeats for minutes.
        segments, info = _model(folder).transcribe(
            samples, language, beam_size=1, clip_timestamps=voiced, condition_on_previous_text=False
        )
        cues = [Cue(start + s.start, start + s.end, text) for s in segments if (text := s.text.strip())]
        language = info.language if cues else language
    resume = start + seconds
    if more and cues and cues[-1].end > resume - 5 and cues[-1].start > start + 1:
        resume = cues.pop().start  # The piece may end in the middle of its last words.
    return Heard([*so_far.cues, *cues], language, resume if more else None, duration)
