"""Kinds that look at one keyword and its value."""

import re
from collections.abc import Iterator

from schemalab.doctor import patterns
from schemalab.doctor.facts import Rule
from schemalab.doctor.keywords import UNIONS, applies, constrains, is_number, listed_values, members_of, type_of
from schemalab.doctor.scan import Hit, Scan, Site, kind
from schemalab.schema.vocabulary import CONSTRAINTS
from schemalab.schema.walk import declared_types
from schemalab.text.jsontext import excerpt


def keyword_hit(site: Site, rule: Rule, keyword: str, **fields: object) -> Hit:
    """A hit on the keyword itself. The members of a union live on, so they stay in view."""
    place = site.at(keyword)
    is_lost = rule.effect in ("ignored", "changed")
    hides = rule.effect != "note" and keyword not in UNIONS
    return Hit(place, lost=[place] if is_lost else [], hides=hides, **fields)


@kind("keyword")
def present(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    """`values`, if any, are other keywords of which one must stand beside it."""
    if rule.values and site.node.keys().isdisjoint(rule.values):
        return None
    if rule.effect == "ignored" and not constrains(keyword, site.node):
        return None
    return keyword_hit(site, rule, keyword)


@kind("keyword")
def present_below_root(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    return keyword_hit(site, rule, keyword) if site.parent else None


@kind("any keyword", only_if=lambda _, keyword: keyword in CONSTRAINTS)
def other_constraint(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    return keyword_hit(site, rule, keyword) if constrains(keyword, site.node) else None


@kind("any keyword")
def other_keyword(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    """Any key at all but `keywords`."""
    return keyword_hit(site, rule, keyword)


@kind("keyword")
def value_matches(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    value = site.node[keyword]
    matches = isinstance(value, str) and re.search(rule.pattern, value)
    return keyword_hit(site, rule, keyword, value=excerpt(value)) if matches else None


@kind("keyword", only_if=lambda outline, keyword: not isinstance(outline[keyword], str | dict))
def value_of_type(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    """`values` are among "array" and "boolean"."""
    return Hit(site.at(keyword)) if type_of(site.node[keyword]) in rule.values else None


@kind("keyword")
def value_above(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    value = site.node[keyword]
    if keyword == "pattern" and isinstance(value, str):
        value = patterns.largest_repeats(value)["minimum" not in rule.values]
    return keyword_hit(site, rule, keyword) if is_number(value) and value > rule.limit else None


@kind("keyword")
def value_at(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    return Hit(site.at(keyword)) if site.node[keyword] == rule.limit else None


@kind("keyword")
def several_entries(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    value = site.node[keyword]
    return keyword_hit(site, rule, keyword) if isinstance(value, list | dict) and len(value) > 1 else None


@kind("keyword", "format")
def other_format(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    """`keywords = ["type"]` confines it to nodes that may be strings."""
    value = site.node[keyword]
    if not isinstance(value, str) or value in rule.values or (rule.keywords and not applies(keyword, site.node)):
        return None
    return keyword_hit(site, rule, keyword, value=value[:80])


@kind("keyword", "pattern")
def pattern_feature(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    value = site.node[keyword]
    found = [name for name in rule.values if name in patterns.features(value)] if isinstance(value, str) else []
    return keyword_hit(site, rule, keyword, feature=" and ".join(found)) if found else None


@kind("keyword")
def on_type(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    is_there = any(name in rule.values for name in declared_types(site.node))
    return keyword_hit(site, rule, keyword) if is_there and constrains(keyword, site.node) else None


@kind("keyword")
def without_type(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    is_typed = not site.node.keys().isdisjoint(("type", "enum", "const"))
    return keyword_hit(site, rule, keyword) if not is_typed and constrains(keyword, site.node) else None


@kind("keyword", only_if=lambda outline, keyword: not applies(keyword, outline))
def off_type(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    return Hit(site.at(keyword), type=excerpt(site.node["type"]))


@kind("keyword")
def member_of_type(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    members = [site.node[keyword]] if keyword == "const" else members_of(site.node, keyword)
    return Hit(site.at(keyword)) if any(type_of(member) in rule.values for member in members) else None


@kind("keyword")
def blank_member(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    return Hit(site.at(keyword)) if "" in members_of(site.node, keyword) else None


@kind("keyword", "enum")
def empty_enum(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    return Hit(site.at(keyword)) if site.node[keyword] == [] else None


@kind("keyword", "enum")
def enum_with_type_list(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    return Hit(site.place) if isinstance(site.node.get("type"), list) else None


@kind("keyword")
def ignored_siblings(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    """Of several such keywords on one node, the first in `keywords` is the one that counts."""
    if keyword != next(name for name in rule.keywords if name in site.node):
        return None
    siblings = [name for name in site.node if name != keyword and constrains(name, site.node)]
    if siblings == ["type"] and (keyword == "$ref" or all(map(_says_type, members_of(site.node, keyword)))):
        return None
    return Hit(site.place, lost=map(site.at, siblings), siblings=", ".join(siblings)) if siblings else None


@kind("keyword", *UNIONS)
def constraints_beside_union(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    return Hit(site.at(keyword)) if any(name in CONSTRAINTS and name != keyword for name in site.node) else None


@kind("boolean")
def boolean_subschema(scan: Scan, site: Site, rule: Rule) -> Iterator[Hit]:
    """`keywords` are those that may not hold one."""
    if site.held_by in rule.keywords:
        yield Hit(site.place, value=excerpt(site.node))


def _says_type(branch: object) -> bool:
    if not isinstance(branch, dict):
        return False
    return listed_values(branch) is not None or not branch.keys().isdisjoint(("type", "$ref", "properties", "items"))
