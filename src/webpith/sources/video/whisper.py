"""The speech model on this machine: where it is, and the one download that puts it there."""

import re
import shutil
import tempfile
from importlib.util import find_spec
from pathlib import Path

from ...config import paths
from ...config.load import Config
from ...errors import Kind, WebpithError, missing_extra

DEFAULT_MODEL = "openai/whisper-base"
INSTALL = "webpith setup speech"


def _place(config: Config) -> tuple[str | None, Path]:
    """The chosen model's name on Hugging Face, unless it is a folder of the user's own, and its folder."""
    if not all(map(find_spec, ("faster_whisper", "safetensors"))):
        error = missing_extra("Speech-to-text", "speech")
        raise WebpithError(f"{error} and then: {INSTALL}", error.kind)
    name = config.settings.video.speech_model or DEFAULT_MODEL
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name):
        return None, paths.expand(name)
    name = name if "/" in name else f"openai/whisper-{name.removeprefix('whisper-')}"
    return name, paths.folder(config.env, "data") / "speech" / name.replace("/", "--")


def installed(config: Config) -> Path:
    """The folder of the chosen model. A fetch never downloads one."""
    name, folder = _place(config)
    if all((folder / file).is_file() for file in ("model.bin", "tokenizer.json")):
        return folder
    if name:
        raise WebpithError(f"Speech-to-text needs the model {name}. Get it once: {INSTALL}", Kind.UNSUPPORTED)
    raise WebpithError(
        f"video.speechModel names {folder}, which has no model.bin and tokenizer.json. Give a folder with a "
        f"CTranslate2 Whisper model, or a name such as {DEFAULT_MODEL}.",
        Kind.CONFIG,
    )


def install(config: Config) -> Path:
    """Download the chosen model from Hugging Face and convert it, unless it is there. This blocks."""
    name, folder = _place(config)
    if not name or (folder / "model.bin").is_file():
        return installed(config)
    from huggingface_hub import snapshot_download

    from ...readers.video.weights import PUBLISHED_FILES, convert

    try:
        published = snapshot_download(name, allow_patterns=list(PUBLISHED_FILES))
    except Exception as error:  # The hub's errors have no common base.
        raise WebpithError(
            f"Cannot download {name} from Hugging Face: {str(error)[:200]}. Check video.speechModel and the "
            "network, then retry.",
            Kind.NETWORK,
        ) from None
    try:
        with tempfile.TemporaryDirectory(dir=paths.private_folder(folder.parent)) as scratch:
            draft = paths.private_folder(Path(scratch, "model"))
            convert(Path(published), draft)
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
    except (FileNotFoundError, KeyError):
        raise WebpithError(
            f"{name} is not a Whisper model in safetensors form. Set video.speechModel to one, "
            f"such as {DEFAULT_MODEL}.",
            Kind.CONFIG,
        ) from None
    except OSError as error:
        raise WebpithError(f"Cannot write {folder}: {error.strerror}.", Kind.STORAGE) from None
    return folder
