"""Setting up Pi, whose package brings the server and the skill."""

import re
from contextlib import suppress
from pathlib import Path
from shutil import which
from typing import Any

from ..config.files import read_json
from ..config.load import Config, save_setting
from ..config.paths import Env, pi_agent_folder
from ..errors import Kind, WebpithError
from .configs import Place
from .installation import NAME, bundle, program
from .steps import Step, run_command

_FROM_GIT = re.compile(rf"(git:|git@|\w+://).*/{NAME}(\.git)?/?(@.+)?")


def _packages(env: Env) -> tuple[Place, list[Any]]:
    place = Place(pi_agent_folder(env) / "settings.json", ("packages",))
    if not isinstance(listed := place.value or [], list):
        raise WebpithError(f"Cannot use {place.path}: packages is not a list.", Kind.CONFIG)
    return place, listed


def _our_source(package: Any, env: Env) -> str | None:
    """How `pi remove` names a listed package, if it is any copy of ours."""
    source = str(package.get("source") if isinstance(package, dict) else package)
    if _FROM_GIT.fullmatch(source):
        return source
    with suppress(WebpithError, RuntimeError):
        folder = pi_agent_folder(env) / Path(source).expanduser()
        if read_json(folder / "package.json").get("name") == NAME:
            return str(folder.resolve())
    return None


def _record(env: Env) -> Place:
    """Tells the extension which program to run, for a virtual environment that is not on Pi's PATH."""
    return Place(pi_agent_folder(env) / f"{NAME}.json", ("command",))


def installing(env: Env, toolset: str | None) -> list[Step]:
    (place, listed), steps = _packages(env), []
    if not any(_our_source(package, env) for package in listed):
        folder = str(bundle())
        steps.append(run_command(["pi", "install", folder]) if which("pi") else place.set([*listed, folder]))
    if _record(env).value != program():
        steps.append(_record(env).set(program()))
    if toolset and toolset != Config().settings.toolset:
        says = f"Set webpith's setting toolset to {toolset}"
        steps.append(Step(says, lambda: save_setting(env, "toolset", toolset)))
    return steps


def removing(env: Env) -> list[Step]:
    place, listed = _packages(env)
    sources = [source for package in listed if (source := _our_source(package, env))]
    steps = [run_command(["pi", "remove", source]) for source in sources]
    if sources and not which("pi"):
        rest = [package for package in listed if not _our_source(package, env)]
        steps = [Step(f"Remove {', '.join(sources)} from {place.path}", place.set(rest).do)]
    if (record := _record(env).path).exists():
        steps.append(Step(f"Delete {record}", record.unlink))
    return steps
