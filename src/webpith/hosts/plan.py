"""The steps from how an agent is set up now to how it should be. None are left after a first run."""

from collections.abc import Iterator
from contextlib import suppress
from shutil import which

from ..config.paths import Env
from ..errors import Kind, WebpithError
from .agents import Agent, agents
from .configs import Place
from .installation import NAME, program, skill
from .steps import Step, delete_file, run_command, write_file


def _place(agent: Agent) -> Place:
    """Where our entry is; else where the user's other servers are; else a file that exists."""
    return max(agent.places, key=lambda at: (at.value is not None, at.found()[0], at.path.exists()))


def _can_run(command: list[str] | None, place: Place) -> bool:
    """A host's own command writes the file anew, which can cost comments."""
    return bool(command and which(command[0])) and not place.has_comments()


def server_command(toolset: str | None) -> list[str]:
    return [*program(), "mcp", *(["--toolset", toolset] if toolset else [])]


def snippet(agent: Agent, toolset: str | None) -> str:
    place = agent.places[0]
    return f"{place.path}:\n{place.snippet(agent.fixed | agent.entry(server_command(toolset)))}"


def _add_server(agent: Agent, toolset: str | None) -> Iterator[Step]:
    place, command = _place(agent), server_command(toolset)
    if (entry := place.value) is None:
        if not (agent.add and _can_run(agent.add(command), place)):
            yield place.set(agent.fixed | agent.entry(command))
            return
        yield run_command(agent.add(command))
        if agent.fixed:
            yield place.update(agent.fixed)
        return
    if not (isinstance(entry, dict) and "command" in entry):
        raise WebpithError(
            f"{place.path} has a server named {NAME} that is not a local program. It is left as it is; "
            "--remove takes it out.",
            Kind.CONFIG,
        )
    if not toolset and "mcp" in (former := agent.command_of(entry)):
        command += former[former.index("mcp") + 1 :]
    wanted = agent.fixed | entry | agent.entry(command)
    if changed := {name: value for name, value in wanted.items() if entry.get(name) != value}:
        yield place.update(changed)


def _add_skill(agent: Agent) -> Iterator[Step]:
    path = agent.skills / NAME / "SKILL.md"
    if path.exists():
        if (former := path.read_bytes()) == skill():
            return
        copies = (path.with_name(f"SKILL.md.{number}.bak") for number in range(1, 10_000))
        copy = next(name for name in copies if not name.exists())
        yield Step(f"Keep the present skill, which differs, as {copy}", lambda: write_file(copy, former))
    yield Step(f"Write the skill to {path}", lambda: write_file(path, skill()))


def installing(agent: Agent, toolset: str | None) -> list[Step]:
    return [*_add_server(agent, toolset), *_add_skill(agent)]


def _uses_webpith(agent: Agent) -> bool:
    with suppress(WebpithError):
        return _place(agent).value is not None
    return True


def removing(name: str, env: Env) -> list[Step]:
    others = agents(env)
    agent = others.pop(name)
    steps = [
        run_command(agent.remove) if agent.remove and _can_run(agent.remove, place) else place.remove()
        for place in agent.places
        if place.value is not None
    ]
    path = agent.skills / NAME / "SKILL.md"
    if not path.exists():
        return steps
    if users := [
        each for each, other in others.items() if other.skills == agent.skills and _uses_webpith(other)
    ]:
        return [*steps, Step(f"Keep {path}: {', '.join(users)} still uses it")]
    if path.read_bytes() != skill():
        return [*steps, Step(f"Keep {path}: it differs from this version's, so it may hold your edits")]
    return [*steps, Step(f"Delete {path}", lambda: delete_file(path))]
