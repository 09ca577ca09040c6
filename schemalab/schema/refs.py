"""Resolves `$ref` inside one schema. Nothing is ever fetched."""

from functools import cached_property
from typing import Any
from urllib.parse import unquote, urljoin

from schemalab.schema.walk import is_schema, walk
from schemalab.text import pointer

_ROOT = "https://schema.invalid/root"


class References:
    def __init__(self, root: Any) -> None:
        self.root = root
        self._found: dict[str, tuple[str, Any] | None] = {}

    def resolve(self, reference: Any, place: str = "") -> tuple[str, Any] | None:
        """(pointer, subschema) that the reference written at `place` names; None if it dangles or is remote."""
        if not isinstance(reference, str):
            return None
        if reference[:2] in ("#", "#/"):
            fragment = unquote(reference[1:])
            # Real schemas scatter `id` about and still mean "#/..." from the root.
            return self._at(self._enclosing(place) + fragment) or self._at(fragment)
        bases, named = self._identifiers
        base = bases.get(self._enclosing(place), _ROOT)
        address, _, fragment = (base + reference if reference[:1] == "#" else _join(base, reference)).partition("#")
        if (fragment := unquote(fragment)) and not fragment.startswith("/"):
            address, fragment = f"{address}#{fragment}", ""
        return self._at(named[address] + fragment) if address in named else None

    def resource(self, address: str) -> str | None:
        """The pointer of the subschema whose absolute identifier is `address`."""
        return self._identifiers[1].get(address)

    def _at(self, place: str) -> tuple[str, Any] | None:
        if place not in self._found:
            try:
                value = pointer.lookup(self.root, place)
            except LookupError:
                value = None
            self._found[place] = (place, value) if is_schema(value) else None
        return self._found[place]

    def _enclosing(self, place: str) -> str:
        """The pointer of the innermost subschema around `place` that has an address of its own."""
        steps, node, innermost = place.split("/"), self.root, 0
        for depth, step in enumerate(steps[1:], 2):
            if isinstance(node, dict):
                node = node.get(pointer.unescape(step) if "~" in step else step)
            else:
                node = (
                    node[int(step)] if isinstance(node, list) and step.isdecimal() and int(step) < len(node) else None
                )
            if isinstance(node, dict) and ("$id" in node or "id" in node) and _identifier(node)[:1] not in "#":
                innermost = depth
        return "/".join(steps[:innermost])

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
            address, _, anchor = _identifier(node).partition("#")
            anchors.append(anchor)
            if address:
                bases[place] = base = _join(base, address)
                enclosing.append((place, base))
                named.setdefault(base, place)
            named.update((f"{base}#{anchor}", place) for anchor in anchors if anchor and isinstance(anchor, str))
        return bases, named


def _identifier(node: dict[str, Any]) -> str:
    identifier = node.get("$id", node.get("id"))
    return identifier if isinstance(identifier, str) else ""


def _join(base: str, reference: str) -> str:
    try:
        return urljoin(base, reference)
    except ValueError:
        return "invalid:"
