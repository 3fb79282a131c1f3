"""`webpith auth` and `webpith doctor`, as processes."""

import json
import os

from tests.standins.search_server import KEY
from tests.support.faces import cli, cli_json


def test_a_key_is_stored_privately_used_and_removed(stand_in, home, monkeypatch):
    stand_in("brave")
    monkeypatch.delenv("BRAVE_API_KEY")
    stored = cli("auth", "set", "Brave", input=f'export BRAVE_API_KEY="{KEY}"\r\n')
    path = home / "config.json"
    assert json.loads(path.read_text()) == {"braveApiKey": KEY}
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600
    assert KEY not in stored.stdout + stored.stderr
    assert cli_json("auth", "status", "brave") == {"name": "brave", "set": True, "source": str(path)}
    assert len(cli_json("search", "retry")["results"]) == 2
    cleared = cli("auth", "clear", "brave", env={"BRAVE_API_KEY": KEY})
    assert "BRAVE_API_KEY is still in use" in cleared.stdout
    assert json.loads(path.read_text()) == {}


def test_a_key_in_the_wrong_place_is_refused_and_not_repeated(home):
    for done in (
        cli("auth", "set", KEY),
        cli("auth", "set", "brave", KEY),
        cli("auth", "set", "brave", input=" \n"),
    ):
        assert done.returncode == 2
        assert KEY not in done.stdout + done.stderr
    assert not home.exists()


def test_doctor_shows_what_is_in_force_and_what_is_not(home):
    settings = {
        "braveApiKey": KEY,
        "kagiApiKey": "   ",
        "xaiApiKey": "unused-secret",
        "serpdiveModel": "mako",
        "searxngHeaders": {"X-Pass": "header-secret"},
        "ssrf": {"trustEnvProxy": True},
        "shortcuts": {"curate": "ctrl+s"},
    }
    (home.parent / ".pi/agent").mkdir(parents=True)
    (used := home.parent / ".pi/agent/web-search.json").write_text(json.dumps(settings))
    (unused := home.parent / ".pi/web-search.json").write_text("{}")
    env = {"HTTPS_PROXY": "http://me:proxy-secret@127.0.0.1:9"}
    report, text = cli_json("doctor", env=env), cli("doctor", env=env).stdout
    assert report["ignored"] == {str(used): ["xaiApiKey", "ssrf.trustEnvProxy", "shortcuts"]}
    assert report["files"][str(unused)].startswith("not read")
    enabled = [status["name"] for status in report["providers"] if status["enabled"]]
    assert enabled == ["exa", "brave", "parallel", "tavily", "duckduckgo"]
    assert "https: http://***@127.0.0.1:9" in text
    assert not any(secret in text + json.dumps(report) for secret in (KEY, "-secret"))

    used.write_text('{\n"a": 1,,\n}')
    broken = cli("doctor")
    assert broken.returncode == 1
    assert f"{used}: line 2" in broken.stderr


def test_doctor_live_asks_each_provider_and_ends_a_rest_for_credit(stand_in):
    good, spent = stand_in("kagi"), stand_in("brave", "quota")
    done = cli("doctor", "--live", "--json")
    probes = [status["live"] for status in json.loads(done.stdout)["providers"] if status["enabled"]]
    assert (done.returncode, [probe.get("kind") for probe in probes]) == (1, [None, "quota"])
    assert good.sent["limit"] == 1
    spent.fault = None
    done = cli("doctor", "--live")
    assert (done.returncode, done.stdout.count("ok in"), len(good.seen)) == (0, 2, 2)
