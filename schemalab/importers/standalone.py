"""Lifts a schema out of the document that its references point into."""

from collections.abc import Callable
from typing import Any

from schemalab.importers.imported import Names
from schemalab.schema.refs import References
from schemalab.schema.walk import map_children
from schemalab.text import jsontext, pointer

_INLINE_CHARACTERS = 50_000
_INLINE_DEPTH = 30


class _TooLarge(Exception):
    pass


class Lifter:
    """Inlines references, since some models never see `$defs`. Only cycles, and what would balloon, stay there."""

    def __init__(self, root: Any, notes: list[str], adapt: Callable[[dict[str, Any]], dict[str, Any]] = dict) -> None:
        self._references = References(root)
        self._notes = notes
        self._adapt = adapt

    def lift(self, schema: dict[str, Any], owner: str) -> dict[str, Any]:
        try:
            return self._lift(schema, inline=True)
        except _TooLarge:
            self._notes.append(f"{owner} keeps its references in $defs, because inlined they would be very large.")
            return self._lift(schema, inline=False)

    def _lift(self, schema: dict[str, Any], inline: bool) -> dict[str, Any]:
        self._inline, self._room, self._names = inline, _INLINE_CHARACTERS, Names()
        self._kept: dict[str, str] = {}
        self._pending: list[tuple[str, Any]] = []
        lifted: dict[str, Any] = self._convert(schema, (), 0)
        definitions = {}
        for place, target in self._pending:  # grows as we go
            definitions[self._kept[place]] = self._convert(target, (place,), 0)
        return lifted | ({"$defs": definitions} if definitions else {})

    def _convert(self, node: Any, enclosing: tuple[str, ...], depth: int) -> Any:
        if not isinstance(node, dict):
            return node
        own = map_children(self._adapt(node), lambda child: self._convert(child, enclosing, depth + 1))
        if "$ref" not in own:
            return own
        reference = own.pop("$ref")
        if (found := self._references.resolve(reference)) is None:
            self._notes.append(f"{jsontext.excerpt(reference)} is not in this document, so it accepts anything.")
            return own
        place, target = found
        if not self._inline or place in enclosing or place in self._kept:
            return {"$ref": f"#/$defs/{self._keep(place, target)}"} | own
        self._room -= len(jsontext.compact(target))
        if self._room < 0 or depth > _INLINE_DEPTH:
            raise _TooLarge
        return _beside(self._convert(target, (*enclosing, place), depth + 1), own)

    def _keep(self, place: str, target: Any) -> str:
        if place not in self._kept:
            self._kept[place] = self._names.take(pointer.last(place) if place else "root")
            self._pending.append((place, target))
        return self._kept[place]


def _beside(target: Any, own: dict[str, Any]) -> Any:
    """Words beside a reference replace its target's; rules add to them."""
    if not own:
        return target
    words = {"description", "title", "default", "examples"}
    if isinstance(target, dict) and target.keys() & own.keys() <= words:
        return target | own
    return {"allOf": [target, own]}
