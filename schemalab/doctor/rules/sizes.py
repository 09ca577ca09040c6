"""Kinds that count."""

from collections.abc import Callable, Iterator
from typing import Any

from schemalab.doctor.facts import Rule
from schemalab.doctor.keywords import is_object, listed_values, members_of, properties_of, required_of
from schemalab.doctor.scan import Hit, Scan, Site, kind
from schemalab.schema.walk import DEFINITIONS, declared_types, walk

_Nodes = list[dict[str, Any]]


def _characters(nodes: _Nodes) -> int:
    maps = [node[keyword] for keyword in ("properties", *DEFINITIONS) for node in nodes if keyword in node]
    lists = [listed_values(node) or () for node in nodes if "enum" in node or "const" in node]
    names = [name for held in maps if isinstance(held, dict) for name in held]
    texts = [value for values in lists for value in values if isinstance(value, str)]
    return sum(map(len, names + texts))


def _unions(nodes: _Nodes) -> int:
    fields = (sub for node in nodes for sub in properties_of(node).values() if isinstance(sub, dict))
    return sum("anyOf" in sub or len(declared_types(sub)) > 1 for sub in fields)


def _optional(nodes: _Nodes) -> int:
    return sum(len(properties_of(node).keys() - required_of(node)) for node in nodes if "properties" in node)


_COUNTERS: dict[str, Callable[[_Nodes], int]] = {
    "properties": lambda nodes: sum(len(properties_of(node)) for node in nodes if "properties" in node),
    "enum values": lambda nodes: sum(len(members_of(node, "enum")) for node in nodes if "enum" in node),
    "characters": _characters,
    "optional properties": _optional,
    "union properties": _unions,
}


def count(schema: Any, rule: Rule) -> int:
    """How many there are of what the rule's `values` names."""
    return _COUNTERS[rule.values[0]]([node for _, node in walk(schema) if isinstance(node, dict)])


@kind("schema")
def total(scan: Scan, rule: Rule) -> Iterator[Hit]:
    counter = _COUNTERS[rule.values[0]]
    if (found := counter([site.node for site in scan.sites])) > rule.limit:
        alone = (site.at("enum") for site in scan.sites if "enum" in site.node and counter([site.node]) > rule.limit)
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
