"""What must be known of a JSON-LD context to take a node apart: the roles of terms, and how long IRIs get."""

from collections.abc import Iterator
from typing import Any

from idol.read.document import Document
from idol.read.errors import LimitExceeded, StatementError
from idol.read.json.jsonld_contexts import RemoteContexts
from idol.read.json.reader import LOST, as_list, dumped, has_lost
from idol.read.json.text import JsonText

# A key's role is the keyword that it stands for, or one of these.
PROPERTY = "a property whose values are independent"
MAP = "a property with a map by index, language, identifier or type"
WHOLE = "a property with a list, a graph or a JSON literal"

# Without one of these, the other members of an object would mean something else.
_ESSENTIAL = {"@id", "@context", "@value", "@language", "@direction", "@list"}


class ActiveContext:
    """Scoped contexts count as if they applied everywhere, so a key may have several roles."""

    def __init__(self, parts: list[Any], document: Document, remote: RemoteContexts) -> None:
        self._parts = parts
        self._document = document
        self._remote = remote
        self._roles: dict[str, set[str]] = {}
        self._latest: tuple[Any, ActiveContext] | None = None
        self.empty_prefix: Any = None
        # Begins a document whose top-level nodes have this context.
        self.opening = b'{"@context":%s,"@graph":[' % dumped(parts)
        self.growth = self._growth_in({"@context": parts})
        definitions = list(definitions_in({"@context": parts}))
        if len(definitions) * self.growth > document.settings.document_bytes:
            raise LimitExceeded(
                document.settings, "document_bytes", "a JSON-LD context defines too long IRIs"
            )
        self.has_scopes = any(isinstance(it, dict) and "@context" in it for _, it in definitions)
        document.prefixes = document.prefixes or {
            term.encode(errors="replace"): iri.encode(errors="replace")
            for term, iri in definitions
            if isinstance(iri, str) and iri.endswith(("/", "#", ":", "_"))
        }
        for term, definition in definitions:
            if not term.startswith("@"):
                self._roles.setdefault(term, set()).add(_role(definition))

    def extended(self, context: Any) -> "ActiveContext":
        """Apply a @context. Nodes that follow one another mostly have the same, so the latest is kept."""
        if not self._latest or self._latest[0] != context:
            if has_lost(context):
                raise StatementError("the JSON-LD context is not valid JSON")
            parts = self._remote.inlined({"@context": context}, self._document.url.decode())["@context"]
            inner = ActiveContext(self._parts + parts, self._document, self._remote)
            inner.empty_prefix = self._remote.empty_prefix or self.empty_prefix
            self._latest = context, inner
        return self._latest[1]

    def inlined(self, value: Any) -> Any:
        """Return a copy of a value with the remote contexts inside it inlined."""
        value = self._remote.inlined(value, self._document.url.decode())
        self.empty_prefix = self._remote.empty_prefix or self.empty_prefix
        return value

    def prepared(self, value: Any, key: str | None, line: int) -> tuple[JsonText | None, int]:
        """Return what is left of a decoded value, as valid text, and the growth of the contexts in it."""
        try:
            data = dumped(value)
        except TypeError:
            # Only LOST cannot be dumped.
            member = self.without_lost({key or "@graph": value})
            if member is LOST or not member:
                return None, 0
            [value] = member.values()
            data = dumped(value)
        if b'"@context"' not in data:
            return JsonText.of(data, line), 0
        value = self.inlined(value)
        return JsonText.of(dumped(value), line), self._growth_in(value)

    def roles(self, key: str) -> set[str]:
        return self._roles.get(key) or {key if key.startswith("@") else PROPERTY}

    def without_lost(self, value: Any) -> Any:
        """Remove what is LOST, and whatever would say something else without it."""
        if isinstance(value, list):
            return [item for item in map(self.without_lost, value) if item is not LOST]
        if not isinstance(value, dict) or not has_lost(value):
            return value
        if has_lost(value.get("@context")):
            return LOST
        inner = self.extended(value["@context"]) if "@context" in value else self
        needs_type = inner.has_scopes or any("@value" in inner.roles(key) for key in value)
        kept = {}
        for key, member in value.items():
            roles, is_damaged = inner.roles(key), has_lost(member)
            if is_damaged and (roles & _ESSENTIAL or (needs_type and "@type" in roles)):
                return LOST
            if not (is_damaged and WHOLE in roles) and (rest := inner.without_lost(member)) is not LOST:
                kept[key] = rest
        return kept

    def _growth_in(self, value: Any) -> int:
        """Return a bound on the bytes that the inlined contexts in a value can add to one string."""
        if isinstance(value, list):
            return max(map(self._growth_in, value), default=0)
        if not isinstance(value, dict) or "@value" in value:
            return 0
        parts = [part for part in value.get("@context", ()) if isinstance(part, dict)]
        own = sum(self._longest_iri(part) + self._growth_in(list(part.values())) for part in parts)
        return own + self._growth_in([member for key, member in value.items() if key != "@context"])

    def _longest_iri(self, definitions: dict[str, Any]) -> int:
        settings = self._document.settings
        names = {term: _names_in(term, definition) for term, definition in definitions.items()}
        chain = _longest_chain({term: used - {term} for term, used in names.items()}, settings.syntax_depth)
        # pyoxigraph recurses along the chain, and would overflow its stack.
        if chain > settings.syntax_depth:
            raise LimitExceeded(settings, "syntax_depth", "JSON-LD terms are defined in a long chain")
        return chain * max((len(name) for used in names.values() for name in used), default=0)


def definitions_in(value: Any) -> Iterator[tuple[str, Any]]:
    """Yield the terms and definitions of all inlined contexts in a value, scoped ones too."""
    if isinstance(value, dict) and "@value" not in value:
        for context in value.get("@context", ()):
            yield from context.items() if isinstance(context, dict) else ()
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        if isinstance(item, dict | list):
            yield from definitions_in(item)


def _role(definition: Any) -> str:
    expanded = definition if isinstance(definition, dict) else {"@id": definition}
    if isinstance(target := expanded.get("@id"), str) and target.startswith("@"):
        return target
    containers = set(map(str, as_list(expanded.get("@container") or []))) - {"@set"}
    if expanded.get("@type") == "@json" or containers & {"@list", "@graph"}:
        return WHOLE
    return MAP if containers else PROPERTY


def _longest_chain(pending: dict[str, set[str]], limit: int) -> int:
    """Return the most terms that are defined by one another in a row, or any number over `limit`."""
    depth = 0
    while pending and depth <= limit:
        rest = {term: names for term, names in pending.items() if not pending.keys().isdisjoint(names)}
        if len(rest) == len(pending):
            # The remaining terms lead into a cycle.
            return depth + len(rest)
        pending, depth = rest, depth + 1
    return depth


def _names_in(term: str, definition: Any) -> set[str]:
    values = definition.values() if isinstance(definition, dict) else [definition]
    names = {term, *(value for value in values if isinstance(value, str))}
    return names | {name.partition(":")[0] for name in names}
