"""Run webpith, or its checks, from a checkout. The first run builds `.venv` with what is needed.

python3 run.py search "some words"    any webpith command
python3 run.py test [--all] [ARGS]    the tests; --all installs every extra, so that fewer skip
python3 run.py lint                   ruff, mypy and the import contract
"""

import compileall
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
EVERYTHING = "test,lint,browser,video,speech,cookies,sdk"
LINTERS = (("ruff", "check"), ("ruff", "format", "--check"), ("mypy",), ("lint-imports",))


def install(extras: str) -> None:
    """Once for each set of extras and each state of `pyproject.toml`."""
    wanted = f"{ROOT}[{extras}]" if extras else str(ROOT)
    state = hashlib.sha256(wanted.encode() + (ROOT / "pyproject.toml").read_bytes())
    done = VENV / f"installed-{state.hexdigest()[:12]}"
    if done.exists():
        return
    print(f"Installing into {VENV}; this happens once.", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", wanted]
    if subprocess.call(pip, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit("The installation failed; pip's reason is above. Run this again once it is mended.")
    compileall.compile_dir(ROOT / "src", quiet=2)  # pip does this for all but an editable package.
    done.touch()


def main(args: list[str]) -> int:
    if args[:1] == ["test"]:
        install(EVERYTHING if "--all" in args else "test")
        rest = [arg for arg in args[1:] if arg != "--all"]
        return subprocess.call([PYTHON, "-m", "pytest", "-q", "-n", "auto", *rest], cwd=ROOT)
    if args[:1] == ["lint"]:
        install(EVERYTHING)
        return max(subprocess.call([str(PROGRAMS / name), *rest], cwd=ROOT) for name, *rest in LINTERS)
    install("")
    command = [PYTHON, "-P", "-m", "webpith", *args]
    if os.name != "nt":
        os.execv(PYTHON, command)
    return subprocess.call(command)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - this is where an older Python is told
        sys.exit("webpith needs Python 3.11 or newer.")
    sys.exit(main(sys.argv[1:]))
