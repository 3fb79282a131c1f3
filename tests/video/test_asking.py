import asyncio
import threading

import anyio
import pytest

from tests.standins.chat import Chat
from tests.standins.gemini_media import KEY, GeminiMedia, candidate, failure
from tests.support import needs
from tests.support.videos import colour_of
from webpith.errors import Kind, WebpithError

pytestmark = pytest.mark.anyio
STORED = {"geminiApiKey": KEY}


@pytest.fixture
def gemini(serve, monkeypatch):
    standin = GeminiMedia(serve())
    for name, value in standin.env.items():
        monkeypatch.setenv(name, value)
    return standin


@pytest.fixture
def file(tmp_path):
    """Gemini gets the bytes undecoded, so these need only start as a video does."""
    path = tmp_path / "private name.mov"
    path.write_bytes(b"\0\0\0\x14ftypqt  " + bytes(9 << 20))
    return path


async def test_a_key_in_the_environment_sends_nothing_and_passages_answer(youtube, gemini, fetch, lecture):
    url = youtube.add(captions={"en": lecture})
    document = await fetch(url, prompt="When do I prune a quince?", tokens=400)
    assert "[7:30] Prune the quince" in document.markdown
    assert len(document.markdown) < 1000
    assert "webpith auth set gemini" in document.notes[0]
    assert (document.generated_by, gemini.server.seen) == (None, [])
    foreign = await fetch(url, {"summaryModel": "anthropic/claude-haiku"}, prompt="What is it about?")
    assert "Cannot call the model 'anthropic/claude-haiku'" in foreign.notes[0]


@pytest.mark.parametrize(
    ("settings", "model", "used"),
    [
        (STORED, None, "gemini-3.8-flash"),
        ({"provider": "gemini"}, None, "gemini-3.8-flash"),
        ({"summaryModel": "google/gemini-3.7-flash"}, None, "gemini-3.7-flash"),
        ({"youtube": {"preferredModel": "gemini-3.6-flash"}}, None, "gemini-3.6-flash"),
        (STORED | {"summaryModel": "openai/text-only"}, None, "gemini-3.8-flash"),
        ({}, "gemini-3.5-flash", "gemini-3.5-flash"),
    ],
)
async def test_gemini_gets_a_youtube_video_by_its_address(youtube, gemini, fetch, settings, model, used):
    url = youtube.add()
    document = await fetch(f"{url}&si=tracking", settings, prompt="What is shown?", model=model)
    assert (document.markdown, document.generated_by) == ("The answer.", f"gemini/{used}")
    assert gemini.parts == [{"fileData": {"fileUri": url}}, {"text": "What is shown?"}]
    assert used in gemini.server.seen[0].path


async def test_an_answer_is_bought_once_and_never_replaces_the_transcript(youtube, gemini, fetch, lecture):
    url = youtube.add(captions={"en": lecture})
    gemini.answer = candidate({"text": "A long answer"}, finish="MAX_TOKENS")
    asked = {"prompt": "What?", "timestamp": "1:15-2:00"}
    first = await fetch(url, STORED, **asked)
    assert gemini.parts[0]["videoMetadata"] == {"startOffset": "75.0s", "endOffset": "120.0s"}
    assert first.notes == ["the model stopped before the end of its answer"]
    rest = await fetch(url, STORED, **asked, offset=5, rev=first.revision)
    assert (rest.markdown, rest.generated_by, len(gemini.requests)) == (first.markdown, first.generated_by, 1)
    source = await fetch(url, STORED)
    assert (source.generated_by, source.markdown[:14]) == (None, "[0:00] Point 0")


async def test_a_local_file_is_uploaded_asked_about_and_deleted(gemini, fetch, file):
    gemini.polls = 2
    document = await fetch(file, STORED, prompt="What is shown?")
    (upload,) = gemini.uploads
    assert (document.markdown, document.notes, gemini.files) == ("The answer.", [], {})
    assert upload["data"] == file.read_bytes()
    assert "private" not in repr(upload["told"])
    assert not any(
        seen.headers["x-goog-api-key"] for seen in gemini.server.seen if "upload_id" in seen.params
    )


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        ({"outcome": "FAILED"}, Kind.UNREADABLE),
        ({"answer": failure(429, "RESOURCE_EXHAUSTED", "Quota.")}, Kind.QUOTA),
        ({"polls": 10_000}, Kind.TIMEOUT),
    ],
)
async def test_the_upload_is_deleted_after_a_failure(gemini, fetch, file, change, kind):
    vars(gemini).update(change)
    with pytest.raises(WebpithError) as caught:
        await fetch(file, STORED | {"timeoutSeconds": 2}, prompt="What?")
    assert (caught.value.kind, len(gemini.uploads), gemini.files) == (kind, 1, {})


@pytest.mark.parametrize("moment", ["after_upload", "answer"])
async def test_the_upload_is_deleted_when_the_call_is_cancelled(gemini, fetch, file, moment):
    reached = threading.Event()
    setattr(gemini, moment, lambda *_: reached.set() or gemini.server.hang())
    async with anyio.create_task_group() as group:  # It cancels as the MCP SDK does.
        group.start_soon(lambda: fetch(file, STORED, prompt="What?"))
        assert await asyncio.to_thread(reached.wait, 30)
        assert gemini.files
        group.cancel_scope.cancel()
    assert gemini.files == {}


async def test_an_upload_that_stays_is_reported(gemini, fetch, file):
    def answer(request):
        gemini.server["*"] = failure(503, "UNAVAILABLE", "Down.")
        return "The answer."

    gemini.answer = answer
    assert "could not be deleted" in (await fetch(file, STORED, prompt="What?")).notes[0]


async def test_a_file_over_the_limit_is_not_sent(gemini, fetch, file):
    with pytest.raises(WebpithError, match=r"video\.maxSizeMB"):
        await fetch(file, STORED | {"video": {"maxSizeMB": 5}}, prompt="What?")
    assert gemini.server.seen == []


@pytest.mark.system
async def test_a_vision_model_gets_frames_and_transcript(serve, fetch, make):
    chat = Chat(serve())
    path = make("talk.mkv", subtitles=[(1, 3, "Three colours.")])
    document = await fetch(path, {"summaryModel": "openai/llava"}, chat.env, prompt="Which colours?")
    assert (document.markdown, document.generated_by, document.images) == ("The answer.", "openai/llava", [])
    assert {colour_of(image) for image in chat.images} == {"red", "green", "blue"}
    assert "[0:01] Three colours." in chat.text
    assert chat.text.count("frame at 0:") == 8


async def test_a_model_that_saw_no_frames_is_said_to_have_seen_none(serve, youtube, fetch, without, lecture):
    without("av")
    chat = Chat(serve())
    filler = [(600 + 5 * n, 604 + 5 * n, f"Remark {n} goes on about the weather.") for n in range(2500)]
    url = youtube.add(captions={"en": lecture + filler})
    document = await fetch(url, None, chat.env, prompt="When is a quince pruned?", model="openai/llava")
    assert "late February" in chat.text
    assert len(chat.text) < 61_000
    assert [note[:20] for note in document.notes[-2:]] == ["the model saw no fra", "the model got only p"]


@pytest.mark.sdk
def test_googles_sdk_agrees_with_the_stand_in(gemini, file):
    needs(module="google.genai")
    from google import genai

    gemini.polls = 1
    here = {"base_url": gemini.server.url}
    with genai.Client(api_key=KEY, http_options=here) as client:
        sent = client.files.upload(
            file=file, config={"name": "ours-1", "mime_type": "video/mov", "http_options": here}
        )
        assert (sent.name, sent.state) == ("files/ours-1", "PROCESSING")
        ready = client.files.get(name=sent.name)
        reply = client.models.generate_content(model="gemini-3.8-flash", contents=[ready, "What?"])
        client.files.delete(name=sent.name)
    assert (reply.text, gemini.files, gemini.uploads[0]["data"]) == ("The answer.", {}, file.read_bytes())
