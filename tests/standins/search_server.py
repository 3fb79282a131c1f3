"""A search vendor on loopback, driven by a description of its wire format.

The descriptions were written from vendors' SDKs and references; none is a recording.

    brave = StandIn(WIRES["brave"])   # a Server; `env` points webpith at it
    brave.fault = "quota"             # or "rate", "inside", "empty", "html", "down", "hang"
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

from tests.support.server import Reply, Server

KEY = "standin-key-0123456789"


@dataclass
class Page:
    url: str
    title: str = "A page"
    text: str | None = "Some words."
    day: str | None = None


def pages():
    today = str(date.today())
    return [
        Page("https://docs.example.org/retry", "Retrying requests", "Wait, then send it again.", today),
        Page("https://example.org/backoff", "Backing off", "Double the wait each time.", today),
    ]


@dataclass
class Wire:
    """`routes` maps "METHOD /path" to (fields, function of the request's values and the pages).

    Fields map a dotted name to a type, a set of values or a test; a name that ends in ! is required.
    """

    provider: str
    routes: dict
    error: Callable[[int, str], Reply]
    key_variable: str | None = None
    header: str = "Authorization"
    prefix: str = ""
    faults: dict = field(default_factory=dict)
    """The vendor's own forms of "key", "quota", "rate", "inside" and "empty"."""
    refuses: Callable = lambda values, seen: None
    """What else the vendor finds wrong with a request."""


def flat(values, prefix=""):
    found = {}
    for name, value in values.items():
        found |= (
            flat(value, f"{prefix}{name}.") if isinstance(value, dict) and value else {prefix + name: value}
        )
    return found


def between(low, high):
    return lambda value: str(value).isdecimal() and low <= int(value) <= high


def listing(most):
    return lambda value: (
        isinstance(value, list) and len(value) <= most and all(isinstance(v, str) for v in value)
    )


def problem(fields, values):
    rules = {name.removesuffix("!"): rule for name, rule in fields.items()}
    for name in fields:
        if name.endswith("!") and not values.get(name[:-1]):
            return f"{name[:-1]} is required"
    for name, value in values.items():
        if value is None:
            continue
        if (rule := rules.get(name, rules.get(name.partition(".")[0] + ".*"))) is None:
            return f"unknown field {name}"
        test = rule.__contains__ if isinstance(rule, set) else rule
        if not (isinstance(value, rule) if isinstance(rule, type) else test(value)):
            return f"bad {name}: {value!r}"
    return None


class StandIn(Server):
    def __init__(self, wire, key=KEY):
        super().__init__()
        self.wire, self.key, self.pages, self.fault = wire, key, pages(), None
        self.env = {f"{wire.provider.upper()}_BASE_URL": self.url + wire.prefix}
        self.env |= {wire.key_variable: key} if wire.key_variable else {}
        self["*"] = self.respond

    @property
    def sent(self):
        """The last request's values, by dotted name."""
        return self._values(self.seen[-1])

    def _values(self, seen):
        return flat(seen.json) if seen.method == "POST" else seen.params

    def respond(self, seen):
        wire = self.wire
        if (route := wire.routes.get(f"{seen.method} {seen.path}")) is None:
            return wire.error(404, "No such path")
        if seen.method == "POST" and seen.headers.get_content_type() != "application/json":
            return wire.error(415, "Send JSON")
        given = seen.headers.get(wire.header, "")
        if wire.key_variable and given != ("Bearer " if wire.header == "Authorization" else "") + self.key:
            return (
                wire.faults["key"](given) if "key" in wire.faults else wire.error(401, f"Invalid key {given}")
            )
        fields, build = route
        values = self._values(seen)
        if wrong := problem(fields, values) or wire.refuses(values, seen):
            return wire.error(400, wrong)
        fault = self.fault() if callable(self.fault) else self.fault
        if fault in wire.faults:
            return wire.faults[fault]
        if fault == "hang":
            self.hang()
        usual = {
            "quota": lambda: wire.error(402, "Payment required"),
            "rate": lambda: wire.error(429, "Too many requests"),
            "down": lambda: wire.error(500, "Internal error"),
            "inside": lambda: Reply(wire.error(500, "Internal error").body, type="application/json"),
            "html": lambda: Reply("<!doctype html><title>Maintenance</title><p>Back soon"),
            "empty": lambda: build(values, []),
            None: lambda: build(values, self.pages),
        }
        return usual[fault]()
