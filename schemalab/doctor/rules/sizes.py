"""Kinds that count."""

from collections.abc import Callable, Iterator
from typing import Any

from schemalab.doctor.facts import Rule
from schemalab.doctor.keywords import is_object, listed_values, members_of, properties_of, required_of
from schemalab.doctor.scan import Hit, Scan, Site, kind
from schemalab.schema.walk import DEFINITIONS, declared_types, walk


def _characters(node: dict[str, Any]) -> int:
    names = [name for key in ("properties", *DEFINITIONS) if isinstance(node.get(key), dict) for name in node[key]]
    return sum(len(text) for text in (*names, *(listed_values(node) or ())) if isinstance(text, str))


def _unions(node: dict[str, Any]) -> int:
    fields = (sub for sub in properties_of(node).values() if isinstance(sub, dict))
    return sum("anyOf" in sub or len(declared_types(sub)) > 1 for sub in fields)


_COUNTS: dict[str, Callable[[dict[str, Any]], int]] = {
    "properties": lambda node: len(properties_of(node)),
    "enum values": lambda node: len(members_of(node, "enum")),
    "characters": _characters,
    "optional properties": lambda node: len(properties_of(node).keys() - required_of(node)),
    "union properties": _unions,
}


def count(schema: Any, rule: Rule) -> int:
    """How many there are of what the rule's `values` names."""
    return sum(_COUNTS[rule.values[0]](node) for _, node in walk(schema) if isinstance(node, dict))


@kind("schema")
def total(scan: Scan, rule: Rule) -> Iterator[Hit]:
    counter = _COUNTS[rule.values[0]]
    if (found := sum(counter(site.node) for site in scan.sites)) > rule.limit:
        alone = (site.at("enum") for site in scan.sites if "enum" in site.node and counter(site.node) > rule.limit)
        yield Hit(next(alone, ""), count=f"{found:,}")


@kind("schema")
def request_total(scan: Scan, rule: Rule) -> Iterator[Hit]:
    """A total whose limit the schemas of one request share."""
    return total(scan, rule)


@kind("schema")
def nesting(scan: Scan, rule: Rule) -> Iterator[Hit]:
    """Objects inside objects, as written: a definition starts again at 1."""
    levels: dict[str, int] = {}
    for site in scan.visible():
        above = levels[site.parent.place] if site.parent and site.held_by not in DEFINITIONS else 0
        levels[site.place] = level = above + is_object(site.node)
        if above == rule.limit < level:
            yield Hit(site.place)


@kind("keyword", "enum")
def long_enum(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    """`limit` characters, in an enum of more members than `values` says."""
    members = members_of(site.node, keyword)
    if len(members) <= int(rule.values[0]):
        return None
    characters = sum(len(member) for member in members if isinstance(member, str))
    return Hit(site.at(keyword), count=f"{characters:,}") if characters > rule.limit else None
