"""Kinds that count."""

from collections.abc import Callable, Iterator
from itertools import filterfalse
from typing import Any

from schemalab.doctor.facts import Rule
from schemalab.doctor.keywords import is_object, listed_values, members_of, properties_of, required_of
from schemalab.doctor.scan import Hit, Scan, Site, kind
from schemalab.schema.walk import DEFINITIONS, declared_types, walk

_NAMING = ("properties", *DEFINITIONS)


def _characters(node: dict[str, Any]) -> int:
    total = sum([len(value) for value in values if isinstance(value, str)]) if (values := listed_values(node)) else 0
    for keyword in _NAMING:
        if isinstance(names := node.get(keyword), dict):
            total += sum(map(len, names))
    return total


def _unions(node: dict[str, Any]) -> int:
    fields = (sub for sub in properties_of(node).values() if isinstance(sub, dict))
    return sum("anyOf" in sub or len(declared_types(sub)) > 1 for sub in fields)


# What is counted: the keywords that it is found in, and how many of it a node has.
_COUNTS: dict[str, tuple[set[str], Callable[[dict[str, Any]], int]]] = {
    "properties": ({"properties"}, lambda node: len(properties_of(node))),
    "enum values": ({"enum"}, lambda node: len(members_of(node, "enum"))),
    "characters": ({"enum", "const", *_NAMING}, _characters),
    "optional properties": ({"properties"}, lambda node: len(properties_of(node).keys() - required_of(node))),
    "union properties": ({"properties"}, _unions),
}


def count(schema: Any, rule: Rule) -> int:
    """How many there are of what the rule's `values` names."""
    return sum(_COUNTS[rule.values[0]][1](node) for _, node in walk(schema) if isinstance(node, dict))


@kind("schema")
def total(scan: Scan, rule: Rule) -> Iterator[Hit]:
    keywords, counter = _COUNTS[rule.values[0]]
    nodes = filterfalse(keywords.isdisjoint, [site.node for site in scan.sites])
    if (found := sum(map(counter, nodes))) > rule.limit:
        alone = (site.at("enum") for site in scan.sites if "enum" in site.node and counter(site.node) > rule.limit)
        yield Hit(next(alone, ""), count=f"{found:,}")


@kind("schema")
def request_total(scan: Scan, rule: Rule) -> Iterator[Hit]:
    """A total whose limit the schemas of one request share."""
    return total(scan, rule)


@kind("schema")
def nesting(scan: Scan, rule: Rule) -> Iterator[Hit]:
    """Objects inside objects, as written: a definition starts again at 1."""
    for site in scan.sites:
        if site.place.count("/") >= rule.limit and not site.hidden and is_object(site.node):
            level, outer = 1, site
            while outer.parent and outer.held_by not in DEFINITIONS and level <= rule.limit + 1:
                outer = outer.parent
                level += is_object(outer.node)
            if level == rule.limit + 1:
                yield Hit(site.place)


@kind("keyword", "enum")
def long_enum(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    """`limit` characters, in an enum of more members than `values` says."""
    members = members_of(site.node, keyword)
    if len(members) <= int(rule.values[0]):
        return None
    characters = sum(len(member) for member in members if isinstance(member, str))
    return Hit(site.at(keyword), count=f"{characters:,}") if characters > rule.limit else None
