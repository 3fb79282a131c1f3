"""The `webpith` command, and the one place where failures become exit codes."""

import io
import os
import sys
from importlib import import_module

import click

from ..errors import Kind, WebpithError
from ..redaction import redact
from ..version import VERSION

# Each is `command` in the module of its name, loaded only when it runs.
COMMANDS = (
    *("search", "fetch", "crawl", "answer", "code", "research", "exa", "library"),
    *("auth", "config", "doctor", "setup", "mcp"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f".{cmd_name}", __package__).command
        return command


@click.group("webpith", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, "-v", "--version", message="%(prog)s %(version)s", prog_name="webpith")
def root() -> None:
    """Web access for AI agents: search, read and research.

    Exit codes: 0 done, 1 failed, 2 wrong usage.
    """


def _fail(error: WebpithError) -> int:
    from .output import print_json, warn

    warn(f"error: {error}")
    if "--json" in sys.argv:
        print_json({"error": error.as_dict()})
    return 2 if error.kind is Kind.USAGE else 1


def run() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        root(prog_name="webpith", windows_expand_args=False)
    except WebpithError as error:
        sys.exit(_fail(error))
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # What cannot be written now cannot be at exit either.
        sys.exit(_fail(WebpithError(f"{error}.", Kind.STORAGE)))
    except Exception:
        import traceback

        sys.exit(redact(f"{traceback.format_exc()}error: a fault in webpith. Please report it."))
