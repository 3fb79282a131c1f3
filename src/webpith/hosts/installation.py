"""Where this copy of webpith is: its program, and the files that hosts load."""

import sys
import sysconfig
from pathlib import Path
from shutil import which

NAME = "webpith"


def program() -> list[str]:
    """By its full path, since editors do not start servers with the shell's PATH."""
    script = which(NAME, path=sysconfig.get_path("scripts"))
    # Without -P, a module in the project that the host works on could stand in for one of ours.
    return [script] if script else [sys.executable, "-P", "-m", NAME]


def bundle() -> Path:
    """The folder with package.json, pi/ and skills/: inside the wheel, or the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "bundle" if (package / "bundle").is_dir() else package.parents[1]


def skill() -> bytes:
    return (bundle() / "skills" / NAME / "SKILL.md").read_bytes()
