"""From a place in a schema to the places in an answer that it governs."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from schemalab.schema.refs import References
from schemalab.schema.sample import ANY, patterns
from schemalab.schema.walk import DEFINITIONS, children
from schemalab.text import pointer

_ROUTES_EACH = 3
_MAX_STEPS, _MAX_DEPTH = 60_000, 40
_NOT_ON_THE_WAY = (*DEFINITIONS, "not", "if", "propertyNames", "contentSchema")


@dataclass(frozen=True)
class Route:
    keys: tuple[str | int, ...] = ()  # in the answer
    via: frozenset[str] = frozenset()  # the union branches on the way

    def skeleton(self, innermost: Any) -> Any:
        """The least that an answer needs to have `innermost` at the end of the route."""
        for key in reversed(self.keys):
            innermost = {key: innermost} if isinstance(key, str) else [*[ANY] * key, innermost]
        return innermost


def find_routes(references: References) -> dict[str, list[Route]]:
    """For each subschema that an answer can reach, the shortest few ways there."""
    routes: dict[str, list[Route]] = defaultdict(list)
    pending = deque([("", references.root, Route())])
    for _ in range(_MAX_STEPS):
        if not pending:
            break
        place, node, route = pending.popleft()
        known = routes[place]
        if len(known) < _ROUTES_EACH and route not in known and len(route.keys) <= _MAX_DEPTH:
            known.append(route)
            pending += _onward(references, place, node, route)
    return routes


def _onward(references: References, place: str, node: Any, route: Route) -> Iterator[tuple[str, Any, Route]]:
    if isinstance(node, dict) and "$ref" in node and (target := references.resolve(node["$ref"], place)):
        yield *target, route
    for keyword, below, sub in children(node, place):
        if keyword in ("anyOf", "oneOf", "then", "else"):
            yield below, sub, Route(route.keys, route.via | {below})
        elif keyword not in _NOT_ON_THE_WAY:
            yield below, sub, Route(route.keys + _keys(keyword, node, pointer.last(below)), route.via)


def _keys(keyword: str, node: dict[str, Any], last: str) -> tuple[str | int, ...]:
    if keyword == "properties":
        return (last,)
    if keyword == "patternProperties":
        return (patterns.spell([last], 0, 100, "extra", Random(0)) or "extra",)
    if keyword in ("additionalProperties", "unevaluatedProperties"):
        return ("extra",)
    if keyword in ("items", "prefixItems") and last.isdigit():
        return (int(last),)
    if keyword in ("items", "additionalItems", "unevaluatedItems", "contains"):
        return (max(len(head) if isinstance(head := node.get(key), list) else 0 for key in ("prefixItems", "items")),)
    return ()
