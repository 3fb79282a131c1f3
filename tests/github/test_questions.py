import pytest

from webpith.passages.choose import best_of
from webpith.passages.definitions import definitions

pytestmark = pytest.mark.anyio


def functions(name, body, count=12):
    return "".join(f"def {name}_{n}(request):\n    {body} # case {n * 7919}\n\n\n" for n in range(count))


FILES = {
    "net/limits.py": functions("step", "return request.next()") + "MAX_URL_LENGTH = 65536\n",
    "net/checks.py": functions("check", "fail('the maximum length of a URL', MAX_URL_LENGTH)"),
    "net/peer.go": "package net\n\nfunc (c *Conn) ClientIP() string {\n\treturn c.remote\n}\n",
    "net/log.py": functions("log", "write('the client IP is', request.ClientIP())"),
    "tests/test_peer.py": "def test_client_ip():\n    assert conn.ClientIP() == client_ip\n",
    "CHANGELOG.md": "## 2.0\n\n- The client IP is now taken from the socket.\n",
}


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("maximum length of a URL", "MAX_URL_LENGTH = 65536"),
        ("how is the client IP found?", "func (c *Conn) ClientIP()"),
        ("ClientIP", "func (c *Conn) ClientIP()"),
        ("test for the client IP", "def test_client_ip"),
    ],
)
async def test_a_small_budget_holds_the_definition_and_not_its_mentions(get, github, question, answer):
    github.add("acme/net", FILES)
    assert answer in best_of(await get("acme/net", query=question), question, 330)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("    async def send(self):", "send"),
        ("pub(crate) fn parse_header<T>(x: T) {", "parse_header"),
        ("export const MAX_AGE: number = 5", "MAX_AGE"),
        ("res.cookie = function (name) {", "cookie"),
        ("const load = async (url) => {", "load"),
        ("    public static List<String> readAll(Path p) throws IOException {", "readAll"),
        ("static char *dup_string(const char *s)\n{", "dup_string"),
        ("#define BUFFER_SIZE 512", "BUFFER_SIZE"),
        ("    if (ready(x)) {", None),
        ("        total = 0", None),
        ("    send(request);", None),
    ],
)
def test_definitions_in_several_languages(line, name):
    assert [found.name for found in definitions(line, 0, len(line))] == [name] * bool(name)
