"""`webpith setup`."""

import os
import shlex

import click

from ..config.load import Config
from ..errors import Kind, WebpithError
from ..hosts import pi, plan
from ..hosts.agents import agents
from ..hosts.installation import bundle
from ..hosts.steps import Step
from ..toolsets.spec import TOOLSETS
from .options import json_option
from .output import print_json, print_text


def _steps(host: str, toolset: str | None, remove: bool) -> list[Step]:
    if host == "pi":
        return pi.removing(os.environ) if remove else pi.installing(os.environ, toolset)
    return plan.removing(host, os.environ) if remove else plan.installing(agents(os.environ)[host], toolset)


def _by_hand(host: str, toolset: str | None, remove: bool) -> str:
    if remove:
        return "Take the webpith entry out by hand, or correct that and run this again."
    if host == "pi":
        return f"To set it up by hand, run: {shlex.join(['pi', 'install', str(bundle())])}"
    return f"To set it up by hand, add this to {plan.snippet(agents(os.environ)[host], toolset)}"


@click.command("setup")
@click.argument("host", type=click.Choice([*agents({}), "pi", "speech"], case_sensitive=False))
@click.option("--toolset", type=click.Choice(list(TOOLSETS)), help="Give it another system's tools instead.")
@click.option("--print", "only_print", is_flag=True, help="Show the changes, and make none.")
@click.option("--remove", is_flag=True, help="Take the server and the skill out again.")
@json_option
def command(host: str, toolset: str | None, only_print: bool, remove: bool, as_json: bool) -> None:
    """Register the server and the skill with an agent. `speech` gets the speech-to-text model instead."""
    if host == "speech":
        if only_print or remove or toolset:
            raise WebpithError("'setup speech' only downloads the model; it takes no option but --json.")
        from ..sources.video.whisper import install

        folder = str(install(Config()))
        return print_json({"folder": folder}) if as_json else print_text(f"The speech model is in {folder}")
    say = (lambda text: None) if as_json else print_text
    try:
        steps = _steps(host, toolset, remove)
        for step in steps:
            say(step.says)
            if step.do and not only_print:
                step.do()
    except (WebpithError, OSError) as error:
        raise WebpithError(f"{error}\n{_by_hand(host, toolset, remove)}", Kind.CONFIG) from None
    needed = any(step.do for step in steps)
    if as_json:
        print_json(
            {"host": host, "steps": [step.says for step in steps], "changed": needed and not only_print}
        )
    elif only_print:
        say("Nothing was changed." if remove else f"Nothing was changed. {_by_hand(host, toolset, remove)}")
    elif needed:
        say(f"Done. Restart {host} for it to take effect.")
    else:
        say(f"Nothing to change: webpith is {'not' if remove else 'already'} set up in {host}.")
