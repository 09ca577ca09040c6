"""The two ways in which a provider rewrites a schema before its model sees it (Shannon's S and K)."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import unquote

from schemalab.doctor.facts import Rewrite
from schemalab.schema.walk import DEFINITIONS, children, is_schema, map_children
from schemalab.text import pointer

_FOLDED_NODES = 5_000
_FOLDED_NESTING = 40


def filter_removes(keyword: str, value: Any, rewrite: Rewrite) -> bool:
    if keyword in ("exclusiveMinimum", "exclusiveMaximum"):
        return type(value) in (int, float)
    if keyword == "format":
        return not isinstance(value, str) or value not in rewrite.formats
    return keyword in rewrite.keywords


def filtered(schema: Any, rewrite: Rewrite) -> Any:
    if not isinstance(schema, dict):
        return schema
    kept = {key: value for key, value in with_any_of(schema).items() if not filter_removes(key, value, rewrite)}
    return map_children(kept, lambda sub: filtered(sub, rewrite))


def with_any_of(node: dict[str, Any]) -> dict[str, Any]:
    """`oneOf` becomes `anyOf` in its place, or is lost where there is one already."""
    if "oneOf" not in node:
        return node
    if "anyOf" in node:
        return {key: value for key, value in node.items() if key != "oneOf"}
    return {"anyOf" if key == "oneOf" else key: value for key, value in node.items()}


def root_definition(root: Any, reference: Any) -> tuple[str, Any] | None:
    """(pointer, definition) for `#/$defs/NAME` and `#/definitions/NAME`, the only references that are inlined."""
    if not isinstance(reference, str) or (named := _definition_named(reference)) is None:
        return None
    place, section, name = named
    definition = definitions.get(name) if isinstance(definitions := root.get(section), dict) else None
    return (place, definition) if is_schema(definition) else None


@lru_cache(maxsize=1024)
def _definition_named(reference: str) -> tuple[str, str, str] | None:
    path = pointer.split(unquote(reference[1:])) if reference.startswith("#/") else []
    return (pointer.join(path), path[0], path[1]) if len(path) == 2 and path[0] in DEFINITIONS else None


class Inliner:
    def __init__(self, root: dict[str, Any], rewrite: Rewrite) -> None:
        self.root = root
        self.levels = rewrite.levels
        self._kept = rewrite.keywords
        self._read = rewrite.keywords | {"$ref", "allOf", "oneOf"}
        self._uses: dict[str, dict[str, Any]] = {}

    def inlined(self) -> Any:
        """Built from the deepest level up, so each definition is rewritten once a level and then shared."""
        below: dict[str, Any] = {}
        for level in reversed(self.reached[: self.levels]):
            below = {place: self.rewritten(node, self._lookup(below)) for place, node in level.items()}
        return self.rewritten(self.root, self._lookup(below))

    @cached_property
    def reached(self) -> list[dict[str, Any]]:
        """For each number of expansions from 1 to one past the limit, the definitions met there."""
        levels = [self.uses("", self.root)]
        while levels[-1] and len(levels) <= self.levels:
            levels.append({key: sub for item in levels[-1].items() for key, sub in self.uses(*item).items()})
        return levels

    def uses(self, place: str, node: Any) -> dict[str, Any]:
        """The definitions that the one at `place` refers to from its surviving parts."""
        if place not in self._uses:
            found = (root_definition(self.root, reference) for reference in self._references(node))
            self._uses[place] = dict(definition for definition in found if definition)
        return self._uses[place]

    def folded(self) -> Any:
        """A definition is not opened inside itself; if that is still too long to read, it is opened only once."""
        return self._fold(once=False) or self._fold(once=True)

    def rewritten(self, node: Any, expand: Callable[[Any, int], Any], nesting: int = 0) -> Any:
        if not isinstance(node, dict):
            return node
        node = with_any_of(node)
        own = {key: value for key, value in node.items() if key in self._kept}
        own = map_children(own, lambda sub: self.rewritten(sub, expand, nesting + 1))
        if "$ref" not in node and "allOf" not in node:
            return own
        parts = [expand(node["$ref"], nesting)] if "$ref" in node else []
        if isinstance(members := node.get("allOf"), list):
            parts += [self.rewritten(member, expand, nesting + 1) for member in members]
        elif parts and not own:
            return parts[0]
        inherited = {key: value for part in parts if isinstance(part, dict) for key, value in part.items()}
        merged: dict[str, Any] = {}
        for key in node:
            merged |= inherited if key in ("$ref", "allOf") else {key: own[key]} if key in own else {}
        return merged | own

    def _lookup(self, done: dict[str, Any]) -> Callable[[Any, int], Any]:
        def expand(reference: Any, _nesting: int) -> Any:
            found = root_definition(self.root, reference)
            return done[found[0]] if found and found[0] in done else {"type": "object"}

        return expand

    def _references(self, node: Any) -> Iterator[Any]:
        pending = [node]
        while pending:
            if isinstance(node := pending.pop(), dict):
                if "$ref" in node:
                    yield node["$ref"]
                for keyword, _, sub in children(with_any_of(node)):
                    if keyword in self._read:
                        pending.append(sub)

    def _fold(self, *, once: bool) -> Any:
        path: list[str] = []
        opened: set[str] = set()
        nodes = depth = 0

        def expand(reference: Any, nesting: int) -> Any:
            nonlocal nodes, depth
            found = root_definition(self.root, reference)
            if found is None or len(path) >= self.levels:
                return {"type": "object"}
            if found[0] in path:
                return {"$ref": reference, "$comment": f"folded: repeats until {self.levels} references deep"}
            if (found[0] in opened if once else nodes > _FOLDED_NODES) or depth + nesting > _FOLDED_NESTING:
                return {"$ref": reference, "$comment": "folded: the definition is written out here"}
            opened.add(found[0])
            path.append(found[0])
            nodes, depth = nodes + _count(found[1]), depth + nesting
            result = self.rewritten(found[1], expand)
            path.pop()
            depth -= nesting
            return result

        result = self.rewritten(self.root, expand)
        return result if once or nodes <= _FOLDED_NODES else None


def _count(schema: Any) -> int:
    return 1 + sum(_count(sub) for _, _, sub in children(schema))
