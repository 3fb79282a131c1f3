"""A real Whisper model on a LibriVox reading, from Debian's pocketsphinx-testdata."""

import os
import subprocess
import sys
import wave
from pathlib import Path

import pytest

from tests.support import needs
from tests.support.videos import RATE, make_video
from webpith.errors import Kind, WebpithError
from webpith.readers.video.speech import Heard, listen

pytestmark = [pytest.mark.anyio, pytest.mark.system]
# Read before a test replaces the home folder.
HUB = Path(os.environ.get("HF_HUB_CACHE") or Path(os.environ.get("HF_HOME", "~/.cache/huggingface"), "hub"))
HUB = HUB.expanduser()


def install(home, model):
    home.mkdir(exist_ok=True)
    (home / "config.json").write_text(f'{{"video": {{"speechModel": "{model}"}}}}')
    env = os.environ | {"WEBPITH_HOME": str(home), "HF_HUB_CACHE": str(HUB), "HF_HUB_OFFLINE": "1"}
    return subprocess.run(
        [sys.executable, "-m", "webpith", "setup", "speech"], env=env, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    needs(module="faster_whisper", path=HUB / "models--openai--whisper-tiny")
    home = tmp_path_factory.mktemp("speech")
    done = install(home, "tiny")
    assert done.returncode == 0, done.stderr
    return str(home / "speech" / "openai--whisper-tiny")


@pytest.fixture(scope="module")
def reading(tmp_path_factory):
    """One sentence at 0:00 and another at 0:20."""
    folder = needs(module="av", path="/usr/share/pocketsphinx/test/data/librivox")
    sound = b""
    for number in ("0870", "0920"):
        with wave.open(str(folder / f"sense_and_sensibility_01_austen_64kb-{number}.wav")) as recording:
            sound = sound.ljust(20 * RATE * 2 * bool(sound), b"\0") + recording.readframes(-1)
    return make_video(tmp_path_factory.mktemp("video") / "reading.mp4", [("red", 27)], sound=sound)


async def test_speech_becomes_a_timed_transcript_once(fetch, model, reading, youtube, without):
    without("yt_dlp")
    settings = {"video": {"speechModel": model}}
    for target in (reading, youtube.add(file=reading)):
        document = await fetch(target, settings)
        first, second = document.markdown.split("\n\n")
        assert first.startswith("[0:00]") and "leisure to consider" in first
        assert second[:6] in ("[0:19]", "[0:20]") and "more respectable" in second
        assert (document.language, document.generated_by) == ("en", None)
        assert "speech-to-text (en) by whisper-tiny" in document.notes[-1]
    streamed = youtube.streamed
    assert (await fetch(target, settings, query="leisure")).markdown == document.markdown
    assert youtube.streamed == streamed


def test_words_at_the_end_of_a_piece_are_heard_whole(model, reading):
    first = listen(reading, model, Heard(), seconds=23)
    assert 7 <= first.resume <= 20.5
    both = listen(reading, model, first, seconds=23)
    text = " ".join(cue.text for cue in both.cues)
    assert (text.count("married"), text.count("respectable"), both.resume) == (1, 1, None)


async def test_noise_is_not_made_into_words(fetch, model, make):
    import numpy as np

    noise = np.random.default_rng(1).normal(0, 800, 12 * RATE).astype(np.int16).tobytes()
    with pytest.raises(WebpithError, match="No speech was heard"):
        await fetch(make(sound=noise), {"video": {"speechModel": model}})


async def test_a_fetch_downloads_no_model_and_says_how_to_get_it(fetch, reading, home):
    needs(module="faster_whisper")
    with pytest.raises(WebpithError, match=r"openai/whisper-base\. Get it once: webpith setup") as caught:
        await fetch(reading)
    assert caught.value.kind is Kind.UNSUPPORTED
    failed = install(home, "openai/whisper-absent")
    assert (failed.returncode, failed.stderr[:22]) == (1, "error: Cannot download")
    assert not (home / "speech").exists()
