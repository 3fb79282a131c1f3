"""The one key lookup.

Order: the caller; a `$VAR` or `!command` in a settings file; the environment; plain text in a settings
file; files of other tools that the vendor's module names.
"""

import asyncio
import re
from pathlib import Path

from msgspec import Struct

from ..errors import Kind, WebpithError
from ..programs import run_program, shell
from ..redaction import remember
from .files import read_json
from .load import Config
from .paths import expand, pi_agent_folder

_COMMAND_SECONDS = 5
_COMMAND_ENV = re.compile(
    r"HOME|USER(NAME|PROFILE)?|LOGNAME|PATH(EXT)?|LANG|LC_.*|XDG_.*|TMPDIR|TE?MP|SYSTEMROOT|COMSPEC"
    r"|(LOCAL)?APPDATA|SSH_AUTH_SOCK|GPG_.*|GNUPGHOME|DBUS_SESSION_BUS_ADDRESS|OP_SESSION_.*"
)


class KeySpec(Struct, frozen=True):
    """Where a vendor's key may be. Its setting is `<name>ApiKey`."""

    name: str
    variables: tuple[str, ...]
    files: tuple[tuple[str, str], ...] = ()
    """(path, field) of other tools' JSON files. `{pi}` stands for Pi's agent folder."""

    @property
    def setting(self) -> str:
        return f"{self.name}ApiKey"

    def missing(self) -> WebpithError:
        return WebpithError(
            f"{self.variables[0]} is not set. Set it, or run: webpith auth set {self.name}",
            Kind.AUTH,
            provider=self.name,
        )


class KeySource(Struct, frozen=True):
    """Where a key was found. Finding one runs no command."""

    origin: str
    """For people: a variable's name or a file's path."""
    stored: bool
    """The user gave this key to a search tool on purpose; it is not merely in the environment."""
    text: str
    indirect: bool = False

    def __repr__(self) -> str:
        return f"KeySource({self.origin!r})"


def locate_key(config: Config, spec: KeySpec) -> KeySource | None:
    if given := config.given.get(spec.setting):
        # Never indirect: a key that comes with a call may come from a model, and must not run a command.
        return KeySource("the call", True, str(given))
    saved = next(
        (
            _saved(path, str(values[spec.setting]))
            for path, values in reversed(config.files.items())
            if spec.setting in values
        ),
        None,
    )
    if saved and saved.indirect:
        return saved
    for name in spec.variables:
        if text := config.variable(name):
            return KeySource(name, saved is not None, text)
    if saved:
        return saved
    for template, field in spec.files:
        try:
            path = expand(template.replace("{pi}", str(pi_agent_folder(config.env))))
        except FileNotFoundError:  # The working directory was deleted.
            continue
        if text := str(read_json(path).get(field) or "").strip():
            return KeySource(str(path), True, text)
    return None


def _saved(path: Path, text: str) -> KeySource:
    if text.startswith(("$$", "$!")):
        return KeySource(str(path), True, text[1:])
    return KeySource(str(path), True, text, indirect=text.startswith(("$", "!")))


async def find_key(config: Config, spec: KeySpec) -> str | None:
    """The key itself, which from here on is masked wherever it shows up."""
    source = locate_key(config, spec)
    if source is None:
        return None
    where = f"{spec.setting} in {source.origin}" if source.indirect else f"The key in {source.origin}"
    key = source.text
    if source.indirect and key.startswith("!"):
        key = await _from_command(config, key[1:], where)
    elif source.indirect:
        key = config.variable(key[1:].removeprefix("{").removesuffix("}")) or ""
        if not key:
            raise WebpithError(
                f"{where} names an environment variable that is not set. Set it, or write a key that "
                "starts with $ as $$.",
                Kind.CONFIG,
                provider=spec.name,
            )
    return checked_key(key, where)


def pasted_key(text: str) -> str:
    """A key without what gets copied with it: spaces, quotes, `Bearer`, or the `NAME=` of an env file."""
    text = re.sub(r"^(export +)?[A-Z0-9_]+_KEY *= *|^Bearer +", "", text.strip("\ufeff\u200b\xa0 \t\r\n"))
    return quoted[2].strip() if (quoted := re.fullmatch(r"""(["'])(.*)\1""", text)) else text


def checked_key(key: str, where: str) -> str:
    remember(key := pasted_key(key))
    if not re.fullmatch(r"[!-~]+", key):
        raise WebpithError(f"{where} is not one word of plain ASCII. Copy the key again.", Kind.CONFIG)
    return key


async def _from_command(config: Config, command: str, where: str) -> str:
    # Neither the command nor what it printed goes into an error: both may hold the secret.
    env = {name: value for name, value in config.env.items() if _COMMAND_ENV.fullmatch(name)}
    try:
        async with asyncio.timeout(_COMMAND_SECONDS):
            done = await run_program(shell(command), env=env, limit=16384)
        problem = f"exited with status {done.status}" if done.status else ""
    except TimeoutError:
        problem = f"took more than {_COMMAND_SECONDS} s"
    except WebpithError:
        problem = "printed more than 16 KiB"
    if problem:
        raise WebpithError(f"The command of {where} {problem}. Try it in a shell.", Kind.CONFIG)
    return done.output.decode(errors="replace").strip()
