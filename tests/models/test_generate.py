import os

import pytest

from tests.standins import gemini_media
from tests.standins.chat import Chat, completion, failure
from tests.standins.gemini_media import GeminiMedia, candidate
from tests.support import needs
from tests.support.server import Reply
from webpith.errors import Kind, WebpithError
from webpith.model.document import Image
from webpith.routing.generate import Generated, chosen_model, generate
from webpith.runtime import Access

pytestmark = pytest.mark.anyio
KEY = "sk-test-0123456789"
PICTURE = Image(b"\xff\xd8\xffpixels", "image/jpeg", "frame at 0:05")


@pytest.fixture
def ask(runtime):
    def ask(vendor, model, env=None, **options):
        rt = runtime(env=os.environ | vendor.env | (env or {}))
        return generate(rt, chosen_model(rt, model), "Why?", **options)

    return ask


@pytest.mark.parametrize(
    ("written", "label"),
    [
        ("openai/gpt-6-luna", "openai/gpt-6-luna"),
        (' "OpenAI/meta/Llama-4:8b" ', "openai/meta/Llama-4:8b"),
        ("google/gemini-3.8-flash", "gemini/gemini-3.8-flash"),
        ("gemini-3.6-flash", "gemini/gemini-3.6-flash"),
        (None, "openai/from-settings"),
        (" ", "openai/from-settings"),
    ],
)
async def test_the_call_chooses_before_the_setting(runtime, written, label):
    assert chosen_model(runtime({"summaryModel": "openai/from-settings"}), written).label == label


async def test_a_key_in_the_environment_chooses_nothing(runtime):
    env = os.environ | {"OPENAI_API_KEY": KEY, "GEMINI_API_KEY": KEY}
    assert chosen_model(runtime(env=env)) is None
    with pytest.raises(WebpithError, match="not enabled here"):
        chosen_model(runtime(env=env, access=Access.REMOTE), "openai/gpt-6")
    owner_chose = runtime({"summaryModel": "openai/gpt-6-luna"}, env=env, access=Access.REMOTE)
    assert chosen_model(owner_chose, "openai/gpt-6").name == "gpt-6"


@pytest.mark.parametrize("written", ["anthropic/claude-haiku", "gpt-6", "openai/"])
async def test_a_model_that_cannot_be_called_says_what_to_write(runtime, written):
    with pytest.raises(WebpithError, match="OPENAI_BASE_URL") as caught:
        chosen_model(runtime(), written)
    assert caught.value.kind is Kind.USAGE
    rt = runtime({"summaryModel": written})
    with pytest.raises(WebpithError, match="summaryModel: Cannot call"):
        await generate(rt, chosen_model(rt), "Why?")


async def test_a_local_server_needs_no_key(serve, ask):
    chat = Chat(serve(), answer="<think>Hm.</think>\n\nBecause.")
    assert await ask(chat, "openai/llama", {"OPENAI_BASE_URL": chat.server.host}) == Generated("Because.")
    assert "Authorization" not in chat.server.seen[0].headers
    assert chat.requests == [{"model": "llama", "messages": [{"role": "user", "content": "Why?"}]}]


async def test_openai_itself_needs_a_key(runtime):
    rt = runtime()
    with pytest.raises(WebpithError, match="OPENAI_API_KEY is not set"):
        await generate(rt, chosen_model(rt, "openai/gpt-6"), "Why?")


async def test_images_go_with_their_labels(serve, ask):
    chat, gemini = Chat(serve(), KEY), GeminiMedia(serve())
    await ask(chat, "openai/gpt-6", system="Be brief.", images=[PICTURE])
    assert (chat.text, chat.images) == ("Be brief.\nframe at 0:05\nWhy?", [PICTURE.data])
    await ask(gemini, "gemini/gemini-3.8-flash", system="Be brief.", images=[PICTURE])
    assert [part.get("text") for part in gemini.parts] == ["frame at 0:05", None, "Why?"]
    assert gemini.requests[0]["systemInstruction"] == {"parts": [{"text": "Be brief."}]}


async def test_an_answer_that_was_cut_says_so(serve, ask):
    chat = Chat(serve(), answer=completion("Bec", "length"))
    thought = {"text": "Hm.", "thought": True}
    gemini = GeminiMedia(serve(), candidate(thought, {"text": "Be"}, {"text": "c"}, finish="MAX_TOKENS"))
    assert await ask(chat, "openai/m") == await ask(gemini, "gemini-3.8-flash") == Generated("Bec", True)


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (failure(401, f"Incorrect API key provided: {KEY}"), Kind.AUTH),
        (failure(429, "You exceeded your quota.", "insufficient_quota"), Kind.QUOTA),
        (failure(503, "Overloaded."), Kind.TRANSIENT),
        (failure(404, "No such model."), Kind.NOT_FOUND),
        (failure(200, "Upstream failed.", 502), Kind.TRANSIENT),
        (completion(None, refusal="I cannot help."), Kind.BLOCKED),
        (completion("<think>On and on", "length"), Kind.INVALID_RESPONSE),
        (completion(7), Kind.INVALID_RESPONSE),
        (Reply({"choices": []}), Kind.INVALID_RESPONSE),
        (Reply("<html>Sign in</html>"), Kind.INVALID_RESPONSE),
    ],
)
async def test_a_chat_failure_is_typed_and_not_retried(serve, ask, reply, kind):
    chat = Chat(serve(), KEY, reply)
    with pytest.raises(WebpithError) as caught:
        await ask(chat, "openai/m")
    assert (caught.value.kind, caught.value.provider, len(chat.server.seen)) == (kind, "openai", 1)
    assert KEY not in str(caught.value)


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        (gemini_media.failure(400, "INVALID_ARGUMENT", "API key not valid."), Kind.AUTH, "GEMINI_API_KEY"),
        (gemini_media.failure(429, "RESOURCE_EXHAUSTED", "Slow.", {"retryDelay": "7s"}), Kind.QUOTA, "7 s"),
        (Reply({"promptFeedback": {"blockReason": "SAFETY"}}), Kind.BLOCKED, "SAFETY"),
        (candidate(finish="MAX_TOKENS"), Kind.INVALID_RESPONSE, "MAX_TOKENS"),
        (Reply({"unrelated": 1}), Kind.INVALID_RESPONSE, "candidates"),
    ],
)
async def test_a_gemini_failure_is_typed_and_not_retried(serve, ask, reply, kind, words):
    gemini = GeminiMedia(serve(), reply)
    with pytest.raises(WebpithError, match=words) as caught:
        await ask(gemini, "gemini-3.8-flash")
    assert (caught.value.kind, len(gemini.server.seen)) == (kind, 1)


@pytest.mark.sdk
def test_the_openai_sdk_agrees_with_the_chat_stand_in(serve):
    needs(module="openai")
    import openai

    chat = Chat(serve(), KEY)
    call = {"model": "m", "messages": [{"role": "user", "content": "Why?"}]}
    with openai.OpenAI(base_url=chat.url, api_key=KEY) as client:
        assert client.chat.completions.create(**call).choices[0].message.content == "The answer."
        with pytest.raises(openai.AuthenticationError):
            client.with_options(api_key="wrong").chat.completions.create(**call)
    assert chat.requests == [call]
