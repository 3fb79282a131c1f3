import json
import os
import pty
import shlex
import signal
import subprocess

import pytest

from tests.support import needs
from tests.support.faces import COMMAND, cli, cli_json
from tests.support.processes import wait_until
from tests.support.server import Reply

ODD = "Żółć 你好 🙂"


def test_loose_words_are_one_query(hits):
    hits["ferry electrification"] = [(f"https://a.test/{n}", f"Ferries {n}", "Batteries.") for n in range(5)]
    found = cli_json("search", "ferry", "electrification", "--num-results", 2)
    assert found["query"] == "ferry electrification"
    assert [(hit["title"], hit["url"], hit["text"]) for hit in found["results"]] == [
        (f"Ferries {n}", f"https://a.test/{n}", "Batteries.") for n in range(2)
    ]
    assert "via searxng" in cli("search", "ferry", "electrification").stdout


def test_one_failed_query_of_several_is_shown_as_failed(hits):
    hits["good"], hits["bad"] = [("https://a.test/", "Good", "Fine.")], Reply("broken", 500)
    done = cli("search", "good", "--also", "bad")
    assert (
        done.returncode == 0 and "https://a.test/" in done.stdout and 'Search failed for "bad"' in done.stdout
    )


@pytest.mark.parametrize(
    ("args", "status", "words"),
    [
        (["search"], 2, "query is missing"),
        (["search", "a", "--num-results", "many"], 2, "whole number"),
        (["search", "a", "--provider", "nobody"], 2, "searxng"),
        (["serch", "a"], 2, "No such command"),
        (["fetch", "https://no-such-name.test"], 1, "Unknown host"),
        (["fetch", "missing.md", "gone.md"], 1, "No such file"),
    ],
)
def test_exit_codes(args, status, words):
    done = cli(*args)
    assert (done.returncode, done.stdout) == (status, "") and words in done.stderr


def test_a_failure_is_json_too():
    done = cli("fetch", "https://no-such-name.test", "--json")
    assert (done.returncode, json.loads(done.stdout)["error"]["kind"]) == (1, "network")


def test_with_no_network_a_search_says_so_in_one_line():
    done = cli("search", "anything")  # No name resolves in these tests.
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1 and "network" in done.stderr.lower()


def test_version_and_help():
    assert cli("--version").stdout == cli("-v").stdout == "webpith 0.1.0\n"
    assert all(name in cli("--help").stdout for name in ("search", "fetch", "research", "doctor"))


def test_the_announced_next_command_reads_on(site):
    whole = "".join(f"line {number}\n" for number in range(300))
    args, pieces = ["fetch", site.add("/a%20b&c", Reply(whole, type="text/plain")), "--tokens", 400], []
    while args:
        lines = cli(*args).stdout.splitlines(keepends=True)
        pieces += [line for line in lines if line.startswith("line")]
        args = shlex.split(lines[-1].partition("continue: webpith ")[2])
    assert "".join(pieces) == whole


def test_raw_output_can_be_piped_on(site):
    assert cli("fetch", site.add("/", {"a": [1]}), "--raw").stdout == '{"a": [1]}'


def test_crawl_gives_url_title_and_text(site):
    page = cli_json("crawl", site.add("/", "<title>T</title><p>Some text.</p>"), "--tokens", 5)
    assert (page["url"], page["title"], page["text"].strip()) == (site.url + "/", "T", "Some text.")


@pytest.mark.parametrize("encoding", ["cp1252", "gbk"])
def test_a_legacy_code_page_changes_nothing(hits, site, encoding):
    hits[ODD] = [("https://a.test/", ODD, "")]
    env = {"PYTHONIOENCODING": encoding, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert cli_json("search", ODD, env=env)["results"][0]["title"] == ODD
    assert ODD in cli("fetch", site.add("/", f"<p>{ODD}</p>"), env=env).stdout


def on_a_terminal(*args):
    ours, theirs = pty.openpty()
    subprocess.run([*COMMAND, *args], stdout=theirs, env=os.environ | {"TERM": "xterm", "NO_COLOR": ""})
    try:
        return os.read(ours, 4096).decode()
    finally:
        os.close(ours), os.close(theirs)


def test_a_terminal_gets_colour_and_nobody_gets_a_pages_control_characters(site):
    url = site.add("/", Reply("safe \x1b]0;title\x07 \x9b2J \rover", type="text/plain"))
    assert "safe ?]0;title? ?2J ?over" in (coloured := on_a_terminal("fetch", url)) and "\x1b[36m" in coloured
    assert not {"\x1b", "\x07", "\x9b"} & set(cli("fetch", url).stdout + cli("fetch", url, "--json").stdout)


def test_a_first_search_opens_no_window_and_leaves_no_file_where_it_runs(hits, tmp_path):
    env = {"DISPLAY": ":0", "BROWSER": f"touch {tmp_path}/opened %s", "WEBPITH_HOME": ""}
    assert cli("search", "anything", env=env, cwd=tmp_path).returncode == 0
    assert not list(tmp_path.iterdir())


def test_nothing_but_python_is_needed(hits, site):
    env = {"PATH": ""}
    assert cli("search", "anything", env=env).returncode == 0
    assert "Some text." in cli("fetch", site.add("/", "<p>Some text.</p>"), env=env).stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_call_quietly(site, number):
    command = [*COMMAND, "fetch", site.add("/", site.hang)]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 - a background job ignores it
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=restore) as process:
        wait_until(lambda: site.seen)
        process.send_signal(number)
        assert b"Traceback" not in process.communicate()[1] and process.returncode == 128 + number


@pytest.mark.system
def test_a_real_manual_on_loopback(site):
    site.add_folder(needs(path="/usr/share/doc/python3.11/html"))
    page = cli_json("fetch", site.url + "/library/json.html")
    assert (
        page["title"].startswith("json")
        and ">>> json.dumps(['foo', {'bar': ('baz', None, 1.0, 2)}])" in page["markdown"]
    )
    assert "Report a Bug" not in page["markdown"]
