import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webpith.hosts import jsonc
from webpith.hosts.configs import Place

KEYS = ("servers", "webpith")
ENTRY = {"command": "C:\\Program Files\\é.exe", "args": ["mcp"]}


@pytest.mark.parametrize(
    "text",
    [
        '{\n  "servers": {\n    "a": {"url": "http://x//y"}\n  }\n}\n',
        '{"servers":{}}',
        '{\n\t// mine\n\t"servers": {\n\t\t"a": 1 // why\n\t\t/* "b": 2, */\n\t}\n}',
        '\ufeff{\r\n    "servers": {\r\n        "a": "/* no */,}"\r\n    },\r\n}\r\n',
    ],
)
def test_adding_and_removing_gives_back_the_same_bytes(text):
    added = jsonc.put(text, KEYS, ENTRY)
    assert jsonc.parse(added)["servers"] == jsonc.parse(text)["servers"] | {"webpith": ENTRY}
    assert added.count("\r\n") in (0, added.count("\n"))
    assert jsonc.put(added, KEYS, None) == text


@given(
    st.data(), st.lists(st.sampled_from(["a", "webpith", "b"]), unique=True), st.sampled_from([ENTRY, None])
)
def test_comments_survive_wherever_they_stand(data, names, value):
    tokens = ["{", '"servers"', ":", "{"]
    for name in names:
        tokens += [json.dumps(name), ":", '[1, "}"]', ","]
    if names and data.draw(st.booleans()):
        tokens.pop()
    gaps = st.sampled_from(["", " ", "\n  ", ' // kept, "}\n', " /* kept */ "])
    ours = range(4 + 4 * names.index("webpith"), 6 + 4 * names.index("webpith")) if "webpith" in names else ()
    text = "".join(
        token + ("" if n in ours else data.draw(gaps)) for n, token in enumerate([*tokens, "}", "}"])
    )
    changed = jsonc.put(text, KEYS, value) if value or ours else text
    others = {name: [1, "}"] for name in names if name != "webpith"}
    assert jsonc.parse(changed) == {"servers": others | ({"webpith": value} if value else {})}
    assert changed.count("kept") == text.count("kept")


@pytest.mark.parametrize("text", ["", "\n", "// nothing yet", "{}", '{"theme": "dark"}'])
def test_missing_sections_are_made(text):
    assert jsonc.parse(jsonc.put(text, KEYS, ENTRY)) == jsonc.parse(text) | {"servers": {"webpith": ENTRY}}


@pytest.mark.parametrize(
    "text",
    [
        '# mine\nmodel = "m"  # why',
        '[servers.a]\r\ncommand = "a" # why\r\n\r\n# mine\r\n[other]\r\nx = 1\r\n',
        "[servers.a]\nx = 1\n[other] # why\nx = 1\n# mine\n[servers.b]\nx = 1\n",
        "servers = { a = { x = 1 } } # why\n# mine\n",
    ],
)
def test_toml_keeps_its_comments_and_values(tmp_path, text):
    (path := tmp_path / "config.toml").write_bytes(text.encode())
    place, before = Place(path, KEYS), tomllib.loads(text)
    place.set(ENTRY).do()
    assert tomllib.loads(path.read_text()) == before | {
        "servers": before.get("servers", {}) | {"webpith": ENTRY}
    }
    place.remove().do()
    assert tomllib.loads(path.read_text()) == before
    assert "# mine" in path.read_text() and "# why" in path.read_text()


def test_removing_a_toml_table_keeps_the_comment_above_the_next(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text(
        'a = 1\n[servers.webpith]\nx = 1\n[servers.webpith.env]\nK = "v"\n\n# mine\n[other]\nx = 1\n'
    )
    Place(path, KEYS).remove().do()
    assert path.read_text() == "a = 1\n\n# mine\n[other]\nx = 1\n"
