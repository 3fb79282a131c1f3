"""Where webpith and the tools that it replaces keep their files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

Env = Mapping[str, str]


def expand(path: str) -> Path:
    return Path(path).expanduser().absolute()


def folder(env: Env, purpose: Literal["config", "data", "cache"]) -> Path:
    """`WEBPITH_HOME` if set, else the platform's folder. Whatever is in `cache` can be had again."""
    if home := env.get("WEBPITH_HOME", "").strip():
        return expand(home)
    import platformdirs

    return Path(getattr(platformdirs, f"user_{purpose}_dir")("webpith", appauthor=False))


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def pi_agent_folder(env: Env) -> Path:
    return expand(env.get("PI_CODING_AGENT_DIR") or "~/.pi/agent")


def pi_settings_files(env: Env) -> list[Path]:
    """Every place where a version of pi-web-access looks for its settings, the preferred one first."""
    if env.get("PI_CODING_AGENT_DIR"):
        folders = [pi_agent_folder(env)]
    else:
        xdg = [expand(env["XDG_CONFIG_HOME"]) / "pi"] if env.get("XDG_CONFIG_HOME") else []
        folders = [*xdg, pi_agent_folder(env), expand("~/.pi")]
    return [place / "web-search.json" for place in folders]
