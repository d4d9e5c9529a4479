"""The manual's pages, taken apart.

A comment on the line before a block may say `<!-- not run: REASON -->`, and then it is only parsed, or
`<!-- file: NAME -->`, and then it is saved under that name for the examples that follow.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt

from tests.support.command import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str
    is_run: bool
    file: str


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    for before, token in pairwise([None, *tokens(page)]):
        if token.type in ("fence", "code_block"):
            comments = before.content if before and before.type == "html_block" else ""
            marks = dict(re.findall(r"<!-- (not run|file): (.+?) -->", comments))
            yield Block(
                place=f"{page.name}:{token.map[0] + 1}",
                language=(token.info.strip() or "text") if token.type == "fence" else "sh",
                text=token.content,
                is_run="not run" not in marks,
                file=marks.get("file", ""),
            )
