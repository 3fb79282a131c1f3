"""Tells a bot check, a consent or login wall and an empty script shell from a real page.

A wall has little text, and that text is about the wall. So a phrase counts only where it opens the title
or a block: an article that quotes it is not taken for one.
"""

import re

from turbohtml import Document as Tree
from turbohtml import Element

from ...errors import Kind, WebpithError
from .blocks import Block, Layout

_MOST_TEXT = 4000  # Characters outside links. No wall says more.
_CHALLENGE = re.compile(
    r"(?:please |we need to |we must )?(?:"
    r"(?:verify(?:ing)?|confirm|prove|making sure|checking) (?:that |if )?you(?: are|.re) "
    r"(?:a human|human|not a (?:ro)?bot)"
    r"|checking (?:your browser|if the site connection)|verifying your (?:browser|connection)"
    r"|are you (?:a )?(?:human|robot)\W*$|just a moment\W*$|attention required!|one more step\W*$"
    r"|pardon our interruption|press (?:&|and) hold"
    r"|(?:human|bot) verification\W*$|robot (?:check|or human)\W*$"
    r"|(?:complete|solve) the (?:security check|captcha|challenge)|(?:enter|type) the characters you see"
    r"|our systems have detected unusual traffic|(?:sorry, )?you(?: have|.ve) been blocked"
    r"|access (?:to this page has been )?denied\W*$|request unsuccessful\. incapsula"
    r"|the requested url was rejected|enable javascript and cookies to continue"
    r"|enable js and disable any ad ?blocker|performing security verification"
    r"|(?:vercel )?security checkpoint\W*$|ddos-guard\W*$|client challenge\W*$)",
    re.I,
)
_CHALLENGE_CODE = re.compile(
    r"_cf_chl_|/challenge-platform/h/|challenges\.cloudflare\.com|captcha-delivery\.com|px-captcha"
    r"|_Incapsula_Resource\?CWUDNSAI|awswaf\.com|anubis_challenge|ddos-guard|validateCaptcha"
)
_CAPTCHA = re.compile(r"captcha|challenge|turnstile", re.I)
_CONSENT = re.compile(
    r"cookie|consent|privacy|personal data|datenschutz|zustimm|einwillig|confidentialit|privacidad"
    r"|before you continue|bevor sie|avant de continuer|antes de continuar",
    re.I,
)
_CONSENT_TITLE = re.compile(
    r"before you continue|bevor sie (?:zu|fortfahren)|avant d(?:e continuer|.accéder)"
    r"|antes de (?:ir|continuar)"
    r"|we (?:value|care about|respect) your privacy|(?:cookie )?consent(?: required)?$|your privacy choices$",
    re.I,
)
_ACCEPT = re.compile(
    r"accept|agree|allow|consent|akzeptier|zustimm|acept|accett|aceit|akkoord|同意|приня", re.I
)
_LOGIN = re.compile(
    r"\b(?:(?:log|sign)[ -]?(?:in|on)|anmeld(?:en|ung)|connexion|iniciar sesión|войти|вход)\b"
    r"|登录|ログイン|로그인",
    re.I,
)
_LOGIN_ADDRESS = re.compile(
    r"/(?:(?:wp-)?log-?[io]n|sign[-_]?in|sso|authorize|authwall)(?:\.\w+|/)?(?:$|[?#])", re.I
)
_LOGIN_DEMAND = re.compile(
    r"(?:please |you (?:must|need to|have to) (?:be )?)?(?:log|sign)(?:ged|ed)?[ -]?in"
    r"(?: or \w+(?: up)?)? to (?:continue|view|see|read|access)|(?:login|authentication) required\W*$",
    re.I,
)
_WAITING = re.compile(
    r"(?:loading|please wait|laden|chargement|cargando|загрузка|加载中|読み込み中)[\w ]{0,20}\W*$"
    r"|.{0,80}\b(?:enable|turn on|requires?|needs?|without|activate) javascript"
    r"|.{0,40}javascript (?:is |must be |has been )?(?:required|disabled|not available|enabled)",
    re.I,
)
_MOUNT = (
    "#app, #root, #__next, #__nuxt, #___gatsby, #svelte, #main, #main-app, app-root, #swagger-ui, redoc, main"
)
_FRAME = "nav, header, footer, [role=navigation], [role=banner], [role=contentinfo]"


def controls(tree: Tree) -> list[Element]:
    """The elements that show what a page wants of its visitor. Tidying takes them out of the tree."""
    return list(tree.iter_elements(("script", "iframe", "input", "button", "form")))


def find(body: Element, layout: Layout, found: list[Element], title: str, url: str) -> WebpithError | None:
    own = [block for block in layout.blocks if block.linked * 2 < len(block.text)]
    if _size(own) > _MOST_TEXT or any(block.listings for block in own):
        return None
    own = [block for block in own if block.heading or not layout.boxes[block.box].node.closest(_FRAME)]
    if _is_challenge(own, found, title):
        return WebpithError("The site answered with a bot check instead of the page.", Kind.BLOCKED)
    if _is_consent(own, layout, found, title):
        return WebpithError("The site answered with a cookie consent wall instead of the page.", Kind.BLOCKED)
    if _is_login(own, layout, found, title, url):
        return WebpithError("The site answered with a login wall instead of the page.", Kind.AUTH)
    if _is_shell(body, own, layout, found):
        return WebpithError(
            "The page is an empty shell that needs JavaScript to show its text.", Kind.NEEDS_SCRIPT
        )
    return None


def shown_prose(layout: Layout, enough: int) -> int:
    """The characters, counted up to `enough`, that are neither links, the site's frame nor a plea to wait."""
    size = 0
    for block in layout.blocks:
        is_own = block.linked * 2 < len(block.text) and not _is_waiting(block.text)
        if is_own and not layout.boxes[block.box].node.closest(_FRAME):
            size += len(block.text)
            if size >= enough:
                break
    return size


def awaits_script(body: Element, layout: Layout) -> bool:
    return _has_empty_mount(body) or any(_is_waiting(block.text) for block in layout.blocks)


def _is_waiting(text: str) -> bool:
    return len(text) < 300 and _WAITING.match(text) is not None


def _has_empty_mount(body: Element) -> bool:
    return any(not (text := mount.text.strip()) or _is_waiting(text) for mount in body.select(_MOUNT)[:8])


def _size(blocks: list[Block]) -> int:
    return sum(len(block.text) for block in blocks)


def _is_challenge(own: list[Block], found: list[Element], title: str) -> bool:
    size = _size(own)
    if size > 1500:
        return False
    code = " ".join(element.html[:5000] for element in found if element.tag in ("script", "iframe", "form"))
    vendor = bool(_CHALLENGE_CODE.search(code))
    titled = bool(_CHALLENGE.match(title))
    said = any(_CHALLENGE.match(block.text) for block in own)
    if titled or said:
        return vendor or size < 250 or (size < 700 and (titled or bool(_CAPTCHA.search(code))))
    # Cloudflare's options object is on its challenge pages only, whatever their language.
    return "_cf_chl_opt" in code or (vendor and size < 10)


def _is_consent(own: list[Block], layout: Layout, found: list[Element], title: str) -> bool:
    labels = [
        element.attr("value") or element.text for element in found if element.tag in ("button", "input")
    ]
    labels += [block.text for block in layout.blocks if block.linked and len(block.text) < 60]
    if not any(_ACCEPT.search(label) for label in labels) or not any(_CONSENT.search(b.text) for b in own):
        return False
    if _CONSENT_TITLE.match(title) or _CONSENT_TITLE.match(own[0].text if own[0].heading == 1 else ""):
        return True
    banner = (
        "[id*=cookie i], [class*=cookie i], [id*=consent i], [class*=consent i], [role=dialog], form, button"
    )
    outside = [block for block in own if not layout.boxes[block.box].node.closest(banner)]
    return _size(outside) < 500 and all(_CONSENT.search(block.text) for block in outside)


def _is_login(own: list[Block], layout: Layout, found: list[Element], title: str, url: str) -> bool:
    outside = [block for block in own if not layout.boxes[block.box].node.closest("form")]
    if _size([block for block in outside if len(block.text) > 80]) > 400 or _size(outside) > 1000:
        return False
    password = layout.boxes[0].node.find("input") is not None  # Tidying leaves only visible password fields.
    form = any(element.tag == "form" for element in found)
    named = any(_LOGIN.search(text) for text in (title, *(b.text for b in own if b.heading == 1)))
    if _LOGIN_ADDRESS.search(url) and (password or (named and (form or _size(outside) < 100))):
        return True
    if password and (named or all(_LOGIN.search(block.text) for block in outside)):
        return True
    rest = [block for block in outside if not _LOGIN_DEMAND.match(block.text)]
    return len(rest) < len(outside) and _size([block for block in rest if not block.heading]) < 40


def _is_shell(body: Element, own: list[Block], layout: Layout, found: list[Element]) -> bool:
    if not any(element.tag == "script" and "json" not in (element.attr("type") or "") for element in found):
        return False
    real = [block for block in own if not _is_waiting(block.text)]
    if _size(real) > 200:
        return False
    if _has_empty_mount(body):
        # An empty mount beside a sentence is a widget on a short page.
        return not any(block.text[-1] in ".!。" and not _CONSENT.search(block.text) for block in real)
    return not real and (len(own) > 0 or (not layout.blocks and not body.find("img")))
