"""One provider's turn at a query: reuse, rest, pacing, the exchange, and the cleaning of what came back."""

import asyncio
import hashlib
import time
from collections.abc import Container
from contextlib import suppress
from urllib.parse import urlsplit

import msgspec

from ..calls import deadline, stage, time_left
from ..errors import Kind, WebpithError
from ..model.search import Hit, Query
from ..net.messages import Request
from ..providers.refusals import Refusal, next_step
from ..providers.registry import Listing, Needs
from ..providers.replies import malformed
from ..providers.spec import Context, Found, Signal
from ..redaction import mask_secrets, remember
from ..runtime import Runtime
from . import filters, ledger
from .choice import usable
from .tidy import tidy
from .vendor import Vendor, connect

_WAIT_WITH_OTHERS = 2.6  # Seconds in a queue, while another provider could serve instead.
_WAIT_OUT_REST = 5.0
_TIME_TO_REPLY = 3.0
_SECONDS_TO_RESOLVE = 3.0


class Deferred(Exception):
    """The others go first: the provider has kept failing, or its queue is long."""


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, enc_hook=str)).hexdigest()[:32]


class Turn:
    def __init__(
        self,
        rt: Runtime,
        listing: Listing,
        query: Query,
        *,
        answering: bool = False,
        key: str | None = None,
        fresh: bool = False,
        probing: bool = False,
    ) -> None:
        """`probing` asks even a provider that rests for spent credit, which the user may have topped up."""
        self._probing = probing
        self._rt, self._listing, self._key, self._fresh = rt, listing, key, fresh
        self.answering = answering
        self.name = listing.name
        self.provider = provider = listing.load()
        self.plan = filters.plan(provider, query, answering=answering)
        values = {name: rt.config.value(name, *variables) for name, variables in provider.settings.items()}
        self._context = Context(settings={name: value for name, value in values.items() if value is not None})
        self.needs_seconds = (provider.slow(self.plan.sent, self._context) if provider.slow else None) or 0
        self.age: float | None = None
        """Of the reply, if an earlier one was reused."""
        self._ledger = ledger.Ledger(None, "", provider.pace)
        self._sent: float | None = None
        self._defer_on: Container[str] = ()
        self.ailing = False
        """It was put off for its failures."""
        self.queued = 0.0
        """Seconds of our own pacing, which do not count against its patience."""

    @property
    def can_answer(self) -> bool:
        condition = self.provider.answers_if
        return bool(self.provider.answer) and (condition is None or condition(self._context))

    @property
    def patience(self) -> float:
        return max(self.provider.patience, self.needs_seconds / 2)

    async def take(self, seconds: float, *, last: bool, defer_on: Container[str] = ()) -> Found:
        """`last` says that no other provider is left, so waiting and retrying are worth the time.

        One that has kept failing with a kind in `defer_on` raises `Deferred`; so does one with a long
        queue, if `quota` is there.
        """
        self._defer_on = defer_on
        try:
            async with deadline(seconds, f"asking {self.name}"):
                stage(f"asking {self.name}")
                found = await self._found(last)
        except WebpithError as error:
            error.provider = self.name
            if error.kind is Kind.TIMEOUT:
                await self.note_slow()
            raise
        cited = self._cited(found)
        found.hits, notes = filters.apply(self.plan, self.name, found.hits, keep_all=cited)
        found.hits = found.hits if cited else found.hits[: self.plan.asked.count]
        found.notes += notes
        return found

    async def note_slow(self) -> None:
        """Count this turn as a failure, unless most of it went by in our own queue."""
        if self._sent and time.monotonic() - self._sent >= self.patience / 2:
            await self._ledger.failed(WebpithError("", Kind.TIMEOUT))

    def _cited(self, found: Found) -> bool:
        return self.answering or bool(self.provider.model and found.answer)

    async def _found(self, last: bool) -> Found:
        provider = self.provider
        filters.refuse_long(provider, self.plan.sent)
        vendor = await connect(self._rt, provider.endpoint, self._key)
        if provider.login:
            await self._log_in(vendor)
        for value in self._context.settings.values():
            for secret in value.values() if isinstance(value, dict) else ():  # Extra headers hold logins.
                remember(str(secret).rpartition(" ")[2])
        account = digest(self._listing.target, vendor.base_url, vendor.headers, self._context.login)
        if not self._key:  # A key that came with the call leaves no trace in the store.
            self._ledger = ledger.Ledger(self._rt.database(ledger.SCHEMA), account, provider.pace)
        reply_id = digest(account, self.answering, self.plan.sent, self._context.settings)
        stored, rest = await self._ledger.look(None if self._fresh or provider.restricted else reply_id)
        if stored:
            with suppress(msgspec.DecodeError):
                found = msgspec.json.decode(stored[0], type=Found)
                self.age, found.cost = stored[1], None
                return found
        if rest and not rest.signal and rest.reason in self._defer_on:
            self.ailing = True
            raise Deferred
        if self._probing and rest and rest.signal is Signal.CREDIT:
            await self._ledger.forgive()
            rest = None
        found = await self._ask(vendor, rest, last, retries=2 if last and not self._probing else 0)
        # Whatever a vendor echoes, no secret goes on into a reply or the store.
        data = mask_secrets(msgspec.json.encode(found).decode()).encode()
        worth_keeping = (found.hits or found.answer) and not provider.restricted
        await self._ledger.succeeded(reply_id if worth_keeping else None, data)
        return msgspec.json.decode(data, type=Found)

    async def _log_in(self, vendor: Vendor) -> None:
        from .logins import read_login

        if self._listing.needs is not Needs.CONSENT or not usable(self._rt, self._listing, named=True):
            setting = self._listing.switch[0] if self._listing.switch else "a built-in provider"
            raise WebpithError(
                f"It signs with your own login: set {setting} to true. It never serves HTTP clients.",
                Kind.AUTH,
            )
        login = await read_login(self._rt.config, self.provider, vendor.base_url)
        self._context = msgspec.structs.replace(self._context, login=login)

    async def _ask(self, vendor: Vendor, rest: ledger.Rest | None, last: bool, retries: int) -> Found:
        await self._queue(rest, last)
        operation = self.provider.answer if self.answering else self.provider.search
        assert operation
        self._sent = time.monotonic()
        try:
            found = await vendor.run(operation(self.plan.sent, self._context), inside=True)
            return await self._cleaned(vendor, found)
        except WebpithError as error:
            signal = error.signal if isinstance(error, Refusal) else None
            if signal is Signal.EMPTY and not self.answering:
                return Found()
            self._sent = None
            resting = await self._ledger.failed(error)
            if error.kind is Kind.NETWORK:
                await self._ledger.release()
            # Only what the vendor turned away unserved, and so unbilled, is sent again.
            turned_away = signal is Signal.RATE or (signal is Signal.BUSY and error.status == 503)
            wait = resting or error.retry_after or (0.3 if signal is Signal.BUSY else None)
            if not (retries and turned_away and wait and wait <= self._longest_rest(last)):
                needs_money = signal is Signal.CREDIT and self.provider.endpoint.key
                if resting and not needs_money and error.retry_after is None:
                    self._say_when(error, signal, resting)
                raise
        await asyncio.sleep(wait)
        _, rest = await self._ledger.look(None)
        return await self._ask(vendor, rest, last, retries - 1 if signal is Signal.RATE else 0)

    def _say_when(self, error: WebpithError, signal: Signal | None, seconds: float) -> None:
        vague, exact = (next_step(self.provider.endpoint, signal, wait) for wait in (None, seconds))
        error.args, error.retry_after = (str(error).replace(vague, exact),), seconds

    def _longest_rest(self, last: bool) -> float:
        return min(_WAIT_OUT_REST, time_left() / 2) if last else 0

    async def _queue(self, rest: ledger.Rest | None, last: bool) -> None:
        """Wait for this account's turn, or say when it comes."""
        if rest and rest.signal:
            if rest.seconds > self._longest_rest(last):
                raise self._not_now(rest)
            await asyncio.sleep(rest.seconds)
        _ = self._rt.http  # Loaded first, or the time that takes would bring two calls closer together.
        others = Kind.QUOTA in self._defer_on
        longest = max(time_left() - _TIME_TO_REPLY, time_left() / 2)
        longest = min(longest, _WAIT_WITH_OTHERS) if others else longest
        wait = await self._ledger.reserve(longest)
        if wait > longest:
            raise Deferred if others else self._not_now(ledger.Rest(wait, None, Kind.QUOTA))
        if wait:
            self.queued += wait
            stage(f"waiting {wait:.1f} s for a turn at {self.name}")
            try:
                await asyncio.sleep(wait)
            except asyncio.CancelledError:
                await self._ledger.release()
                raise
            _, rest = await self._ledger.look(None)
            if rest and rest.signal:
                raise self._not_now(rest)
            stage(f"asking {self.name}")

    def _not_now(self, rest: ledger.Rest) -> WebpithError:
        why = {
            None: "Not asked, to stay within its rate limit",
            Signal.RATE: "Resting after a rate limit",
            Signal.CREDIT: "Resting, since its credit or quota is spent",
            Signal.BLOCK: "Resting after a block",
        }.get(rest.signal, "Resting, as it asked")
        advice = next_step(self.provider.endpoint, Signal.RATE, rest.seconds)
        return WebpithError(f"{why}. {advice}", Kind(rest.reason), retry_after=round(rest.seconds, 1))

    async def _cleaned(self, vendor: Vendor, found: Found) -> Found:
        if self.answering and not (found.answer or "").strip() and found.structured is None:
            raise malformed("no answer")
        if mark := self.provider.redirector:
            tracked = [hit for hit in found.hits if mark in hit.url]
            await asyncio.gather(*(self._resolve(vendor, hit) for hit in tracked[:50]))
        hits = tidy(found.hits, self.name, verbatim=self.provider.verbatim, cited=self._cited(found))
        if found.hits and not hits:
            raise malformed("no result has a web address")
        return msgspec.structs.replace(found, hits=hits)

    async def _resolve(self, vendor: Vendor, hit: Hit) -> None:
        """Ask a tracking link where it leads, without the key and without going there."""
        with suppress(WebpithError, TimeoutError, ValueError):
            own = urlsplit(hit.url)[:2] == urlsplit(vendor.base_url)[:2]
            async with asyncio.timeout(min(_SECONDS_TO_RESOLVE, time_left() / 2)):
                reply = await self._rt.http.send(Request("HEAD", hit.url), trusted=own, redirects=False)
            if (target := reply.headers.get("location", "")).startswith(("http://", "https://")):
                hit.url = target
