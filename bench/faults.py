"""Search when providers fail: webpith's router beside a plain in-order chain.

Three stand-in vendors each answer in 0.3 s, but fail with a 500 on 10% of calls and hang on another 10%.
Both contenders meet the same faults. The chain gives each provider 30 s, as pi-web-access does.

    python bench/faults.py [--calls 500] [--seed 1]
"""

import argparse
import asyncio
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.standins.search_server import StandIn
from tests.standins.search_vendors import WIRES
from webpith import Client, WebpithError
from webpith.model.search import Query
from webpith.providers import registry
from webpith.providers.spec import Context
from webpith.routing.vendor import connect
from webpith.runtime import Runtime

NAMES = ("brave", "tavily", "kagi")
FAULT_RATE, REPLY_SECONDS, CHAIN_SECONDS, SECONDS_BETWEEN_CALLS = 0.2, 0.3, 30, 0.1


def faulty(name, seed):
    server = StandIn(WIRES[name])

    def respond(seen):
        text = seen.params.get("q") or seen.json["query"]
        draw = random.Random(f"{seed} {name} {text}").random()
        if draw < FAULT_RATE / 2:
            server.hang()
        time.sleep(REPLY_SECONDS)
        return server.wire.error(500, "Internal error") if draw < FAULT_RATE else server.respond(seen)

    server["*"] = respond
    return server


async def chain(rt, text):
    for name in NAMES:
        provider = registry.forms(name)[0].load()
        vendor = await connect(rt, provider.endpoint)
        try:
            async with asyncio.timeout(CHAIN_SECONDS):
                return (await vendor.run(provider.search(Query(text=text), Context()))).hits
        except (WebpithError, TimeoutError):
            continue
    return []


async def measure(search, calls):
    """(found something, seconds) for each call. Calls start at a steady rate and overlap."""

    async def timed(number):
        await asyncio.sleep(number * SECONDS_BETWEEN_CALLS)
        started = time.monotonic()
        try:
            found = len(await search(f"query {number}")) > 0
        except WebpithError:
            found = False
        return found, time.monotonic() - started

    return await asyncio.gather(*map(timed, range(calls)))


async def main(calls, seed):
    print("| Contender | Success | Success within 5 s | Median | p95 | Requests a call |")
    print("|---|---|---|---|---|---|")
    for label in ("webpith", "In-order chain"):
        servers = [faulty(name, seed) for name in NAMES]
        with tempfile.TemporaryDirectory() as home:
            env = {"WEBPITH_HOME": home, "PI_CODING_AGENT_DIR": home, "WEBPITH_PROVIDERS": ",".join(NAMES)}
            os.environ |= env | {name: value for server in servers for name, value in server.env.items()}
            if label == "webpith":
                async with Client() as client:
                    outcomes = await measure(client.search, calls)
            else:
                rt = Runtime()
                outcomes = await measure(lambda text, rt=rt: chain(rt, text), calls)
                await rt.aclose()
        seconds = [taken for _, taken in outcomes]
        print(
            f"| {label} | {sum(found for found, _ in outcomes) / calls:.1%} "
            f"| {sum(found and taken <= 5 for found, taken in outcomes) / calls:.1%} "
            f"| {median(seconds):.2f} s | {quantiles(seconds, n=20)[-1]:.2f} s "
            f"| {sum(len(server.seen) for server in servers) / calls:.2f} |"
        )
        for server in servers:
            server.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--calls", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    asyncio.run(main(arguments.calls, arguments.seed))
