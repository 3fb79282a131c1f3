"""Fitting a query to a provider. Each filter is sent natively, emulated, or reported as not applied."""

from datetime import UTC, date, datetime, timedelta
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from ..errors import Kind, WebpithError
from ..model.search import Hit, Query, Recency
from ..net.guard import plain_host, under
from ..providers.spec import Filter, Provider

RECENCY_DAYS: dict[Recency, int] = {"day": 1, "week": 7, "month": 31, "year": 366}
_MOST_OPERATORS = 10


class Plan(Struct, kw_only=True):
    asked: Query
    sent: Query
    missed: list[str]
    """The filters and options that the provider is not told of."""
    notes: list[str]
    start: date | None = None
    end: date | None = None
    """The dates against which results are checked here."""


def today() -> date:
    return datetime.now(UTC).date()


def plan(provider: Provider, query: Query, *, answering: bool = False) -> Plan:
    native = provider.answer_native if answering else provider.native
    known = provider.answer_options if answering else provider.options
    made = Plan(asked=query, sent=query, missed=[], notes=[])
    made.sent = replace(
        query,
        news=query.news and Filter.NEWS in native,
        options={name: value for name, value in query.options.items() if name in known},
    )
    made.missed += ["news filter"] if query.news and not made.sent.news else []
    made.missed += [f"option {name}" for name in query.options if name not in known]
    _plan_dates(made, provider, set(native))
    thinned = _plan_domains(made, provider, set(native), set() if answering else set(provider.operators))
    # When some results will be removed here, more are asked for; but ten is where vendors' prices step up.
    wanted = max(query.count, 10) if thinned or made.start or made.end else query.count
    made.sent = replace(made.sent, count=min(wanted, provider.max_count))
    if query.count > provider.max_count and not answering:
        made.notes.append(f"{provider.name} gives at most {provider.max_count} results")
    return made


def _plan_dates(made: Plan, provider: Provider, native: set[Filter]) -> None:
    query = made.asked
    start, end, recency = query.start_date, query.end_date, query.recency
    if recency:
        start = today() - timedelta(RECENCY_DAYS[recency])
    if recency and Filter.RECENCY in native:
        sent = query
    else:
        sent = replace(
            query,
            start_date=start if Filter.START in native else None,
            end_date=end if Filter.END in native else None,
            recency=None,
        )
        if start != sent.start_date or end != sent.end_date:
            made.missed.append("date filter")
        if start and not sent.start_date and Filter.RECENCY in native:
            age = (today() - start).days
            sent = replace(
                sent, recency=next((name for name, days in RECENCY_DAYS.items() if age < days), None)
            )
    made.sent = replace(made.sent, start_date=sent.start_date, end_date=sent.end_date, recency=sent.recency)
    if "date filter" in made.missed or provider.recheck_dates:
        made.start, made.end = start, end


def _plan_domains(made: Plan, provider: Provider, native: set[Filter], operators: set[Filter]) -> bool:
    """True if the provider may well send results that the filter then removes."""
    lists = {Filter.INCLUDE: made.asked.include_domains, Filter.EXCLUDE: made.asked.exclude_domains}
    sent: dict[Filter, tuple[str, ...]] = {}
    text, thinned = made.asked.text, False
    for which, domains in lists.items():
        if not domains:
            continue
        usable = domains
        if not provider.domain_paths:
            # Excluding a whole host for one of its paths would lose results.
            whole = [domain for domain in domains if which is Filter.INCLUDE or "/" not in domain]
            usable = tuple(dict.fromkeys(domain.partition("/")[0].lstrip("*.") for domain in whole))
        if which is Filter.EXCLUDE:
            usable = usable[: provider.max_domains]
        if (
            which in native
            and len(usable) <= provider.max_domains
            and not (sent and provider.one_domain_list)
        ):
            sent[which] = usable
            thinned |= usable != domains
            continue
        thinned = True
        longer = f"{text} {_operators(provider, which, domains)}"
        if which in operators and len(domains) <= _MOST_OPERATORS and fits(provider, longer):
            text = longer
        elif not sent:
            made.missed += [] if "domain filter" in made.missed else ["domain filter"]
    made.sent = replace(
        made.sent,
        text=text,
        include_domains=sent.get(Filter.INCLUDE, ()),
        exclude_domains=sent.get(Filter.EXCLUDE, ()),
    )
    return thinned


def _operators(provider: Provider, which: Filter, domains: tuple[str, ...]) -> str:
    sites = [f"site:{domain.lstrip('*.')}" for domain in domains]
    group, negation = provider.site_forms
    if which is Filter.EXCLUDE:
        return " ".join(map(negation.format, sites))
    return group.format(" OR ".join(sites)) if sites[1:] else sites[0]


def fits(provider: Provider, text: str) -> bool:
    characters, words = provider.max_characters, provider.max_words
    return not ((characters and len(text) > characters) or (words and len(text.split()) > words))


def refuse_long(provider: Provider, query: Query) -> None:
    if not fits(provider, query.text):
        words = f" and {provider.max_words} words" if provider.max_words else ""
        raise WebpithError(
            f"It takes at most {provider.max_characters} characters{words}. Shorten the query.",
            Kind.UNSUPPORTED,
        )


def matches(url: str, domain: str) -> bool:
    """Whether `url` is on `domain` or a subdomain, and under its path if it has one."""
    host, _, path = domain.partition("/")
    address = urlsplit(url)
    inside = f"{address.path}/".lower().startswith(f"/{path.strip('/').lower()}/") or not path
    return inside and under(address.hostname or "", plain_host(host.partition(":")[0]))


def apply(made: Plan, name: str, hits: list[Hit], *, keep_all: bool) -> tuple[list[Hit], list[str]]:
    """The hits that pass, and what the reader must know. The sources of an answer are all kept."""
    query, notes = made.asked, list(made.notes)
    on_site = [
        hit
        for hit in hits
        if (not query.include_domains or any(matches(hit.url, domain) for domain in query.include_domains))
        and not any(matches(hit.url, domain) for domain in query.exclude_domains)
    ]
    start, end = str(made.start or date.min), str(made.end or date.max)
    in_time = [hit for hit in on_site if not _day(hit) or start <= _day(hit) <= end]
    fate = "kept as cited" if keep_all else "removed"
    for missed in made.missed:
        if missed == "domain filter" and not keep_all:
            notes.append(f"{name} cannot filter these domains, so its results were filtered here")
        else:
            notes.append(f"{missed} not applied by {name}")
    if len(on_site) < len(hits):
        notes.append(f"{len(hits) - len(on_site)} outside the domains {fate}")
    if len(in_time) < len(on_site):
        notes.append(f"{len(on_site) - len(in_time)} dated outside the range {fate}")
    if "date filter" in made.missed and (undated := sum(not _day(hit) for hit in in_time)):
        notes.append(f"{undated} undated kept")
    return (hits if keep_all else in_time), notes


def _day(hit: Hit) -> str:
    day = (hit.published or "")[:10]
    return day if day[4:5] == day[7:8] == "-" else ""
