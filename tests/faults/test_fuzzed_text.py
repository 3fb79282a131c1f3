"""Damaged addresses, times, captions, headers and host files give a sound value or a typed error."""

import json
import math
from contextlib import suppress

import pytest

from tests.faults.fuzz import TEXTS, changed_body, changed_text, rounds
from webpith import Client, WebpithError
from webpith.arguments.requests import parse_date
from webpith.hosts import jsonc
from webpith.net.messages import Response
from webpith.readers.video.captions import read_track
from webpith.readers.video.times import MAX_FRAMES, moments_of
from webpith.routing.tidy import iso_date
from webpith.sources import freshness

TRACKS = [
    b"1\n00:00:01,000 --> 00:00:02,500\n<i>One</i> &amp; &#233;\n\n2\n00:00:03,000 --> 00:00:04,000\nTwo\n",
    b"Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\i1}One\\NTwo",
    b'{"events": [{"tStartMs": 10, "dDurationMs": 900, "segs": [{"utf8": "One"}]}]}',
    b'<?xml version="1.0" encoding="utf-8"?><t><text start="1" dur="2">One</text><p t="1" d="2">Two</p></t>',
]
GAPS = ["", "", " ", "\n", "\r\n\t", ' // a, } "\n', '/* { " */', "/* a\n b */ ", "//\r\n"]


@pytest.mark.anyio
async def test_fuzzed_addresses(site, dns, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    site["*"] = lambda seen: {"asked": True}
    starts = [
        f"http://me:pw@{site.host}/a?b=c#d",
        f"{site.host}/a",
        "file:a.txt",
        "https://a.test/a.pdf#page=2",
    ]
    starts += ["github.com/a/b/blob/main/c.py#L1-L2", "github.com/a/b/pull/1", "youtu.be/abcdefghijk?t=1m2s"]
    async with Client({"githubClone": {"enabled": False}}) as web:
        for rng in rounds(300):
            with suppress(WebpithError):
                await web.read(changed_text(rng.choice(starts), rng))
    assert site.seen and not any("X" in seen.headers for seen in site.seen)


def test_fuzzed_timestamps():
    for rng in rounds(2000):
        text = changed_text(rng.choice(["1:02:03.5", "1h2m3s", "1:00-2:00", "83 to 90", "[2 min]"]), rng)
        with suppress(WebpithError):
            if moments := moments_of(text, rng.choice([None, 1, MAX_FRAMES])):
                times = moments.times(4000)
                assert times == sorted(times) and 0 <= times[0] <= times[-1] <= 4000.001, text


def test_fuzzed_dates():
    starts = [
        "2026-03-31T10:00:00+02:00",
        "2026-03",
        "Tue, 31 Mar 2026 10:00:00 GMT",
        "3 days ago",
        "1700000000",
    ]
    for rng in rounds(2000):
        text = changed_text(rng.choice(starts), rng)
        with suppress(WebpithError):
            parse_date("start_date", text, end=rng.random() < 0.5)
        assert iso_date(text) != ""
        name = rng.choice(["expires", "retry-after", "age", "cache-control"])
        headers = {"cache-control": "max-age=60"} if name == "age" else {}
        response = Response(200, headers | {name: rng.choice([text, rng.choice(TEXTS)])}, "")
        assert 0 <= freshness.fresh_for(response) <= freshness.LONGEST_SECONDS
        assert math.isfinite(response.retry_after or 0)


def test_fuzzed_captions():
    for rng in rounds(2000):
        cues = read_track(body := changed_body(rng.choice(TRACKS), rng))
        assert [cue.start for cue in cues] == sorted(cue.start for cue in cues)
        assert all(cue.text.encode() and 0 <= cue.start <= cue.end < 1e8 for cue in cues), body


def any_object(rng, depth=0):
    names = rng.sample(["a", "b", "//", '"}', "é"], rng.randint(0, 3))
    leaves = [1, "/*", ",}", "\\", [], [1, {}]]
    return {
        n: any_object(rng, depth + 1) if depth < 2 and rng.random() < 0.5 else rng.choice(leaves)
        for n in names
    }


def as_people_write(value, rng):
    def gap():
        return rng.choice(GAPS)

    if not isinstance(value, dict):
        return json.dumps(value)
    members = [
        f"{gap()}{json.dumps(n)}{gap()}:{gap()}{as_people_write(v, rng)}{gap()}" for n, v in value.items()
    ]
    return "{" + ",".join(members) + ("," if members and rng.random() < 0.3 else "") + gap() + "}"


def test_fuzzed_host_files_change_in_one_member():
    for rng in rounds(1000):
        values = any_object(rng)
        values["servers"] = servers = any_object(rng)
        text = rng.choice(["\ufeff", *GAPS]) + as_people_write(values, rng) + rng.choice(GAPS)
        assert jsonc.parse(text) == values
        added = jsonc.put(text, ["servers", "new"], {"x": [1]})
        assert jsonc.parse(added) == values | {"servers": servers | {"new": {"x": [1]}}}, text
        assert (added.count("// a"), added.count("/* a")) == (text.count("// a"), text.count("/* a")), text
        for name in servers:
            left = {other: value for other, value in servers.items() if other != name}
            assert jsonc.parse(jsonc.put(text, ["servers", name], None)) == values | {"servers": left}, (
                name,
                text,
            )
