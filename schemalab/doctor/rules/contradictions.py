"""The kind for schemas that nothing can satisfy. It finds plain contradictions, not every one."""

import math
from collections.abc import Iterator
from typing import Any

from schemalab.doctor.facts import Rule
from schemalab.doctor.keywords import (
    LOWER_BOUNDS,
    UPPER_BOUNDS,
    accepts_anything,
    identity,
    is_number,
    listed_values,
    members_of,
    properties_of,
    required_of,
)
from schemalab.doctor.overlap import Conjuncts, possible_types
from schemalab.doctor.scan import Hit, Scan, Site, kind
from schemalab.schema.vocabulary import TYPES
from schemalab.schema.walk import declared_types
from schemalab.text.jsontext import excerpt

_SIZES = {"string": "Length", "array": "Items", "object": "Properties"}
_SUSPECTS = ("allOf", "not", "enum", "const", "required")
_RARE = frozenset({"allOf", "not", "const", *UPPER_BOUNDS})


def _may_clash(outline: dict[str, Any]) -> bool:
    keywords = outline.keys()
    return not keywords.isdisjoint(_SUSPECTS) or not (
        keywords.isdisjoint(LOWER_BOUNDS) or keywords.isdisjoint(UPPER_BOUNDS)
    )


@kind("root")
def false_root(scan: Scan, site: Site, rule: Rule) -> Iterator[Hit]:
    if site.node is False:
        yield Hit("")


@kind("node", only_if=_may_clash)
def contradiction(scan: Scan, site: Site, rule: Rule) -> list[Hit]:
    """With `values = ["whole"]`, those that leave no valid answer at all; otherwise the rest."""
    if _is_commonplace(site.node):
        return []
    nodes = list(scan.conjuncts(site.node, site.place).values()) if "allOf" in site.node else [site.node]
    if any(name not in TYPES for node in nodes for name in declared_types(node)):
        return []
    found = _excluded(nodes) or _no_type_left(nodes)
    if found is None or (site.place in scan.needed) != bool(rule.values):
        return []
    keyword, cause = found
    hit = Hit(site.at(keyword if keyword in site.node else "allOf"), cause=cause)
    hit.fixable = keyword == "not"  # which is deliberate, as Zod writes `undefined`; any other clash is a slip
    return [hit]


def _is_commonplace(node: dict[str, Any]) -> bool:
    """A plain object or list of strings with nothing wrong, which most are."""
    if not _RARE.isdisjoint(node):
        return False
    if "enum" not in node:
        fields = properties_of(node)
        return (
            "required" in node
            and False not in fields.values()
            and (node.get("additionalProperties") is not False or all(map(fields.__contains__, required_of(node))))
        )
    return node.get("type", "string") == "string" and any(isinstance(value, str) for value in members_of(node, "enum"))


def _excluded(nodes: Conjuncts) -> tuple[str, str] | None:
    if any("not" in node and accepts_anything(node["not"]) for node in nodes):
        return "not", "`not` rules out every value"
    lists = [[node["const"]] for node in nodes if "const" in node]
    lists += [node["enum"] for node in nodes if isinstance(node.get("enum"), list)]
    if [] in lists:
        return "enum", "`enum` is empty"
    if len(lists) > 1 and not set.intersection(*(set(map(identity, values)) for values in lists)):
        return "enum", "its lists of values have none in common"
    return None


def _no_type_left(nodes: Conjuncts) -> tuple[str, str] | None:
    types = possible_types(nodes)
    if not types:
        if any(listed_values(node) is not None for node in nodes):
            return "const" if "const" in nodes[0] else "enum", "no listed value is of the declared type"
        return "allOf", "its parts ask for different types"
    if len(types) == len(TYPES) and any("properties" in node for node in nodes):
        types = {"object"}
    causes = [_emptiness(name, nodes) for name in sorted(types)]
    return causes[0] if all(causes) else None


def _emptiness(name: str, nodes: Conjuncts) -> tuple[str, str] | None:
    if name in ("integer", "number"):
        return _empty_range(nodes, integers=name == "integer")
    if size := _SIZES.get(name):
        least, most = (
            max(_numbers(nodes, f"min{size}"), default=0),
            min(_numbers(nodes, f"max{size}"), default=math.inf),
        )
        if least > most:
            return f"min{size}", f"`min{size}` {least} is above `max{size}` {most}"
    return _forbidden_requirement(nodes) if name == "object" else None


def _empty_range(nodes: Conjuncts, *, integers: bool) -> tuple[str, str] | None:
    lower, upper = _bounds(nodes, "minimum", "exclusiveMinimum"), _bounds(nodes, "maximum", "exclusiveMaximum")
    if not lower or not upper:
        return None
    (low, low_is_open), (high, high_is_open) = max(lower), min(upper, key=lambda bound: (bound[0], not bound[1]))
    if integers:
        first = math.floor(low) + 1 if low_is_open else math.ceil(low)
        is_empty = first > high or (first == high and high_is_open)
    else:
        is_empty = low > high or (low == high and (low_is_open or high_is_open))
    keyword = "minimum" if "minimum" in nodes[0] else "exclusiveMinimum"
    return (keyword, f"no value lies between its lower bound {low} and its upper bound {high}") if is_empty else None


def _forbidden_requirement(nodes: Conjuncts) -> tuple[str, str] | None:
    for node in nodes:
        properties = properties_of(node)
        is_closed = node.get("additionalProperties") is False and not node.get("patternProperties")
        for name in (name for other in nodes for name in required_of(other)):
            if properties.get(name, not is_closed) is False:
                return "required", f"{excerpt(name)} is required, yet the object does not allow it"
    return None


def _bounds(nodes: Conjuncts, inclusive: str, exclusive: str) -> list[tuple[Any, bool]]:
    bounds = [(node[inclusive], node.get(exclusive) is True) for node in nodes if is_number(node.get(inclusive))]
    return bounds + [(value, True) for value in _numbers(nodes, exclusive)]


def _numbers(nodes: Conjuncts, keyword: str) -> list[Any]:
    return [node[keyword] for node in nodes if is_number(node.get(keyword))]
