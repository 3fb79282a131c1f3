"""Write the table in providers.md from the registry: python docs/provider_table.py."""

import re
from pathlib import Path

from webpith.providers import registry
from webpith.providers.registry import Needs
from webpith.providers.spec import DATES, DOMAINS, Filter
from webpith.routing.inventory import how_to_enable

PAGE = Path(__file__).with_name("providers.md")
HEAD = ("Provider", "Enabled by", "Domains", "Dates", "News", "Answers", "Options", "Checked against")


def domains(provider):
    if provider.native >= DOMAINS:
        return "in or out" if provider.one_domain_list else "yes"
    if Filter.INCLUDE in provider.native:
        return "in; out by operator"
    return "operators" if provider.operators else "here"


def dates(provider):
    if provider.native >= DATES:
        return "yes"
    return (
        "start"
        if Filter.START in provider.native
        else "recency"
        if Filter.RECENCY in provider.native
        else "here"
    )


def row(listing):
    provider = listing.load()
    free = {Needs.NOTHING: "always; no key", Needs.NAME: "its name; no key"}
    options = sorted({*provider.options, *provider.answer_options})
    without_sdk = "unconfirmed" if provider.login else "stand-in"
    return (
        f"`{listing.name}`",
        free.get(listing.needs) or f"`{how_to_enable(listing)}`",
        domains(provider),
        dates(provider),
        "yes" if Filter.NEWS in provider.native else "no",
        "no" if not provider.answer else "paid models" if provider.answers_if else "yes",
        f"[many]({listing.name}.md)" if len(options) > 20 else ", ".join(options),
        f"SDK `{provider.sdk}`" if provider.sdk else without_sdk,
    )


def page():
    rows = [HEAD, ("---",) * len(HEAD), *map(row, registry.BUILT_IN)]
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in rows)
    return re.sub(r"(?s)(?<=<!-- table -->\n).*(?=<!-- end -->)", lambda _: table, PAGE.read_text("utf-8"))


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
