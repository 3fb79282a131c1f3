import pytest


@pytest.fixture
def user(home):
    return home.parent


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The whole PATH, so that no agent that is really installed is ever run."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))
    for name in ("CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    return folder
