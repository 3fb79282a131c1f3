"""A face's way to spell a next call, which the tests can read back."""

import json
import re

from webpith.model.document import Document, Heading
from webpith.model.fetch import FetchOptions, Outcome
from webpith.render.page import page_views, render_pages

URL = "https://example.org/guide"


def spell(action, arguments):
    return f"{action}({json.dumps(dict(arguments), ensure_ascii=False)})"


def last_call(text):
    found = re.search(r"fetch\((\{.*\})\)$", text.rsplit("\n", 1)[-1])
    return found and json.loads(found[1])


def page(markdown, **fields):
    headings = [Heading(len(m[1]), m[2], m.start()) for m in re.finditer(r"(?m)^(#{1,6}) (.+)$", markdown)]
    return Document(**{"markdown": markdown, "url": URL, "served_by": "web", "headings": headings, **fields})


def show(document, target=URL, **options):
    return render_pages([Outcome(target, document)], FetchOptions(**options), spell)


def data(document, target=URL, **options):
    return page_views([Outcome(target, document)], FetchOptions(**options), spell)[0]
