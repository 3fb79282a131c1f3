"""What a person sees, in tmux."""

import pytest

from tests.support.faces import cli_json

pytestmark = pytest.mark.system


def test_previews_are_compact_expand_with_diagnostics_and_stay_text(pi, exa):
    hostile = "\x1b]0;taken\x07\x1b[2J\x9b31m\u202e"
    for n in range(1, 4):
        exa.add_page(
            f"https://site.example/{n}", f"Snippet {n} {hostile} ends.", title=f"Title {n} {hostile}"
        )
    pi.model.script = [("web_search", {"query": "tides"})]
    with pi.terminal() as terminal:
        terminal.enter("Look it up")
        compact = terminal.wait_for("Finished 2.")
        assert "[3] Title 3" in compact and "to expand" in compact and "Snippet 1" not in compact
        terminal.press("C-o")
        expanded = terminal.wait_for("answered")
        assert "Snippet 3" in expanded and "$0.00" in expanded and "\u202e" not in expanded
        assert "taken" not in terminal.tmux("display-message", "-p", "#{pane_title}")
    assert "Snippet 3" in pi.model.said("tool")[0]


def test_the_overlay_switches_tools_for_the_next_turn(pi):
    with pi.terminal() as terminal:
        terminal.enter("/web-settings ")
        assert "research" in terminal.wait_for("Web tools")
        terminal.press("Down", "Space")
        terminal.wait_for(" off ")
        terminal.press("Escape")
        terminal.wait_for("Web tools", there=False)
        terminal.enter("Go on")
        terminal.wait_for("Finished 1.")
    assert "web_search" in pi.model.tools and "web_fetch" not in pi.model.tools
    assert [switch["name"] for switch in cli_json("config", "tools") if not switch["enabled"]] == [
        "web_fetch"
    ]


def test_a_key_is_asked_for_hidden_stored_and_cleared(pi, home):
    key = "typed-secret-0123456789"
    with pi.terminal() as terminal:
        terminal.enter("/web-auth set pasted-key")
        terminal.wait_for("Name a provider")
        terminal.enter("/web-auth set brave")
        terminal.wait_for("Key for brave")
        terminal.press("C-c")
        terminal.wait_for("Aborted")
        terminal.enter("/web-auth set kagi")
        terminal.wait_for("Key for kagi")
        terminal.press("-l", key)
        terminal.press("Enter")
        assert key not in terminal.wait_for("Stored the key")
        assert key in (home / "config.json").read_text()
        terminal.enter("/web-auth clear kagi")
        terminal.wait_for("Removed")
    assert key not in (home / "config.json").read_text()
