"""The relative links of the manual lead somewhere."""

import re
from collections import Counter
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest

from tests.docs.pages import PAGES, tokens


def links(page):
    for token in tokens(page):
        for part in token.children or [token]:
            if part.type in ("link_open", "image"):
                yield part.attrs.get("href") or part.attrs.get("src", "")
            elif part.type.startswith("html"):
                yield from re.findall(r'(?:href|src)="([^"]*)"', part.content)


def anchors(page):
    """As GitHub makes them."""
    seen = Counter()
    for opening, heading in pairwise(tokens(page)):
        if opening.type == "heading_open":
            words = "".join(part.content for part in heading.children)
            name = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
            yield f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1


def dead_links(page):
    for link in links(page):
        parts = urlsplit(link)
        target = page.parent / unquote(parts.path) if parts.path else page
        if not parts.scheme and (
            not target.exists() or (parts.fragment and unquote(parts.fragment) not in anchors(target))
        ):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_links_lead_somewhere(page):
    assert list(dead_links(page)) == []


def test_a_dead_link_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `a.csv`\n[a](#the-acsv) [b](page.md#other) ![c](c.png) [d](https://example.org/#x)"
    )
    assert list(dead_links(page)) == ["page.md#other", "c.png"]
