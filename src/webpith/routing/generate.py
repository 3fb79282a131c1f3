"""Asking the language model that the user chose. A call is billed, so it is never retried."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ..calls import stage
from ..config.keys import locate_key
from ..config.load import Config, split_list
from ..errors import Kind, WebpithError
from ..model.document import Image
from ..providers.models import Generated, chat, gemini
from ..providers.registry import KEYS
from ..runtime import Access, Runtime
from .vendor import base_url, connect

__all__ = ["HOW_TO_CHOOSE", "ChosenModel", "Generated", "chosen_model", "enabled", "generate"]

HOW_TO_CHOOSE = "webpith config set summaryModel openai/MODEL (any OpenAI-compatible server) or gemini/MODEL"
_PROVIDERS = {"openai": "openai", "gemini": "gemini", "google": "gemini"}
_SECONDS = 180


class ChosenModel(Struct, frozen=True):
    provider: str
    name: str

    @property
    def label(self) -> str:
        return f"{self.provider}/{self.name}" if self.provider else self.name

    @property
    def problem(self) -> str | None:
        """Why it cannot be called. pi-web-access's settings may name any of Pi's providers."""
        if self.provider in _PROVIDERS and self.name:
            return None
        return (
            f"Cannot call the model {self.label[:80]!r}. Write gemini/MODEL, or openai/MODEL with "
            "OPENAI_BASE_URL set for any other OpenAI-compatible server."
        )


def _parsed(text: str) -> ChosenModel:
    text = text.strip("\"' \t\n")
    if text.lower().startswith(("gemini-", "models/gemini-")):  # How pi-web-access names a video model.
        return ChosenModel("gemini", text.removeprefix("models/"))
    provider, slash, name = text.partition("/")
    provider = provider.strip().lower()
    return ChosenModel(_PROVIDERS.get(provider, provider), name.strip()) if slash else ChosenModel("", text)


def enabled(config: Config, provider: str) -> bool:
    """Whether the user stored this provider's key or named it. A key in the environment is not enough."""
    source, settings = locate_key(config, KEYS[provider]), config.settings
    models = (settings.summary_model, settings.video.preferred_model, settings.youtube.preferred_model)
    if (source and source.stored) or any(_parsed(model).provider == provider for model in models if model):
        return True
    routing = settings.search_routing and settings.search_routing.providers
    choices = (config.variable("WEBPITH_PROVIDERS"), settings.search_provider, settings.provider, routing)
    names = " ".join(" ".join(choice) if isinstance(choice, list) else choice or "" for choice in choices)
    return source is not None and provider in split_list(names.lower())


def chosen_model(rt: Runtime, model: str | None = None) -> ChosenModel | None:
    """The call's `model`, else the setting `summaryModel`, else None.

    A wrong `model` raises. A setting that cannot be called does not: it has a `problem`, which `generate`
    raises, so that a caller can go on without a model and say why.
    """
    if not model or not model.strip():
        setting = rt.config.settings.summary_model
        return _parsed(setting) if setting else None
    chosen = _parsed(model)
    if chosen.problem:
        raise WebpithError(chosen.problem)
    if rt.access is Access.REMOTE and not enabled(rt.config, chosen.provider):
        # A client over HTTP is not the key's owner, so its naming a model is no consent.
        raise WebpithError(
            f"{chosen.provider} is not enabled here. The server's owner can set summaryModel.", Kind.AUTH
        )
    return chosen


async def generate(
    rt: Runtime, model: ChosenModel, prompt: str, *, system: str | None = None, images: Sequence[Image] = ()
) -> Generated:
    """The model's answer. It runs under the caller's deadline, which it lengthens where that is allowed."""
    if model.problem:
        raise WebpithError(f"summaryModel: {model.problem}", Kind.UNSUPPORTED)
    if model.provider == "gemini":
        endpoint, exchange = (
            gemini.ENDPOINT,
            gemini.ask(model.name, prompt, system, gemini.image_parts(images)),
        )
    else:
        endpoint, exchange = chat.ENDPOINT, chat.ask(model.name, prompt, system, images)
        if base_url(rt.config, endpoint) != endpoint.base_url and not locate_key(rt.config, KEYS["openai"]):
            endpoint = replace(endpoint, key=None, upgrade="OPENAI_API_KEY")  # A local server needs none.
    vendor = await connect(rt, endpoint)
    rt.allow_time(_SECONDS)
    stage(f"asking {model.label}")
    return await vendor.run(exchange, inside=True)
