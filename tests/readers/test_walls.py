import pickle

import pytest

from webpith.errors import Kind, WebpithError
from webpith.readers.html import extract, read_page, wall_of

URL = "https://example.com/guide"
BUNDLE = '<script src="/assets/app.js"></script>'
LOGIN_FORM = "<form><label>Email</label><input name=u><input type=password><button>Sign in</button></form>"
BANNER = '<div class="cookie-bar"><p>We use cookies to improve the site.</p><button>Accept all</button></div>'

WALLS = {
    "challenge": (
        '<script src="/cdn-cgi/challenge-platform/h/b/orchestrate"></script><p>Verifying you are human</p>',
        Kind.BLOCKED,
        "bot check",
    ),
    "challenge in French": (
        "<title>Un instant…</title><p>Nous vérifions.</p><script>window._cf_chl_opt={}</script>",
        Kind.BLOCKED,
        "bot check",
    ),
    "challenge in a frame": (
        '<iframe src="https://geo.captcha-delivery.com/captcha/"></iframe>',
        Kind.BLOCKED,
        "bot check",
    ),
    "consent": (
        "<title>Before you continue</title><h1>Before you continue</h1><p>We use cookies and data to deliver"
        " our services.</p><p>You can change this later.</p><form><button>Accept all</button></form>",
        Kind.BLOCKED,
        "consent",
    ),
    "only a banner": (BANNER, Kind.BLOCKED, "consent"),
    "login": (f"<title>Sign in · Example</title><h1>Welcome back</h1>{LOGIN_FORM}", Kind.AUTH, "login"),
    "login demand": ("<h1>Members</h1><p>You must be logged in to view this page.</p>", Kind.AUTH, "login"),
    "shell": (f'<div id="app"></div>{BUNDLE}', Kind.NEEDS_SCRIPT, "JavaScript"),
    "shell with a plea": (
        f"<noscript>You need to enable JavaScript to run this app.</noscript><div id=root></div>{BUNDLE}",
        Kind.NEEDS_SCRIPT,
        "JavaScript",
    ),
    "shell in a frame of links": (
        f"<nav><a href=/>Home</a></nav><main>Loading…</main><footer>© Example Ltd.</footer>{BUNDLE}",
        Kind.NEEDS_SCRIPT,
        "JavaScript",
    ),
    "empty": ("<title>Nothing</title>", Kind.UNREADABLE, "no text"),
}
PAGES = {
    "short": ("<p>Service is up.</p>", "Service is up."),
    "short with a script": (f"Service is up.{BUNDLE}", "Service is up."),
    "short with a widget": (f"<p>Service is up.</p><div id=app></div>{BUNDLE}", "Service is up."),
    "short with a banner": (f"<p>Service is up.</p>{BANNER}", "Service is up."),
    "short with a login box": (f"<title>Status</title>{LOGIN_FORM}<p>Service is up.</p>", "Service is up."),
    "about captchas": (
        '<title>How captchas work</title><h1>How captchas work</h1><p>A page that says "Verifying you are'
        ' human" runs a challenge script.</p><script src="https://challenges.cloudflare.com/t.js"></script>',
        "runs a challenge script",
    ),
    "about logins": (
        "<title>How to sign in</title><h1>How to sign in</h1><p>Type your password, then press Enter.</p>",
        "Type your password",
    ),
    "only links": (f'<ul><li><a href="/a">First file</a></ul>{BUNDLE}', "First file"),
}


def read(html, url=URL):
    return read_page(html.encode(), url, charset=None, full=False)


@pytest.mark.parametrize(("html", "kind", "named"), WALLS.values(), ids=WALLS)
def test_a_wall_is_an_error_that_names_it(html, kind, named):
    with pytest.raises(WebpithError, match=named) as caught:
        read(html)
    assert caught.value.kind is kind
    assert extract(html).kind == "html"


@pytest.mark.parametrize(("html", "text"), PAGES.values(), ids=PAGES)
def test_a_real_page_is_no_wall(html, text):
    page = read(html)
    assert text in page.document.markdown
    assert pickle.loads(pickle.dumps(page)) == page


def test_a_login_address_makes_a_bare_form_a_wall():
    with pytest.raises(WebpithError, match="login"):
        read(f"<p>Welcome to Example.</p>{LOGIN_FORM}", "https://example.com/login?next=/guide")


def test_the_body_of_a_refusal_names_its_challenge():
    assert wall_of(WALLS["challenge"][0].encode(), URL, None).kind is Kind.BLOCKED
    assert wall_of(b"<h1>503 Service Unavailable</h1>", URL, None) is None
    assert wall_of(WALLS["shell"][0].encode(), URL, None) is None
