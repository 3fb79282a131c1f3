"""Words that hint at what a part of a page is for, in families, so that rare ones count too."""

import numpy as np

from .words import Array, Words, split_words

_SLOTS = 1 << 16


class Families:
    def __init__(self, *families: str) -> None:
        words = split_words(families)
        self.count = len(families)
        # A table by the hash's upper bits. A word that is in two families counts for the first.
        self._hashes = np.full(_SLOTS, -1, np.int32)
        self._family = np.zeros(_SLOTS, np.uint8)
        slots = words.hashes[::-1] >> 15
        self._hashes[slots], self._family[slots] = words.hashes[::-1], words.owner[::-1]
        assert (self._hashes[slots] == words.hashes[::-1]).all(), "two words share a slot"

    def find(self, words: Words) -> tuple[Array, Array]:
        """The text and the family of each word that is in one."""
        slots = words.hashes >> 15
        known = (self._hashes.take(slots) == words.hashes).nonzero()[0]
        return words.owner[known], self._family[slots[known]].astype(np.int64)


IN_NAMES = Families(
    "main",
    "article entry story post blog",
    "content body prose rte richtext rich wysiwyg markdown editor",
    "description desc overview summary excerpt intro about",
    "nav navbar navigation menu submenu megamenu dropdown breadcrumb breadcrumbs pagination pager toc skip",
    "header masthead topbar banner announcement",
    "footer contentinfo colophon copyright legal disclaimer disclosure terms footnote",
    "aside sidebar widget complementary rail",
    "related recommended recommendations similar popular trending recent upsell latest also more",
    "comment comments respond disqus",
    "message reply answer question thread topic cooked bbwrapper postbody",
    "review reviews rating ratings stars testimonial testimonials yotpo jdgm okendo",
    "modal dialog popup overlay drawer tooltip popover toast lightbox",
    "cookie cookies consent gdpr privacy onetrust cmplz cky",
    "share social sharing follow newsletter subscribe signup cta promo ad ads advert advertisement sponsor",
    "author byline bio meta date time tags user username avatar profile signature stats",
    "form input label search filter filters facet facets sort login select option",
    "button btn actions toolbar controls",
    "card tile teaser item listing result results grid",
    "carousel slider slide swiper slick gallery splide",
    "product pdp sku",
    "price cart shipping delivery buy checkout variant",
    "spec specs specifications features feature details attributes",
    "faq faqs accordion details tab tabs tabpanel collapse",
    "blockquote quote",
    "figure figcaption caption credit",
    "hidden mobile noscript sticky",
    "hero title headline",
)
IN_TEXT = Families(
    "the and of to is that it with as are",
    "i my me thanks",
    "we our us",
    "you your",
    "cookie cookies privacy consent copyright rights reserved terms policy affiliate commission",
    "subscribe newsletter sign login email inbox follow share facebook twitter linkedin",
    "related similar recommended popular trending recent latest also more next previous",
    "review reviews rating stars verified customers testimonials helpful",
    "cart shipping delivery returns warranty order checkout stock price sale",
    "posts joined reply replies member ago likes quote edited comments comment",
    "faq faqs questions frequently",
    "description features specifications details overview ingredients",
    "contact call demo started today free book",
)
