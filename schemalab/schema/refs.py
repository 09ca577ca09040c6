"""Resolves `$ref` inside one schema. Nothing is ever fetched."""

from functools import cached_property
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin

from schemalab import pointer
from schemalab.schema.walk import is_schema, walk

_ROOT = "https://schema.invalid/root"


class References:
    def __init__(self, root: Any) -> None:
        self.root = root

    def resolve(self, reference: Any, place: str = "") -> tuple[str, Any] | None:
        """(pointer, subschema) that the reference written at `place` names; None if it dangles or is remote."""
        if not isinstance(reference, str):
            return None
        base = self._base(place)
        address, fragment = urldefrag(_join(base, reference)) if reference[:1] != "#" else (base, reference[1:])
        fragment = unquote(fragment)
        named = self._identifiers[1]
        if fragment and not fragment.startswith("/"):
            candidates = [named.get(f"{address}#{fragment}")]
        elif address in named:
            # Real schemas scatter `id` about and still mean "#/..." from the root.
            candidates = [named[address] + fragment, fragment if reference[:1] == "#" else None]
        else:
            return None
        for target in candidates:
            try:
                if target is not None and is_schema(found := pointer.lookup(self.root, target)):
                    return target, found
            except LookupError:
                continue
        return None

    def resource(self, address: str) -> str | None:
        """The pointer of the subschema whose absolute identifier is `address`."""
        return self._identifiers[1].get(address)

    def _base(self, place: str) -> str:
        bases = self._identifiers[0]
        while len(bases) > 1 and place and place not in bases:
            place = pointer.parent(place)
        return bases.get(place, bases[""])

    @cached_property
    def _identifiers(self) -> tuple[dict[str, str], dict[str, str]]:
        """Pointer -> base address, and address or address#anchor -> pointer."""
        bases, named = {"": _ROOT}, {_ROOT: ""}
        enclosing = [("", _ROOT)]
        for place, node in walk(self.root):
            if not isinstance(node, dict) or node.keys().isdisjoint(("$id", "id", "$anchor", "$dynamicAnchor")):
                continue
            while not pointer.is_within(place, enclosing[-1][0]):
                enclosing.pop()
            base = enclosing[-1][1]
            anchors = [node.get("$anchor"), node.get("$dynamicAnchor")]
            if isinstance(identifier := node.get("$id", node.get("id")), str):
                address, _, anchor = identifier.partition("#")
                anchors.append(anchor)
                if address:
                    bases[place] = base = _join(base, address)
                    enclosing.append((place, base))
                    named.setdefault(base, place)
            named.update((f"{base}#{anchor}", place) for anchor in anchors if anchor and isinstance(anchor, str))
        return bases, named


def _join(base: str, reference: str) -> str:
    try:
        return urljoin(base, reference)
    except ValueError:
        return "invalid:"
