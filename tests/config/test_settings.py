import json
import stat
import subprocess
from pathlib import Path

import pytest

from tests.support.faces import COMMAND, cli, cli_json
from webpith import Kind, WebpithError
from webpith.config import paths
from webpith.config.load import Config
from webpith.runtime import Runtime


def write_pi(text, folder=".pi/agent"):
    path = Path.home() / folder / "web-search.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_the_order_is_call_environment_ours_then_pi(write_config, monkeypatch):
    write_pi(json.dumps({"timeoutSeconds": 1, "userAgent": "pi", "githubClone": {"enabled": False}}))
    assert Config().timeout == 1
    write_config(timeoutSeconds="2", userAgent="  ", githubClone={"maxRepoSizeMB": 9})
    settings = Config().settings
    assert (settings.timeout_seconds, settings.user_agent) == (2, "pi")
    assert (settings.github_clone.enabled, settings.github_clone.max_repo_size_mb) == (False, 9)
    monkeypatch.setenv("WEBPITH_TIMEOUT", "3s")
    assert Config().timeout == 3
    assert Config({"timeoutSeconds": 4}).timeout == 4


def test_our_choice_of_providers_wins_over_any_of_pis(write_config):
    write_pi('{"searchProvider": "searxng"}', ".pi")
    write_config(searchRouting={"providers": ["exa"]})
    assert Config().settings.search_provider is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{\n"a": 1,\n}', "line 3"),
        ("[]", "one JSON object"),
        ('{"userAgent": "\\ud83d"}', "UTF-8"),
        ('{"workflow": "loud"}', "`workflow`"),
    ],
)
def test_a_wrong_file_is_named_with_the_place(text, words):
    write_pi(text)
    with pytest.raises(WebpithError, match=rf"web-search\.json.*{words}") as caught:
        Config()
    assert caught.value.kind is Kind.CONFIG


def test_a_running_client_sees_a_change(write_config):
    rt = Runtime()
    assert rt.config.settings.workflow == "none"
    write_config(workflow="auto-summary")
    assert rt.config.settings.workflow == "auto-summary"


def test_folders_are_per_user_and_a_tilde_is_expanded():
    assert paths.folder({"WEBPITH_HOME": "~/my files"}, "cache") == Path.home() / "my files"
    assert all(
        paths.folder({}, purpose).is_relative_to(Path.home()) for purpose in ("config", "data", "cache")
    )


def test_the_config_command_sets_gets_and_masks(home):
    for name, value in (("github_clone.enabled", "false"), ("ssrf.allowRanges", "10.0.0.0/8, a.test:81")):
        assert cli("config", "set", name, value).returncode == 0
    assert (
        "test-key-123" not in cli("config", "set", "exaApiKey", "test-key-123").stdout + cli("config").stdout
    )
    assert cli_json("config", "get", "ssrf") == {"allowRanges": ["10.0.0.0/8", "a.test:81"]}
    assert cli_json("config")["githubClone"]["enabled"] is False
    assert stat.S_IMODE((home / "config.json").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("name", "value", "words"), [("workflw", "none", "Did you mean workflow"), ("workflow", "x", "'x'")]
)
def test_a_wrong_change_leaves_the_file_as_it_was(write_config, home, name, value, words):
    write_config(exaApiKey="test-key-123")
    done = cli("config", "set", name, value)
    assert done.returncode and words in done.stderr
    assert json.loads((home / "config.json").read_text()) == {"exaApiKey": "test-key-123"}


def test_changes_made_at_once_are_all_kept(home):
    changes = [
        subprocess.Popen([*COMMAND, "config", "set", f"p{n}BaseUrl", "x"], stdout=subprocess.PIPE)
        for n in range(6)
    ]
    assert all(change.communicate()[0] for change in changes)
    assert len(json.loads((home / "config.json").read_text())) == 6
