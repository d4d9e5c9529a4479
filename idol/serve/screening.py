"""Refuse what a read-only endpoint must not do, and say why a query does not parse.

Oxigraph cannot be told to leave SERVICE alone, and it shows no syntax tree. A lexer of ours would not
do either, since the parser needs no space between words (`?s ?p 1SERVICEex:a {}`). So the parser is
asked: it gets the query with the word misspelt everywhere, which harms nothing but the keyword.
"""

import re
from http import HTTPStatus
from itertools import product
from string import ascii_lowercase

from pyoxigraph import Store

from idol.serve.examples import PREFIXES
from idol.serve.messages import Query, Refusal

READ_ONLY = "this endpoint is read-only: it takes no update"

# In any case, and with any letter as a \u escape, which SPARQL allows everywhere.
_WORD = re.compile(
    "".join(rf"(?:{c}|(?<!\\)\\u0*(?:{ord(c):x}|{ord(c.upper()):x}))" for c in "service"),
    re.IGNORECASE | re.ASCII,
)
_UPDATE = re.compile(
    r"(?:\s|#[^\r\n]*+|BASE\s*<[^>]*>|PREFIX[^<]*<[^>]*>)*+(?:INSERT|DELETE|WITH|LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY)",
    re.IGNORECASE,
)
# The parser lists what it expected. Only the sentences in that list help, such as "Prefix not found".
_HINT = re.compile(r"(?:^expected (?:one of )?|, )([A-Z]\w*(?: [\w*']+){2,})")
_SHOWN_CHARACTERS = 200


def refuse_service(query: Query) -> None:
    if not _WORD.search(query.text):
        return
    masked = _masked(query.text)
    try:
        Store().query(masked, base_iri=query.base, prefixes=PREFIXES)
    except SyntaxError as error:
        if _fault(masked, query.base) != _fault(query.text, query.base):
            raise Refusal(HTTPStatus.FORBIDDEN, "this endpoint takes no SERVICE: it asks no other") from None
        raise malformed(query, error) from None


def malformed(query: Query, error: SyntaxError) -> Refusal:
    if _UPDATE.match(query.text):
        return Refusal(HTTPStatus.FORBIDDEN, READ_ONLY)
    place = re.match(r"error at (\d+):(\d+): (.*)", str(error), re.DOTALL)
    if not place:
        return Refusal(HTTPStatus.BAD_REQUEST, f"the query is malformed: {error}")
    number, column = int(place[1]), int(place[2])
    start = max(0, column - _SHOWN_CHARACTERS // 2)
    line = "".join(query.text.split("\n")[number - 1 : number])[start : start + _SHOWN_CHARACTERS]
    # The parser reports how far it looked ahead, which may be a word past the fault.
    message = f"the query is malformed at or just before line {number}, column {column}:"
    return Refusal(HTTPStatus.BAD_REQUEST, "\n".join([message, line, *_HINT.findall(place[3])]))


def _masked(text: str) -> str:
    """Each spelling gets a stand-in that is new to the query, so that no two names become one."""
    taken = {"rvic", *re.findall(r"(?=se([a-z]{4})e)", text)}
    fresh = (middle for middle in map("".join, product(ascii_lowercase, repeat=4)) if middle not in taken)
    stand_ins: dict[str, str] = {}

    def stand_in(word: re.Match[str]) -> str:
        if word[0] not in stand_ins:
            stand_ins[word[0]] = f"se{next(fresh)}e"
        return stand_ins[word[0]]

    return _WORD.sub(stand_in, text)


def _fault(text: str, base: str) -> str:
    """Where the parser gives up. No query ends in a null character, so this one is never evaluated."""
    try:
        Store().query(f"{text}\n\0", base_iri=base, prefixes=PREFIXES)
    except SyntaxError as error:
        return str(error).partition(": ")[0]
    return ""
